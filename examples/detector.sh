#!/bin/sh -e
# Catch 99% of faults with the fewest false alarms, and stop the pipeline if that no longer holds.
rocwise threshold parts_january.csv --label state --positive fault --score alarm \
    --require 'recall>=0.99' --save alarm.json
rocwise check parts_february.csv --label state --score alarm --threshold alarm.json \
    --require 'recall>=0.99' --require 'specificity>=0.8' --junit gate.xml
