"""Logistic regression on binned rows: the design and the solver."""
