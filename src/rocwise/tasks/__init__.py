"""The tasks beyond two classes: their predictions, their metrics, and how sure those are."""
