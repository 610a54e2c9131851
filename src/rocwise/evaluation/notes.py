"""What a reader should know before trusting an evaluation."""

from collections.abc import Iterator, Mapping, Sequence

from rocwise.core.errors import counted, listing, quoted
from rocwise.core.results import Estimate, Note
from rocwise.core.sample import Sample
from rocwise.core.types import Array
from rocwise.inference.auc_intervals import NO_VARIANCE
from rocwise.inference.estimates import MAYBE_INVERTED
from rocwise.inference.verdicts import Pair
from rocwise.metrics.of_probabilities import SMALLEST_PROBABILITY
from rocwise.ranking.tally import Tally

_FEW_ROWS = 30
_MOST_NAMED = 8
_CODES = {
    MAYBE_INVERTED: "maybe-inverted",
    "It is undefined:": "undefined",
    NO_VARIANCE: "no-delong-variance",
    "splits sampled": "sampled-splits",
    "average leaves out": "left-out",
    "replicates": "undefined-replicates",
}


def sample_notes(sample: Sample) -> Iterator[Note]:
    yield from sample.notes
    sizes = dict(zip(["negative", "positive"], sample.class_counts(), strict=True))
    for side, size in sizes.items():
        if not size:
            message = f"No row is {side} (the positive class is {quoted(sample.positive)})."
            yield Note("one-class", f"{message} Whatever needs both classes is undefined.")
        elif size < _FEW_ROWS and all(sizes.values()):
            yield Note(f"few-{side}s", f"With only {counted(size, side)}, every estimate is rough.")
    yield from group_notes(sample.groups)


def group_notes(groups: Array | None) -> Iterator[Note]:
    if groups is not None and (count := int(groups.max()) + 1) < _FEW_ROWS:
        yield Note("few-groups", f"With only {counted(count, 'group')}, the intervals are rough.")


def prevalence_notes(prevalence: float | None) -> Iterator[Note]:
    if prevalence is not None:
        yield Note(
            "restated",
            f"Costs, net benefit and the metrics of a cut are restated for a prevalence of "
            f"{prevalence:g}. The counts, the curves and the other metrics are the sample's own.",
        )


def estimate_notes(models: Mapping[str, Mapping[str, Estimate]]) -> Iterator[Note]:
    """The notes that estimates carry, each said once for all the metrics and models it concerns."""
    concerned: dict[tuple[str, str], tuple[dict[str, None], dict[str, None]]] = {}
    for model, estimates in models.items():
        for metric, estimate in estimates.items():
            if estimate.note is None or metric == "gini":  # Gini repeats the AUC's note.
                continue
            code = next(
                (code for text, code in _CODES.items() if text in estimate.note), "interval"
            )
            metrics, names = concerned.setdefault((code, estimate.note), ({}, {}))
            metrics[metric] = names[model] = None
    for (code, note), (metrics, names) in concerned.items():
        yield Note(code, f"{_some(list(metrics))} of {listing(names)}: {note}")


def comparison_notes(pairs: Sequence[Pair], level: float) -> Iterator[Note]:
    for note in dict.fromkeys(pair.difference.note for pair in pairs):
        if note is not None:
            concerned = [pair for pair in pairs if pair.difference.note == note]
            yield Note("no-standard-test", f"{_named(concerned)}: {note}")
    held_back = [pair for pair in pairs if pair.p_adjusted < 1 - level <= pair.p_verdict]
    if held_back:
        yield Note(
            "guarded-verdict",
            f"{_named(held_back)}: The usual test finds a difference, but a few unseen rows "
            "could undo it. The verdict follows the guarded test.",
        )


def probabilities_note(models: Sequence[str]) -> Note:
    found = f"Scores in [0, 1] count as probabilities ({listing(models)})"
    return Note("probabilities", f"{found}; --score-kind score overrides that.")


def score_notes(
    tallies: Mapping[str, Tally], probabilities: Sequence[str], inferred: bool
) -> Iterator[Note]:
    if inferred and probabilities:
        yield probabilities_note(probabilities)
    for name, tally in tallies.items():
        if sorted(tally.scores[:3].tolist()) == [0, 1]:
            yield Note(
                "two-valued-score",
                f"{quoted(name)} holds only 0 and 1. If these are predicted classes, use "
                "--predicted: the AUC of one point understates the model behind it.",
            )
    yield from certainty_notes({name: tallies[name] for name in probabilities})


def certainty_notes(probabilities: Mapping[str, Tally]) -> Iterator[Note]:
    certain = {name: _certain_and_wrong(tally) for name, tally in probabilities.items()}
    if found := [f"{rows:,.10g} for {quoted(name)}" for name, rows in certain.items() if rows]:
        yield Note(
            "clipped-log-loss",
            f"Rows that are certain and wrong ({', '.join(found)}) count in log loss as a "
            "probability of 2^-52. The calibration slope and intercept leave out 0 and 1.",
        )


def _certain_and_wrong(tally: Tally) -> float:
    favoured = 0 if tally.lower_is_positive else 1
    certain_not = tally.weights[tally.scores < SMALLEST_PROBABILITY, favoured]
    certain = tally.weights[1 - tally.scores < SMALLEST_PROBABILITY, 1 - favoured]
    return float(certain_not.sum() + certain.sum())


def _some(metrics: Sequence[str]) -> str:
    hidden = len(metrics) - _MOST_NAMED
    return ", ".join(metrics[:_MOST_NAMED]) + f" and {hidden:,} more" * (hidden > 0)


def _named(pairs: Sequence[Pair]) -> str:
    others = f" and {counted(len(pairs) - 1, 'other pair')}" if pairs[1:] else ""
    return f"{quoted(pairs[0].first)} against {quoted(pairs[0].second)}{others}"
