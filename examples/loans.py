"""Price a missed default at five good loans refused, and find the cheapest model and cut."""

from sklearn.datasets import make_classification
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict
from sklearn.naive_bayes import GaussianNB

import rocwise as rw

applicants, defaulted = make_classification(1000, weights=[0.7], flip_y=0.15, random_state=3)
risks = {
    name: cross_val_predict(learner, applicants, defaulted, method="predict_proba")[:, 1]
    for name, learner in {"logistic": LogisticRegression(), "bayes": GaussianNB()}.items()
}

choice = rw.choose_threshold(defaulted, risks, cost={"fn": 5, "fp": 1})
print(rw.summary(choice))
rw.save_report(choice, "loans.html")
