"""Fitted models as plain arrays that score rows without scikit-learn."""
