"""Significance tests for learners, as plain functions. docs/experiments.md says which fits when."""

from rocwise.stats.agreement import degrees_of_agreement
from rocwise.stats.folds import bayesian_t, corrected_t, cv5x2_f, cv5x2_t, one_sample_t, paired_t
from rocwise.stats.ranks import friedman, rank_scores
from rocwise.stats.rows import binomial, cochran_q, mcnemar
from rocwise.stats.signs import sign, wilcoxon

__all__ = [
    "bayesian_t",
    "binomial",
    "cochran_q",
    "corrected_t",
    "cv5x2_f",
    "cv5x2_t",
    "degrees_of_agreement",
    "friedman",
    "mcnemar",
    "one_sample_t",
    "paired_t",
    "rank_scores",
    "sign",
    "wilcoxon",
]
