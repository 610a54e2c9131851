"""Scores batch by batch, for training loops and other engines."""

from dataclasses import dataclass, field, replace

from rocwise.core.design import Sampling
from rocwise.core.errors import InputError, NoRowsError, counted
from rocwise.core.results import Note
from rocwise.core.sample import read_sample
from rocwise.core.types import ArrayLike, Label
from rocwise.evaluation.roc import Roc, roc_of, shared_negative

_FEWEST_TO_MERGE = 1 << 18
_ENTRIES_A_BATCH_IS_WORTH = 64  # In memory.


@dataclass(eq=False)
class Accumulator:
    """Gives what `rw.roc` would for all the rows, however they are batched.

    It keeps a tally, so its size follows the distinct scores rather than the rows.

    >>> import rocwise as rw
    >>> seen = rw.Accumulator()
    >>> for y, score in [([0, 1], [0.1, 0.2]), ([0, 1, 1], [0.3, 0.4, 0.5])]:
    ...     seen = seen.update(y, score)
    >>> round(seen.result().auc().value, 4)
    0.8333
    """

    pos_label: Label = None
    weight_kind: str = field(default="sampling", kw_only=True)
    lower_is_positive: bool = field(default=False, kw_only=True)
    drop_missing: bool = field(default=False, kw_only=True)

    def __post_init__(self) -> None:
        self._parts: list[Roc] = []
        self._with_negatives: list[Roc] = []
        self._waiting = self._dropped = 0

    def update(
        self, y_true: ArrayLike, y_score: ArrayLike, sample_weight: ArrayLike = None
    ) -> "Accumulator":
        """A batch may be empty, or of one class. One that is refused changes nothing."""
        sampling = Sampling(sample_weight, self.weight_kind, drop_missing=self.drop_missing)
        try:
            sample = read_sample(
                y_true,
                {"y_score": y_score},
                pos_label=self.pos_label,
                lower_is_positive=self.lower_is_positive,
                sampling=sampling,
            )
        except NoRowsError as error:
            self._dropped += error.dropped
            return self
        if any(note.code == "rescaled-weights" for note in sample.notes):
            raise InputError("The largest weight of a batch must lie from 1e-30 to 1e30.")
        self._add(replace(roc_of(sample), notes=()))
        self._dropped += sample.design.dropped
        return self

    def merge(self, *others: "Accumulator") -> "Accumulator":
        """Take in the others' rows too. They stay as they are."""
        if any(one.lower_is_positive != self.lower_is_positive for one in others):
            raise InputError("Scores that run in opposite directions cannot be merged.")
        parts, dropped = (
            [part for one in others for part in one._parts],
            sum(one._dropped for one in others),
        )
        if parts:
            shared_negative([*self._parts, *parts])
        for part in parts:
            self._add(part)
        self._dropped += dropped
        return self

    def result(self) -> Roc:
        """Of the rows so far. More may follow."""
        if not self._parts:
            raise InputError("There are no rows yet. Call update first.")
        self._fold()
        message = f"Dropped {counted(self._dropped, 'row')} with a missing value."
        notes, whole = (Note("dropped-missing", message),) * bool(self._dropped), self._parts[0]
        census = whole.census and replace(whole.census, dropped=self._dropped)
        return replace(whole, notes=notes, census=census)

    def _add(self, part: Roc) -> None:
        shared_negative([*self._parts[:1], *self._with_negatives, part])
        self._with_negatives = self._with_negatives or [part] * bool(part.tally.totals[0])
        self._parts.append(part)
        self._waiting += len(part.tally.scores)
        # Waiting until the new entries match the old ones keeps the total work at n log n.
        if self._waiting + _ENTRIES_A_BATCH_IS_WORTH * len(self._parts) > max(
            len(self._parts[0].tally.scores), _FEWEST_TO_MERGE
        ):
            self._fold()

    def _fold(self) -> None:
        first, *others = self._parts
        self._parts, self._waiting = [first.merge(*others) if others else first], 0
        self._with_negatives = self._parts[: len(self._with_negatives)]
