"""Errors, result types, input checks, and the compile and thread policy."""
