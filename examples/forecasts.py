"""Accept a forecast only if it is near enough to the truth, in every region."""

import numpy as np

import rocwise as rw

rng = np.random.default_rng(0)
sales = rng.lognormal(5, 0.5, 2000)
table = {
    "sales": sales,
    "forecast": sales * rng.lognormal(0, 0.09, len(sales)),
    "region": rng.choice(["north", "south", "west"], len(sales)),
}

rules = ["mae/mean<=0.1", "within(0.8,1.2)>=0.9"]
gate = rw.check(table, "sales", predicted="forecast", task="regression", by="region", require=rules)
print(rw.summary(gate))
raise SystemExit(not gate.passed)
