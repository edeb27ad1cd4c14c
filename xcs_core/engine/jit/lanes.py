"""Eight numbers that compiled code treats as one, with the processor's vector instructions.

Arithmetic, comparisons, `abs`, `min` and `max` work lane by lane, and a plain number stands for eight of
itself. Each lane gets the very result that a plain number would. LLVM fits the width to the processor.
`compiler/lanes` and `compiler/logarithms` say what each function does.
"""

from typing import Any, TypeAlias

from xcs_core.engine.jit.functions import instruction

LANES = 8
SPAN = 4 * LANES  # the lanes that `load_span` gives
Lanes: TypeAlias = Any
Numbers: TypeAlias = Any  # one, or one for each lane

where = instruction("lanes", "where")
in_each_lane = instruction("lanes", "in_each_lane")
lane_numbers = instruction("lanes", "lane_numbers")
whole = instruction("lanes", "whole")
as_bits = instruction("lanes", "as_bits")
in_lane = instruction("lanes", "in_lane")
with_lane = instruction("lanes", "with_lane")
add_lanes = instruction("lanes", "add_lanes")
least = instruction("lanes", "least")
greatest = instruction("lanes", "greatest")
load = instruction("lanes", "load")
load_span = instruction("lanes", "load_span")
store = instruction("lanes", "store")
prefetch = instruction("lanes", "prefetch")
gather = instruction("lanes", "gather")
scatter = instruction("lanes", "scatter")
pad = instruction("lanes", "pad")
log = instruction("logarithms", "log")
exp = instruction("logarithms", "exp")
