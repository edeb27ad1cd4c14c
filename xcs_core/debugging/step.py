"""What one decision did. The engine's trace is decoded only when it is read."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from worlds.bits import Patterns, words_for
from worlds.solving import tiny
from xcs_core.discovery.records import Revision
from xcs_core.engine.classifiers.observer import NOTE, UPDATE, Observer
from xcs_core.engine.codes import EventKind as EventKind, Role
from xcs_core.rules import COLUMNS, Classifier, Rules
from xcs_core.support.notebook import html_table


class Call(NamedTuple):
    """One level of the call stack."""

    population: int
    subgoal: int | None  # a state's index in the world
    steps: int  # decisions so far in this invocation


class Event(NamedTuple):
    kind: EventKind
    population: int
    rule: Classifier
    other: Classifier | None  # the subsumer


class TalliedOutcome(NamedTuple):
    """One thing that has followed a message and action."""

    following: str | None  # a message, or None at an end
    times: int
    reward: float  # the mean
    value: float  # the population's best prediction for the message that follows


class Replayed(NamedTuple):
    """A message whose rules were held against its targets, and its value before and after."""

    message: str
    before: float
    after: float


class TalliedStep(NamedTuple):
    """Messages have `?` at each bit of noise."""

    replayed: list[Replayed]  # before the decision
    waiting: int  # messages still to be replayed
    tries: list[int]  # of each action in this message, before this one; empty if the tallies are full
    directed: bool  # directed exploration chose the action
    goal: str | None  # the message that it was heading for, or None if it took the least tried action here
    goal_tries: int  # of the least tried action there


class Update(NamedTuple):
    """An action set moved toward target = reward + discount × next_best, or toward the reward at an end."""

    population: int
    reward: float
    discount: float
    next_best: float | None
    target: float
    system_prediction: float  # what the set had predicted
    before: Rules
    after: Rules
    mean: float | None = None  # under chance, the mean of such targets, which the set moved toward instead
    outcomes: tuple[TalliedOutcome, ...] = ()  # with tallies, the target is the mean over these


class Trace:
    """The engine's raw record of a step. Each rule in it has a note of why it is there.

    Bytes are far quicker to copy than arrays of records, and most steps are never read.
    """

    def __init__(self, bits: list[int], observer: Observer) -> None:
        self.bits = bits  # of each population's conditions
        self.outcomes: dict[int, tuple[TalliedOutcome, ...]] = {}  # by the number of the update
        count = observer.notes_taken
        self._notes, self._rules = observer.notes[:count].tobytes(), observer.rules[:count].tobytes()
        self._fixed, self._ones = observer.fixed[:count].copy(), observer.ones[:count].copy()
        self._updates = observer.updates[: observer.updates_noted].tobytes()

    @property
    def notes(self) -> NDArray[np.void]:
        return np.frombuffer(self._notes, NOTE)

    @property
    def updates(self) -> NDArray[np.void]:
        return np.frombuffer(self._updates, UPDATE)

    def take(self, rows: NDArray[np.intp], population: int) -> Rules:
        bits = self.bits[population]
        fixed, ones = (words[rows, : words_for(bits)].view(np.uint64) for words in (self._fixed, self._ones))
        return Rules(Patterns(bits, fixed, ones), np.frombuffer(self._rules, COLUMNS)[rows])

    def having(self, role: Role, population: int) -> Rules:
        return self.take(np.flatnonzero(self.notes["kind"] == role), population)


@dataclass(frozen=True, eq=False)
class Step:
    """One decision by one population, and all that followed from it."""

    time: int  # the run's clock after this step
    population: int
    stack: list[Call]  # as it stood at the decision, the decider last
    state: int
    next_state: int
    exploring: bool
    at_random: bool  # whether the action was drawn, not chosen as the best
    message: str
    predictions: NDArray[np.float64]  # nan where no rule proposes the action
    action: int
    reward: float  # from the world
    trial_ended: bool
    tallied: TalliedStep | None  # None unless the population keeps tallies
    _trace: Trace
    blocked: bool = False  # the move would have left the segment, so it stayed in place, unpaid
    guided: bool = False  # the action was set by a built hierarchy's rules, and not by the population
    forced: bool = False  # by an edit
    frozen: bool = False  # learning was
    revision: Revision | None = None  # of discovered segments, made just before the decision

    @classmethod
    def of(cls, fields: dict[str, Any]) -> "Step":
        """Three times as quick as the constructor of a frozen class, which sets one field at a time."""
        vars(step := object.__new__(cls)).update(fields)
        return step

    def __str__(self) -> str:
        how = "explore" if self.exploring else "exploit"
        return f"step {self.time} ({how}): {self.message} → action {self.action}, reward {self.reward:g}"

    def __repr__(self) -> str:
        return f"<{self}>"

    def _repr_html_(self) -> str:
        predictions = {"action": np.arange(len(self.predictions)), "prediction": self.predictions}
        tables = [html_table(str(self), predictions), self.action_set.html("The action set")]
        tables += [update.after.html(f"Updated toward {update.target:g}") for update in self.updates]
        if self.events:
            kinds, rules = zip(
                *((event.kind.name.lower(), str(event.rule)) for event in self.events), strict=True
            )
            tables.append(html_table("Events", {"event": kinds, "rule": rules}))
        return "".join(tables)

    @property
    def subgoal(self) -> int | None:
        return self.stack[-1].subgoal

    @cached_property
    def match_set(self) -> Rules:
        return self._trace.having(Role.MATCHED, self.population)

    @cached_property
    def action_set(self) -> Rules:
        return self._trace.having(Role.ACTING, self.population)

    @cached_property
    def updates(self) -> list[Update]:
        """The previous [A]'s, then those of the sets whose episodes ended here."""
        updates: list[Update] = []
        for population, first, size, reward, discount, best, *payoffs in self._trace.updates.tolist():
            target, predicted, mean, _, _ = payoffs
            if len(updates) not in self._trace.outcomes:  # so it was worked out in plain arithmetic
                target, predicted, mean, best = tiny.of_plain([target, predicted, mean, best]).tolist()
            rows = np.arange(first, first + size)
            before, after = (self._trace.take(rows + shift, population) for shift in (0, size))
            next_best = None if np.isnan(best) else best
            update = Update(population, reward, discount, next_best, target, predicted, before, after)
            update = update._replace(outcomes=self._trace.outcomes.get(len(updates), ()))
            updates.append(update if np.isnan(mean) else update._replace(mean=mean))
        return updates

    @cached_property
    def events(self) -> list[Event]:
        events = []
        for row in np.flatnonzero(self._trace.notes["kind"] < Role.SUBSUMER):
            kind, population = self._trace.notes[row].tolist()
            rules = self._trace.take(np.arange(row, row + 1 + (kind == EventKind.SUBSUMED)), population)
            events.append(Event(EventKind(kind), population, rules[0], rules[1] if len(rules) > 1 else None))
        return events
