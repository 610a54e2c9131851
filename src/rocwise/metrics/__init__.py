"""The metric registry: each metric declared once, for every interface."""
