"""Many classes in parts, each of which may lack some."""

from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from rocwise.core.classes import ClassFinder
from rocwise.core.design import Design
from rocwise.core.labels import Labels
from rocwise.core.types import Array
from rocwise.evaluation.asked import Asked
from rocwise.evaluation.in_parts.reading import Plan
from rocwise.evaluation.task_job import read_task
from rocwise.scale import condensing
from rocwise.tasks.classes import Classes


def specimens(plan: Plan, asked: Asked) -> dict[str, Classes]:
    """The models on one row of each class, which binds their columns as the whole would."""
    loaded, members = plan.loaded, plan.layout.models.values()
    rows = np.arange(max(len(plan.classes(name)) for name in (*loaded.truth, *loaded.predictions)))

    def labels(columns: dict[str, Any]) -> dict[str, Any]:
        each = ((name, plan.classes(name)) for name in columns)
        return {name: Labels(rows % len(own), own) for name, own in each}

    specimen = replace(
        loaded,
        truth=labels(loaded.truth),
        predictions=labels(loaded.predictions),
        scores={c: np.full(len(rows), 1 / len(one.scores)) for one in members for c in one.scores},
        weight={},
        by={},
    )
    models = read_task(plan.layout._replace(loaded=specimen), asked)
    return {name: one for name, one in models.items() if isinstance(one, Classes)}


def keys(name: str, specimen: Classes, model: Any) -> dict[str, Array]:
    places = np.array([*map(ClassFinder(specimen.names).find, model.names)], np.int16)
    return {f"truth {name}": places[model.truth], f"calls {name}": places[model.called]}


def from_rows(name: str, specimen: Classes, table: pl.DataFrame, design: Design) -> Classes:
    """The model without its scores."""
    truth, calls = (condensing.key(table, f"{role} {name}") for role in ("truth", "calls"))
    used = np.arange(len(specimen.names)) if specimen.scores else np.union1d(truth, calls)
    truth, calls = (used.searchsorted(one).astype(np.int16) for one in (truth, calls))
    names = [specimen.names[place] for place in used.tolist()]
    return replace(specimen, design=design, names=names, truth=truth, scores=None, own_calls=calls)
