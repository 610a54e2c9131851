#!/bin/sh -e
# Which learner is best on ten data sets, by accuracy and by AUC?
rocwise experiment sets/*.arff --learner c45 --learner naive-bayes --learner knn \
    -o learners.html -o table.tex -o ranks.svg
