"""Predict-then-learn comparison of optimizers on a table."""
