"""The steps of an evaluation that every task takes alike."""

from collections.abc import Callable, Mapping, Sequence
from itertools import combinations
from pathlib import Path
from typing import Any

from rocwise.core.errors import InputError
from rocwise.core.fingerprints import of_arrays
from rocwise.core.threads import meanwhile
from rocwise.core.types import Array
from rocwise.decisions.charges import COST, Charges, is_cost
from rocwise.evaluation.asked import Asked
from rocwise.evaluation.comparison import Tests
from rocwise.evaluation.costing import Costing
from rocwise.evaluation.findings import ModelFindings
from rocwise.evaluation.loading import Loaded
from rocwise.inference.verdicts import judge
from rocwise.metrics.kinds import Metric
from rocwise.tasks.estimates import paired


def add_costs(results: Mapping[str, ModelFindings], costing: Costing | None) -> None:
    for name, one in costing.models.items() if costing else ():
        if one.at_cut is not None:
            results[name].metrics[COST.name] = one.at_cut.expected


def cost_tests(charges: Mapping[str, Charges], asked: Asked) -> list[Tests]:
    """Of the models whose decisions have a price. A margin is for them only if that is asked."""
    is_asked = any(map(is_cost, asked.compared))
    if len(charges) < 2:
        if is_asked:
            raise InputError("Comparing costs needs --cost, and two models with a cut or classes.")
        return []
    metric = next(iter(charges.values())).metric
    contrasts, joint = paired(charges, list(combinations(charges, 2)), metric, asked.settings)
    margin = asked.margin if is_asked else None
    return [Tests(judge(contrasts, metric, asked.settings.level, margin), joint)]


def start_hashing_rows(
    loaded: Loaded, columns: Sequence[Array | None], rows: int
) -> Callable[[], str | None]:
    """Rows that came from files go by the hashes of those instead."""
    if any(map(Path.is_file, loaded.paths)) or loaded.truth[loaded.label] is None:
        return lambda: None
    return meanwhile(lambda: of_arrays(columns), rows)


def common_findings(
    loaded: Loaded,
    asked: Asked,
    groups: Array | None,
    tests: Sequence[Tests],
    extra: Sequence[Metric],
    is_seeded: bool,
) -> dict[str, Any]:
    """The fields of `Findings` that every task fills alike."""
    settings = asked.settings
    return {
        "weight": next(iter(loaded.weight), None),
        "weight_kind": asked.weight_kind if loaded.weight else None,
        "group": next(iter(loaded.group), None),
        "groups": None if groups is None else int(groups.max()) + 1,
        "level": settings.level,
        "n_resamples": settings.n_resamples if settings.resamples or asked.band else None,
        "random_state": settings.random_state if settings.resamples or is_seeded else None,
        "margin": asked.margin,
        "confidence": asked.gate and asked.gate.confidence,
        "comparisons": tuple(pair for family in tests for pair in family.pairs),
        "joint_tests": tuple(family.joint for family in tests if family.joint is not None),
        "extra_metrics": tuple(dict.fromkeys(metric.name for metric in extra)),
        "inputs": loaded.paths,
    }
