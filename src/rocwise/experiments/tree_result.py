"""What `rocwise tree` finds."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from rocwise.core.results import NOT_EXPORTED, Note, Versioned
from rocwise.experiments.results import Experiment
from rocwise.trees import wording
from rocwise.trees.explaining import Explanation
from rocwise.trees.tree import Tree


@dataclass(frozen=True)
class TreeResult(Versioned):
    algorithm: str
    parameters: dict[str, Any]
    """Those of the estimator that are set."""
    target: str | None
    rows: int
    n_leaves: int
    depth: int
    text: str
    importances: dict[str, float]
    validation_score: float | None
    """The accuracy or R² on the validation rows, which flatters a tree that they pruned."""
    rules: tuple[wording.TreeRule, ...] | None
    path: wording.Path | None
    explanation: Explanation | None
    evaluation: Experiment | None
    notes: tuple[Note, ...]
    tree: Tree = field(metadata=NOT_EXPORTED)
    inputs: tuple[Path, ...] = field(metadata=NOT_EXPORTED)

    def to_frame(self) -> Any:
        return self.tree.to_frame() if self.explanation is None else self.explanation.to_frame()
