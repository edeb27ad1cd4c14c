"""The settings of XCS: what they are, their presets, and how a user's choices are checked."""

from xcs_core.parameters.configuring import chosen_operators, configure, named_operator
from xcs_core.parameters.presets import PRESETS
from xcs_core.parameters.table import (
    AGENTS,
    BASELINES,
    INFO,
    LARGEST_COUNTER,
    MAX_COUNT,
    MAX_POPULATION,
    NUMBERS,
    Info,
    Parameters,
    memory_bits,
)
from xcs_core.parameters.values import OWN_GROUP, check, declared_info, parse, spell, value_of

__all__ = [
    "AGENTS",
    "BASELINES",
    "INFO",
    "LARGEST_COUNTER",
    "MAX_COUNT",
    "MAX_POPULATION",
    "NUMBERS",
    "OWN_GROUP",
    "PRESETS",
    "Info",
    "Parameters",
    "check",
    "chosen_operators",
    "configure",
    "declared_info",
    "memory_bits",
    "named_operator",
    "parse",
    "spell",
    "value_of",
]
