"""Promise to catch 99% of faults with the fewest false alarms, then check that on a later batch."""

import numpy as np

import rocwise as rw

rng = np.random.default_rng(0)


def batch(parts: int) -> dict[str, np.ndarray]:
    is_faulty = rng.random(parts) < 0.1
    return {"part": np.where(is_faulty, "fault", "ok"), "alarm": rng.normal(4 * is_faulty)}


def promised_cut(parts: dict[str, np.ndarray]) -> rw.Choice:
    return rw.choose_threshold(parts["part"], parts["alarm"], "fault", require="recall>=0.99")


try:
    promised_cut(batch(1000))
except rw.UnsupportedRuleError as too_few:
    print(too_few, end="\n\n")

choice = promised_cut(batch(10_000))
print(rw.summary(choice), end="\n\n")
choice.save("cut.json")

rules = ["recall[fault]>=0.99", "specificity>=0.8"]
gate = rw.check(batch(50_000), "part", "alarm", threshold="cut.json", require=rules)
print(rw.summary(gate))
raise SystemExit(not gate.passed)
