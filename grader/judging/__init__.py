"""Code that decides marks. It never runs student code and never imports PyMC."""
