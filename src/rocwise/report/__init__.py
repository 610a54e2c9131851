"""Results as text, figures and pages. Nothing here computes a statistic."""
