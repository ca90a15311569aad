"""The reference: a small copy of blessed results, and the comparison of new results with it."""
