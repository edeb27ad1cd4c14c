"""A built hierarchy's segments, and what each is paid, in the states of a map: the true one or a learnt one.

A segment's payoffs are the map's own, scaled so that the largest is the internal reward. So a population that
plays its segment well plays the map well, costs and risks included.
"""

from typing import Annotated, Literal

from msgspec import Meta, Struct

ROUNDING = 1e-9  # a reward this near the usual one, relatively, is the usual one
SURE_LIMIT = 1.0  # a piece's `limit` if it has no chance moves, and is worth crossing
LOG_ZERO = -1e12  # JSON has no −inf
Reason = Literal["end", "frontier", "door", "payment", "bottleneck", "length", "fork", "turn", "rival end"]
# A snapshot holds a design, and these bounds are far above any that a map gives.
Count = Annotated[int, Meta(ge=0, le=10**9)]
Pay = Annotated[float, Meta(ge=-1e12, le=1e12)]


class Piece(Struct, frozen=True, forbid_unknown_fields=True):
    """A segment, in the map's states. Its pay is in units of the internal reward."""

    subgoal: int
    reason: Reason
    inside: tuple[int, ...]  # where it decides
    moves: tuple[Count, ...]  # from each of those to the subgoal
    exits: tuple[tuple[int, Pay], ...]  # the ways out that pay, and what they pay
    weight: float  # of a reward's excess over the usual one
    limit: Pay  # on the size of that product
    route: tuple[int, ...] = ()  # the states inside that lie on a best route from a start, in a learnt map

    def pay(self, gain: float) -> float:
        """For a move whose reward exceeds the usual one by so much."""
        return min(max(self.weight * gain, -self.limit), self.limit)


class Turn(Struct, frozen=True, forbid_unknown_fields=True):
    """A segment that leads from a fork on a best route to a rival route."""

    fork: int
    piece: Piece
    share: float  # of the fork's worth, that is kept by turning
    ends: tuple[int, int]  # of the best route, and of the rival


class Design(Struct, frozen=True, forbid_unknown_fields=True):
    """The default has no segments."""

    pieces: tuple[Piece, ...] = ()  # far to near
    turns: tuple[Turn, ...] = ()
    starts: tuple[int, ...] = ()
    usual_reward: float = 0.0  # for a move
    end_bonus: float = 0.0  # the worth of never being paid the usual reward again
    # What the populations and the trials are sized by:
    messages: Count = 0
    noise_bits: Count = 0
    depth: Count = 0
    payoff_range: float = 1.0
    # For each of the map's states, to guide explore trials:
    route: tuple[int, ...] = ()  # the best action, or −1
    moves_left: tuple[Count, ...] = ()
    risky: tuple[bool, ...] = ()  # a wrong action may end the trial
    # To judge moves by, as logarithms, since a long chain's payoffs are too small for a float:
    worths: tuple[float, ...] = ()  # the size of each state's best payoff
    losses: tuple[tuple[float, ...], ...] = ()  # how far each action's payoff falls short of that


def excess(reward: float, usual: float) -> float:
    return reward - usual if abs(reward - usual) > ROUNDING * abs(usual) else 0.0
