"""The codes that compiled code writes and Python reads. This brings no numba."""

from enum import IntEnum

from xcs_core.rules import ORIGINS, Origin

BY_COVERING, BY_GA, BY_SPECIFY = ORIGINS[Origin.COVERING], ORIGINS[Origin.GA], ORIGINS[Origin.SPECIFY]


class HitKind(IntEnum):
    """Why a run stopped. If one step gives several reasons, the highest is told."""

    NONE = 0
    DEPTH = 1
    STATE = 2
    WRONG_MOVE = 3
    COVERING = 4
    GA = 5
    BORN = 6
    DELETED = 7
    NUMEROSITY = 8
    DOMINATION = 9
    DISCOVERY = 10


class EventKind(IntEnum):
    """What happened to a rule. The trace holds the rule as it stands afterwards."""

    COVERED = 0
    PARENT = 1
    BORN = 2  # a child that is a new macroclassifier
    SPECIFIED = 3
    MERGED = 4  # a new rule was already there, and its numerosity grew
    SUBSUMED = 5  # a child (id 0) or a member of [A]
    DELETED = 6  # one copy; at numerosity 0 the rule is gone


class Role(IntEnum):
    """Why else a rule is in the trace."""

    SUBSUMER = 7  # of the rule in the row before
    MATCHED = 8
    ACTING = 9
    BEFORE = 10
    AFTER = 11


MEASURES = ("steps", "reward", "error", "min_error", "max_error", "macroclassifiers")  # of each trial

# A learnt memory numbers messages from 1, as symbols. This one parts two trials, as if it were a message.
BETWEEN_TRIALS = 0
# A key packs a symbol, a content, an action and the next symbol into one word, in that order.
KEY_RANGES = (2**20, 2**10, 2**11, 2**20)
