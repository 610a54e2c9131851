"""The acceptance gate: may this model ship?"""

import os
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from rocwise.core.errors import InputError
from rocwise.core.files import user_path
from rocwise.core.options import check_confidence
from rocwise.decisions.rules import parse_rules
from rocwise.evaluation.asked import Gate
from rocwise.evaluation.config import read_config
from rocwise.evaluation.job import evaluate
from rocwise.evaluation.loading import Names
from rocwise.evaluation.results import Evaluation
from rocwise.evaluation.specs import Specs
from rocwise.evaluation.task_results import TaskEvaluation


def check(
    data: Any = None,
    label: Names = None,
    scores: Specs = None,
    *,
    require: str | Sequence[str] | None = None,
    config: str | os.PathLike[str] | None = None,
    **options: Any,
) -> Evaluation | TaskEvaluation:
    """Evaluate as `rw.evaluate` does, and judge the rules. The result has `status` and `rules`.

    A rule passes when its one-sided bound meets it with the `confidence` (0.95; None for the
    values as observed), and fails when the other bound does not. With `champion`, each other model
    must be no worse than it by `margin`. Options override those in `config`, and rules add up.

    >>> import rocwise as rw
    >>> table = {"y": [0, 1] * 50, "guess": [0, 1] * 50}
    >>> result = rw.check(table, "y", predicted="guess", require="recall>=0.99")
    >>> result.status, result.rules[0].cases_needed
    ('inconclusive', 299)
    """
    stored = {} if config is None else read_config(user_path(config))
    given = {"data": data, "label": label, "scores": scores}
    options = stored | {name: one for name, one in given.items() if one is not None} | options
    rules = parse_rules(options.pop("require", None)) + parse_rules(require)
    gate = Gate(
        list(dict.fromkeys(rules)), options.pop("confidence", 0.95), options.pop("champion", None)
    )
    if not gate.rules and gate.champion is None:
        raise InputError(
            "There are no rules, so nothing could fail. Add one such as --require 'auc>=0.8', or "
            "--champion (in Python, require= or champion=)."
        )
    if gate.confidence is not None:
        check_confidence(gate.confidence)
    if "data" not in options:
        raise InputError("Name the file of predictions.")
    result = evaluate(**options, gate=gate)
    return result if config is None else replace(result, inputs=(*result.inputs, user_path(config)))
