"""Write out-of-fold probabilities of three learners on the Wisconsin breast-cancer data.

The data (Wolberg, Street and Mangasarian) ships with scikit-learn.
Usage: python examples/breast_cancer.py OUTPUT.csv
"""

import sys

import polars as pl
from sklearn.datasets import load_breast_cancer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

LEARNERS = {
    "logistic": make_pipeline(StandardScaler(), LogisticRegression()),
    "bayes": GaussianNB(),
    "tree": DecisionTreeClassifier(min_samples_leaf=10, random_state=0),
}

data = load_breast_cancer()
diagnosis = data.target_names[data.target]
folds = StratifiedKFold(10, shuffle=True, random_state=0)
malignant = diagnosis == "malignant"
scores = {
    name: cross_val_predict(learner, data.data, malignant, cv=folds, method="predict_proba")[:, 1]
    for name, learner in LEARNERS.items()
}
pl.DataFrame({"diagnosis": diagnosis, **scores}).write_csv(sys.argv[1])
