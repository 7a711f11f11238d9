"""Sampling a traced model, and reducing the draws to a fit."""
