import numpy as np
import pytest
from pytest import approx
from scipy.special import ndtri

import rocwise as rw


@pytest.mark.parametrize("against", [None, 0.7])
def test_sizes_and_power_are_inverses(against):
    sized = rw.plan(0.8, against, power=0.9, ratio=3, correlation=0.4, level=0.99)
    assert rw.plan(0.9, 0.7).positives == approx(rw.plan(0.7, 0.9).positives)
    sizes = {"positives": sized.positives, "negatives": sized.negatives}
    assert rw.plan(0.8, against, correlation=0.4, level=0.99, **sizes).power == approx(0.9)


def test_a_planned_study_has_about_its_power():
    size = round(rw.plan(0.8, 0.7).positives)
    rng, y = np.random.default_rng(0), np.repeat([0, 1], size)

    def finds_it():
        models = {auc: rng.normal(size=2 * size) + y * 2**0.5 * ndtri(auc) for auc in (0.8, 0.7)}
        return rw.compare(y, models).pairs[0].verdict == "better"

    # The planning variance is made for ratings, and errs on the safe side for continuous scores.
    assert 0.8 < np.mean([finds_it() for _ in range(400)]) < 0.93


def test_the_command(cli):
    assert cli("plan --auc 0.6").out.startswith("You need 124 positives and 124 negatives")
    assert cli("plan --auc 0.6 --positives 30 --negatives 90 --json").json == (
        rw.plan(0.6, positives=30, ratio=3).to_dict()
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--auc 75", "below 1"),
        ("--auc 0.5", "nothing to plan"),
        ("--auc 0.7 --power 0.9 --positives 30", "not both"),
        ("--auc 0.7 --negatives 30", "together with the positives"),
        ("--power 0.9", "--auc, --require or a pilot"),
    ],
)
def test_bad_plans(cli, arguments, message):
    assert message in cli("plan", arguments).err
