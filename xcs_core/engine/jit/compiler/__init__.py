"""All use of numba. It is imported only when something has to be compiled."""
