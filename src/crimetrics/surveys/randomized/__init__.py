"""Randomized response: prevalence and logistic regression from answers that chance has disguised."""

DESIGNS = ("warner", "crosswise", "forced", "unrelated", "direct")
