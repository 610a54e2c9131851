"""The ROC convex hull of scoring and discrete models together."""

from collections.abc import Mapping

import numpy as np

from rocwise.core.errors import InputError, quoted
from rocwise.decisions import cost_curves
from rocwise.decisions.cost_curves import CostCurve
from rocwise.evaluation.confusion import Confusion
from rocwise.evaluation.roc import Roc
from rocwise.ranking.hull import Candidates, Hull, candidates, convex_hull


def roc_hull(models: Mapping[str, Roc | Confusion]) -> Hull:
    """The convex hull of several models, with the owner of each stretch and the dominated ones.

    >>> import rocwise as rw
    >>> y = [0, 0, 1, 1]
    >>> rw.roc_hull({"a": rw.roc(y, [1, 2, 3, 4]), "b": rw.confusion(y, [0, 1, 1, 1])}).dominated
    ('b',)
    """
    if not isinstance(models, Mapping) or not models:
        raise InputError("Pass a dict from names to results of rw.roc or rw.confusion.")
    points = {}
    for name, model in models.items():
        if isinstance(model, Roc):
            points[name] = candidates(model.tally)
        elif isinstance(model, Confusion):
            points[name] = Candidates(np.array([[model.fp, model.tp]]), [None], model.totals)
        else:
            raise InputError(f"{quoted(name)} is not a result of rw.roc or rw.confusion.")
    return convex_hull(points)


def cost_curve(models: Mapping[str, Roc | Confusion]) -> CostCurve:
    """The lower envelope of several models' cost curves, and the range in which each one wins."""
    return cost_curves.cost_curve(roc_hull(models))
