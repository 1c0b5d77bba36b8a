"""Opening a review: its branch, scope, two sides and baselines."""
