"""Timings, run by `python -m benchmarks [TOPIC...]`."""
