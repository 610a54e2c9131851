"""What the page's threshold slider shows at each of its stops. Its script computes nothing."""

from typing import Any

from rocwise.evaluation.results import Evaluation, ModelResult
from rocwise.report import text
from rocwise.report.language import say

METRICS = ("recall", "specificity", "precision", "npv", "accuracy", "f1", "mcc", "flagged")
MOST_MODELS = 6

_STOPS = 240
_CELLS = ("tp", "fn", "fp", "tn")


def sliders(result: Evaluation) -> list[dict[str, Any]]:
    scored = [(name, model) for name, model in result.models.items() if model.roc and result.hull]
    return [_slider(name, model) for name, model in scored[:MOST_MODELS]]


def _slider(name: str, model: ModelResult) -> dict[str, Any]:
    assert model.roc is not None
    table = model.roc.table([*METRICS, "fpr"], max_points=_STOPS, including=model.threshold)
    rows, side = table.to_dicts(), "≤" if model.lower_is_positive else "≥"
    stops = [
        {
            "cut": f"{side} {row['threshold']}" if place else say("none flagged"),
            "x": round(100 * row["fpr"], 2),
            "y": round(100 * (1 - row["recall"]), 2),
            **{cell: text.amount(row[cell]) for cell in _CELLS},
            **{metric: text.number(row[metric]) for metric in METRICS},
        }
        for place, row in enumerate(rows)
    ]
    if model.threshold is not None and model.confusion is not None:
        flagged = model.confusion.tp + model.confusion.fp
        start = (table["tp"] + table["fp"] - flagged).abs().arg_min()
    else:
        start = (table["recall"] - table["fpr"]).arg_max()
    # Left to right the threshold rises, and so fewer rows are flagged unless lower is positive.
    is_turned, last = not model.lower_is_positive, len(stops) - 1
    stops, start = (stops[::-1], last - (start or 0)) if is_turned else (stops, start or 0)
    columns = {key: [stop[key] for stop in stops] for key in stops[0]}
    return {"model": name, "stops": stops, "start": start, "columns": columns}
