"""The `threshold` of an evaluation: numbers or saved cuts, for all the models or for each."""

import os
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from rocwise.core.errors import InputError, listing, quoted
from rocwise.core.files import user_path
from rocwise.core.labels import canonical, find
from rocwise.core.types import Label
from rocwise.decisions.cut import Cut, parse_threshold
from rocwise.evaluation.choice import Choice
from rocwise.evaluation.saved import load


class GivenCuts(NamedTuple):
    by_model: Mapping[str | None, Any]
    """That of None is for all the others."""

    @classmethod
    def of(cls, threshold: Any) -> "GivenCuts":
        given = threshold if isinstance(threshold, Mapping) else {None: threshold}
        return cls({name: _read(one) for name, one in given.items() if one is not None})

    @property
    def saved(self) -> list[Cut]:
        return [one for one in self.by_model.values() if isinstance(one, Cut)]

    @property
    def paths(self) -> tuple[Path, ...]:
        return tuple(path for cut in self.saved for path in cut.inputs)

    def positive(self, pos_label: Label) -> Label:
        for cut in self.saved:
            pos_label = cut.positive if pos_label is None else pos_label
            if find(canonical(pos_label), [cut.positive]) is None:
                raise InputError(
                    f"The saved cut is for the positive class {quoted(cut.positive)}, not "
                    f"{quoted(pos_label)}. Leave --positive out."
                )
        return pos_label

    def for_models(
        self, models: Sequence[str], lower_is_positive: bool | Collection[str]
    ) -> tuple[dict[str, Any], bool | Collection[str]]:
        """Each score's threshold, and which scores run downward, as the saved cuts also know."""
        named = {}
        for name, one in self.by_model.items():
            own = one.score if name is None and isinstance(one, Cut) else name
            place = None if own is None else find(own, models)
            if place is None and name is not None:
                raise InputError(
                    f"A threshold is for {quoted(name)}, but the scores are {listing(models)}."
                )
            named[None if place is None else models[place]] = one
        cuts = {name: named.get(name, named.get(None)) for name in models}
        if not self.saved:
            return cuts, lower_is_positive
        given = [lower_is_positive] if isinstance(lower_is_positive, str) else lower_is_positive
        lower = list(given) if isinstance(given, Collection) else list(models) * bool(given)
        for name, cut in cuts.items():
            if isinstance(cut, Cut):
                if find(name, lower) is not None and not cut.lower_is_positive:
                    raise InputError(
                        f"The saved cut takes higher scores of {quoted(name)} as positive."
                    )
                lower += [name] * cut.lower_is_positive
                cuts[name] = cut.threshold
        return cuts, lower


def _read(threshold: Any) -> Any:
    if isinstance(threshold, Choice):
        return threshold.cut
    if not isinstance(threshold, str | os.PathLike):
        return threshold
    try:
        return parse_threshold(os.fspath(threshold))
    except ValueError:
        if not user_path(threshold).exists():
            raise InputError(
                f"The threshold {quoted(os.fspath(threshold))} is neither a number nor a file."
            ) from None
    saved = load(threshold)
    if not isinstance(saved, Cut):
        raise InputError(
            f"{threshold} holds a {saved.kind}. Save a cut with rocwise threshold --save."
        )
    return saved
