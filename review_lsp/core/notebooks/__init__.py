"""Jupyter notebooks: where their cells lie in the JSON, and edits that keep it valid."""
