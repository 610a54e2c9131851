"""Sharing out more rows than memory holds, on one machine or many. It has no statistics."""
