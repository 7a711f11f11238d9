"""Turns a PyMC model into data. It runs beside student code, and decides no mark."""
