"""Costs, one to a file."""
