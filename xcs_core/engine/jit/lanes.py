"""Eight numbers that compiled code treats as one, with the processor's vector instructions.

Arithmetic, comparisons, `abs`, `min` and `max` work lane by lane, and a plain number stands for eight of
itself. Each lane gets the very result that a plain number would. LLVM fits the width to the processor.
`compiler/lanes` says what each function does.
"""

from typing import Any, TypeAlias, TypeVar

from xcs_core.engine.jit.functions import instruction

LANES = 8
Lanes: TypeAlias = Any
Numbers = TypeVar("Numbers", float, Lanes)  # one, or one for each lane

where = instruction("lanes", "where")
in_each_lane = instruction("lanes", "in_each_lane")
lane_numbers = instruction("lanes", "lane_numbers")
whole = instruction("lanes", "whole")
as_bits = instruction("lanes", "as_bits")
in_lane = instruction("lanes", "in_lane")
with_lane = instruction("lanes", "with_lane")
add_lanes = instruction("lanes", "add_lanes")
load = instruction("lanes", "load")
store = instruction("lanes", "store")
prefetch = instruction("lanes", "prefetch")
gather = instruction("lanes", "gather")
scatter = instruction("lanes", "scatter")
