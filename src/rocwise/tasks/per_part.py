"""The two-class metrics of each class or label."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from rocwise.core.results import Estimate
from rocwise.core.threads import parallel_map
from rocwise.core.types import Label
from rocwise.inference.estimates import estimate
from rocwise.inference.evidence import Evidence
from rocwise.inference.settings import Settings
from rocwise.metrics.kinds import AnyMetric, CutMetric
from rocwise.tasks.parts import Parts, need_of

Extra = TypeVar("Extra")


def per_part(
    parts: Parts,
    metrics: Sequence[AnyMetric],
    settings: Settings,
    also: Callable[[Evidence], Extra] | None = None,
) -> tuple[dict[Label, dict[str, Estimate]], dict[Label, Extra]]:
    """Each part's estimates, and what `also` makes of its scores while they are sorted."""
    metrics = [metric for metric in metrics if parts.has(need_of(metric))]
    kinds = {isinstance(metric, CutMetric) for metric in metrics}

    def one(part: int) -> tuple[dict[str, Estimate], Extra | None]:
        evidence = {of_cut: parts.evidence(part, of_cut) for of_cut in kinds}
        basis = {metric: evidence[isinstance(metric, CutMetric)] for metric in metrics}
        found = {m.name: estimate(own, m, settings) for m, own in basis.items() if own.gives(m)}
        scores = evidence.get(False)
        return found, also(scores) if also and scores and all(scores.tally.totals) else None

    places = range(len(parts.names))
    is_shared = False in kinds and not parts.are_long
    results = parallel_map(one, places, parts.design.length) if is_shared else [*map(one, places)]
    named = dict(zip(parts.names, results, strict=True))
    return (
        {name: found for name, (found, _) in named.items()},
        {name: extra for name, (_, extra) in named.items() if extra is not None},
    )
