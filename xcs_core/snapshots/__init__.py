"""Snapshots: a whole run as readable JSON."""
