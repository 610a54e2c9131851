"""Learners by name, which take numeric and nominal attributes with gaps."""
