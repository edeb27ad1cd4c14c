"""What discovery has made of the agent's experience so far. All of it is immutable, and saved as it is."""

from typing import Literal

from msgspec import Struct

from worlds.segments.design import Design, Reason
from xcs_core.support.numbers import counted

Cause = Literal["ground", "end", "reward", "short cut", "estimates", "stuck"]
_CAUSES: dict[Cause, str] = {
    "ground": "New ground",
    "end": "A first end",
    "reward": "A better reward",
    "short cut": "A short cut",
    "estimates": "Better estimates",
    "stuck": "Settled on a wrong move",
}
WHY: dict[Reason, str] = {
    "end": "it is the best end known from the states before it",
    "frontier": "it is the farthest place found, and no end is worth seeking yet",
    "door": "it is a door, with no short way round",
    "payment": "the move to it is worth far more than all beyond",
    "bottleneck": "it alone joins two known parts, and the segment was full",
    "length": "best routes pass here, and the segment was large enough",
    "fork": "a rival route turns off here, so the top must choose",
    "turn": "a rival route leads on from it",
    "rival end": "a rival route ends here",
}


class Subgoal(Struct, frozen=True, forbid_unknown_fields=True):
    state: str  # the id of a state that sends its message
    reason: Reason

    def __str__(self) -> str:
        return f"{self.state}: {WHY[self.reason]}"


class Revision(Struct, frozen=True, forbid_unknown_fields=True):
    """A change to the segments. It is made as part of the first step of an explore trial."""

    trial: int  # pairs of trials before it
    time: int  # the run's clock after that step
    cause: Cause
    messages: int  # known
    found: tuple[Subgoal, ...]
    dropped: tuple[str, ...]
    segments: int
    restarted: tuple[str, ...] = ()  # the subgoals of the segments whose populations were stuck
    lost: str = ""  # the user's pins and bans that went with the populations that it dropped

    def __str__(self) -> str:
        changes = [
            f"{len(self.found)} new",
            f"{len(self.dropped)} dropped",
            f"{len(self.restarted)} started again",
        ]
        change = ", ".join(text for text in changes if text[0] != "0") or "redrawn"
        loss = f", losing {self.lost}" if self.lost else ""
        return f"{_CAUSES[self.cause]}: {counted(self.segments, 'segment')} ({change}){loss}"


class Discovery(Struct, frozen=True, forbid_unknown_fields=True):
    design: Design = Design()
    # The design's states: a message with ? at each bit of noise, and then 1 at an end or else 0.
    messages: tuple[str, ...] = ()
    revisions: tuple[Revision, ...] = ()
    since: int = 0  # the trial at which the tallies were last empty
    next_review: int = 1
    digest: int = 0  # of the map at the last review
    erring: tuple[str, ...] = ()  # the subgoals' messages of the segments that chose a wrong move then
