"""Tadpole: homework and grading for Bayesian multilevel models."""
