"""`rocwise tree`: one tree on one data set, and how well such trees predict."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from rocwise.core.errors import InputError, check_choice
from rocwise.core.results import Note
from rocwise.core.types import Label
from rocwise.experiments.entrants import Entrant
from rocwise.experiments.job import read_datasets, run
from rocwise.experiments.options import Options
from rocwise.experiments.sources import Reading, read_raw
from rocwise.experiments.tree_result import TreeResult
from rocwise.learners.catalogue import plain
from rocwise.learners.names import Named
from rocwise.trees.fitting import BY_VALIDATION

ALGORITHMS = ("id3", "c45", "cart", "oblique")


@dataclass(frozen=True)
class Showing:
    explain: bool = False
    rules: bool = False
    row: int | None = None
    """From 1: the one whose path is wanted."""


def grow_tree(
    path: Path,
    learner: Named,
    reading: Reading,
    validation: Path | None,
    checks: tuple[str, Label, bool],
    judging: Options | None,
    showing: Showing,
) -> TreeResult:
    """`checks` are the task, the positive class, and whether to drop rows with no label."""
    name = learner.name.replace("c4.5", "c45").replace("j48", "c45")
    check_choice("algorithm", name, ALGORITHMS)
    pruning = {"pruning": "reduced-error"} if validation else {}
    entrant = Entrant(name, Named(name, pruning | learner.parameters))
    (task, positive, drop_missing), nominal, notes = checks, reading.options.nominal, list[Note]()
    raw = read_raw(path, reading, validation)
    (both,) = read_datasets(
        {path.stem: raw}, [entrant], task, positive, nominal, drop_missing, notes
    )
    data, rest = both.parted()
    estimator = plain(entrant.learner, not data.classes, 0).set_params(nominal=list(nominal))
    (X, y), held = data.as_given(), rest.as_given() if rest else None
    weights, groups = data.design.weights, data.design.groups
    estimator.fit(
        X,
        y,
        weights,
        groups=groups,
        validation=held if estimator.pruning in BY_VALIDATION else None,
    )
    tree = replace(estimator.tree_, target=data.target, inputs=raw.paths)
    rows = np.arange(len(y)) if data.design.kept is None else data.design.kept
    if showing.row is not None and showing.row - 1 not in rows:
        raise InputError(f"There is no row {showing.row:,} among the {len(y):,} in use.")
    evaluation = run([data], [entrant], judging, notes=notes, inputs=raw.paths) if judging else None
    shown_row = None if showing.row is None else int(rows.searchsorted(showing.row - 1))
    return TreeResult(
        algorithm=name,
        parameters={k: v for k, v in estimator.get_params().items() if v not in (None, [])},
        target=data.target,
        rows=len(y),
        n_leaves=tree.n_leaves,
        depth=tree.depth,
        text=tree.to_text(),
        importances=tree.importances,
        validation_score=float(estimator.score(*held)) if held else None,
        rules=tuple(tree.rules()) if showing.rules else None,
        path=None if shown_row is None else tree.path(X, shown_row),
        explanation=estimator.explain(X, y, weights) if showing.explain else None,
        evaluation=evaluation,
        notes=evaluation.notes if evaluation else (*notes, *data.notes),
        tree=tree,
        inputs=raw.paths,
    )
