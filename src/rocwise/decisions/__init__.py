"""Costs, rules, and the cuts that follow from them."""
