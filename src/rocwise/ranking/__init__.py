"""The tally of a score, and the areas, curves and hull that follow from it."""
