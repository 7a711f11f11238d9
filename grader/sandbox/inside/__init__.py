"""Code that runs beside student code. It reports plain data and decides no mark."""
