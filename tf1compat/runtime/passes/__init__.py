"""Transformations of a Program. `runtime/plan.py` lists them in order."""
