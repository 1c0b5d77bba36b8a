"""AI review.

running.py   check: match → partition → review → merge
runs.py      what a run is, and reading those on record
explaining.py, fixtures.py, rubric.py, sending.py   the other use cases
panel.py     the agents behind them all
"""
