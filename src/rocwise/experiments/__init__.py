"""Learners on data sets: splitting, fitting once, measuring everything, and comparing."""
