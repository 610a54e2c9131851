"""The notes of a result, as they are shown."""

from collections import Counter
from collections.abc import Iterable

from rocwise.core.results import Note
from rocwise.report.language import note_text, say

_MOST_OF_A_KIND = 12


def shown_notes(notes: Iterable[Note]) -> list[str]:
    """A hundred data sets may each have the same thing to say."""
    seen, shown = Counter[str](), []
    for note in notes:
        seen[note.code] += 1
        if seen[note.code] <= _MOST_OF_A_KIND:
            shown.append(note_text(note.message))
    hidden = seen.total() - len(shown)
    return shown + [say("{} more like these are in the JSON.", hidden)] * bool(hidden)
