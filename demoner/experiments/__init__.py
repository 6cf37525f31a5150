"""Grids of runs, their stored results, and the statistics over them."""
