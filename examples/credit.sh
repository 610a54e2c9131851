#!/bin/sh -e
# May the challenger replace the champion, and where should it cut?
rocwise check loans.csv --label default --score challenger --score champion --champion champion \
    --margin 0.02 --by segment --require 'auc>=0.7' -o validation.html
rocwise threshold loans.csv --label default --score challenger --cost fn=5,fp=1 --save cut.json
