#!/bin/sh -e
# Which of three markers best predicts a poor outcome? Low albumin is the bad sign.
rocwise evaluate markers.xlsx --label outcome --positive Poor \
    --score lactate --score crp --score albumin --lower-is-positive-for albumin \
    --at-specificity 0.9 -o markers.html -o roc.pdf
rocwise threshold markers.xlsx --label outcome --positive Poor --score lactate --maximize youden
