"""Whole jobs: from predictions to results with their uncertainty."""
