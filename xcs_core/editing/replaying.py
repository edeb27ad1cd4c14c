"""Making a run again from its seed and its edits, and telling whether that gave the same run."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from hashlib import blake2b
from typing import Any, Protocol, Self, TypeVar

import numpy as np

from worlds.model import World
from worlds.support.errors import InputError
from xcs_core.editing.edits import AnyIntervention, MadeEdit, Past, Reconfigure
from xcs_core.engine.agent.state import Agent
from xcs_core.engine.storing import read_rules
from xcs_core.parameters import Parameters
from xcs_core.rules import Rules
from xcs_core.spec import RunSpec

SLICE = 0.05  # seconds of replay between two reports of progress
_ESTIMATES = ("prediction", "error", "fitness", "action_set_size", "accuracy")
_ROUNDING = 1e-11


class Replayable(Protocol):
    """What replay needs of a `Run`."""

    engine: Agent
    past: Past
    after_slice: Callable[[int, int], None] | None

    @property
    def time(self) -> int: ...
    @property
    def trials(self) -> int: ...
    @property
    def edits(self) -> tuple[MadeEdit, ...]: ...
    @classmethod
    def of(cls, spec: RunSpec) -> Any: ...
    @staticmethod
    def from_json(data: bytes | str) -> Any: ...
    def rules(self, population: int = 0) -> Rules: ...
    def run(self, *, steps: int | None = None, seconds: float | None = None) -> object: ...
    def edit(self, edit: AnyIntervention) -> None: ...
    def continued(self, world: World | None = None, parameters: Parameters | None = None) -> Self: ...


R = TypeVar("R", bound=Replayable)


def edited(run: R, edit: Any) -> R:
    """The run after this edit: itself, or a new one if the edit is not made in place."""
    if isinstance(edit, AnyIntervention):
        run.edit(edit)
        return run
    if isinstance(edit, Reconfigure):
        return run.continued(edit.world, edit.parameters)
    if edit is None:
        raise InputError("A script made an edit of its own kind, which a snapshot cannot hold.")
    later = edit.applied_to(run)
    if not isinstance(later, type(run)) or later is run or later.time != run.time:
        raise InputError("An edit must return a new run at the same step, such as a changed `copy()`.")
    later.past = run.past.with_edit(MadeEdit(run.time, run.trials, type(edit).__name__, edit))
    return later


def remade(run: R, made: MadeEdit) -> R:
    """As `edited`, for an edit that has been made before. Its record stays the very same."""
    past = run.past.with_edit(made)
    later = edited(run, made.edit)
    later.past = past
    return later


def from_seed(run: R) -> R:
    """The run as it was before its first step."""
    if run.past.beginning is None:
        raise InputError("Its snapshot does not hold the rules that it began with.")
    first: R = run.of(run.past.beginning)
    first.past = replace(run.past, edits=())
    return first


def starting_points(run: R) -> Iterator[R]:
    """Earlier moments that may lead to this run, the earliest first."""
    with suppress(InputError):
        yield from_seed(run)
    if run.past.snapshot is not None:
        loaded: R = run.from_json(run.past.snapshot)
        loaded.past = replace(run.past, edits=run.edits[: len(loaded.edits)])
        if loaded.time <= run.time:
            yield loaded


@dataclass(frozen=True, eq=False)
class Fingerprint:
    """Estimates may differ in their last digits, as they do between versions and platforms."""

    digest: bytes  # of all but the estimates
    # For each kind of estimate: a sum in which each rule has a weight of its own, and the sum of their sizes.
    sums: list[float]
    sizes: list[float]

    def matches(self, other: "Fingerprint") -> bool:
        return self.digest == other.digest and all(
            abs(ours - theirs) <= _ROUNDING * size
            for ours, theirs, size in zip(self.sums, other.sums, self.sizes, strict=True)
        )


def fingerprint(run: Replayable) -> Fingerprint:
    """Of the clock, the random numbers, the agent's place and every rule."""
    agent, sums, sizes = run.engine, [], []
    digest = blake2b(repr((agent.clock.time, agent.clock.trials, agent.rng.state, agent.state)).encode())
    for member in agent.members:
        rules = read_rules(member.population)
        weights = 1 + np.cos(np.arange(len(rules))) / 2
        for name in _ESTIMATES:
            sums.append((rules.table[name] * weights).sum())
            # An error that has died away is all rounding, so it is held against the payoff range.
            sizes.append(np.abs(rules.table[name]).sum() + (name == "error"))
            rules.table[name] = 0
        for array in (rules.table, rules.conditions.fixed, rules.conditions.ones):
            digest.update(array.tobytes())
    return Fingerprint(digest.digest(), sums, sizes)
