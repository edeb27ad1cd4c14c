"""Numbers as people read them."""

from xcs_core.numbers import compact, counted, number, percent

__all__ = ["compact", "counted", "number", "percent"]
