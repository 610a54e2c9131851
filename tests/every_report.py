"""A command for every kind of report, on data whose names are not English."""

import numpy as np
import polars as pl
from scipy.special import expit, softmax

TWO = "two.csv --label 结局 --positive 病"
COMMANDS = {
    "binary": f"evaluate {TWO} --score 甲 --score 乙 --predicted 判 --by 院 --cost fn=5,fp=1 "
    "--at-specificity 0.9 --band pointwise --margin 0.02 --drop-missing "
    "--metric partial_auc(0,0.1)",
    "weighted": f"evaluate {TWO} --score 甲 --weight 权 --group 号 --interval bca --resamples 50 "
    "--prevalence 0.1 --threshold 0.99",
    "gate": f"check {TWO} --score 甲 --require auc>=0.6 --require recall>=0.6 --require f1>=0.99",
    "threshold": f"threshold {TWO} --score 甲 --cost fn=5,fp=1 --require recall>=0.9",
    "shortfall": f"threshold {TWO} --score 甲 --require recall>=0.999",
    "calibration": f"calibrate {TWO} --score 甲",
    "samples": "compare-samples two.csv copy.csv --label 结局 --positive 病 --score 甲",
    "plan": "plan --auc 0.75 --power 0.9",
    "rule-plan": "plan --require recall>=0.99",
    "multiclass": "evaluate many.csv --label 物 --class-scores 型=猫,狗,狐 --by 院 --cost 猫>狗=3",
    "multilabel": "evaluate many.csv --label 大,奇 --score 型=大分,奇分",
    "regression": "evaluate many.csv --label 价 --predicted 估 --predicted 猜",
    "multioutput": "evaluate many.csv --label 价,量 --predicted 型=估,猜",
    "experiment": "experiment 一.csv 二.csv 三.csv --learner 树=c45 --learner 贝=nb "
    "--learner 邻=knn --learning-curve --claimed-error 0.1",
    "one-set": "experiment 一.csv --learner 树=c45 --learner 贝=nb --metric f1 --metric auc",
    "ranking": "rank ranks.csv",
    "tree": "tree 一.csv --explain --max-depth 2",
}


def write_data(folder):
    rng, rows = np.random.default_rng(0), 400
    risk, kinds = rng.normal(size=rows), rng.integers(3, size=rows)
    site, noise = rng.choice([*"东西南"], rows), rng.normal(size=(6, rows))
    two = {
        "结局": np.where(rng.random(rows) < expit(2 * risk - 1), "病", "健"),
        "甲": expit(2 * risk - 1),
        "乙": np.append(np.nan, (risk + noise[0])[1:]),
        "判": np.where(risk + noise[1] > 0.5, "病", "健"),
        "权": rng.uniform(0.5, 2, rows),
        "号": np.arange(rows) // 2,
        "院": site,
    }
    chances = softmax(noise[:3].T + 2 * np.eye(3)[kinds], axis=1).T
    many = {
        "物": np.array([*"猫狗狐"])[kinds],
        "院": site,
        **dict(zip("猫狗狐", chances, strict=True)),
    }
    many |= {"大": risk > 0, "奇": kinds == 1, "大分": expit(risk + noise[3]), "奇分": chances[1]}
    many |= {"价": 9 + risk, "量": 9 + noise[5], "估": 9 + risk + noise[4] / 3, "猜": 9 + risk / 2}
    tables = {"two": two, "copy": two, "many": many}
    for name, own in zip("一二三", noise, strict=False):
        tables[name] = {"长": (risk + own).round(2), "色": site, "类": two["结局"]}
    tables["ranks"] = {
        name: own[:12] + i for i, (name, own) in enumerate(zip("甲乙丙", noise, strict=False))
    }
    for name, columns in tables.items():
        pl.DataFrame(columns, nan_to_null=True).write_csv(folder / f"{name}.csv")
