"""The part of `Run` that lets a user change it by hand, and ask where its rules came from."""

import warnings
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from numbers import Integral
from typing import Any, TypeAlias

from worlds.support.errors import InputError, InputWarning
from xcs_core.analysis.query import select
from xcs_core.ancestry.family import Family
from xcs_core.ancestry.tracing import FamilyTracer
from xcs_core.editing import edits as kinds
from xcs_core.editing.applying import apply_edit, next_decider
from xcs_core.parameters import BASELINES
from xcs_core.rules import Classifier
from xcs_core.run_parts.measured import MeasuredRun
from xcs_core.runtime.bans import BannedPattern, bans_of
from xcs_core.support.arguments import of_type, whole_number
from xcs_core.support.interrupts import uninterrupted

Selection: TypeAlias = int | Iterable[int] | str  # an id, some ids, or a filter as in `xcsw inspect`


class EditableRun(MeasuredRun):
    past: kinds.Past
    after_slice: Callable[[int, int], None] | None = None  # given the step and trial at which it began

    @property
    def edits(self) -> tuple[kinds.MadeEdit, ...]:
        """Every edit that the run has had, in order."""
        return self.past.edits

    @property
    def frozen(self) -> bool:
        return self.engine.clock.frozen

    def pinned(self, population: int = 0) -> list[int]:
        """The ids of the pinned rules."""
        ids: list[int] = self.engine.members[self._population_id(population)].population.pinned.tolist()
        return ids

    def bans(self, population: int = 0) -> list[BannedPattern]:
        return bans_of(self.engine.members[self._population_id(population)].population)

    @property
    def next_decider(self) -> int:
        """The population whose actions `force_action` chooses among."""
        return next_decider(self.engine)

    def edit(self, edit: kinds.AnyIntervention) -> None:
        """Make an edit in place, and record it. One that is refused changes nothing."""
        edit = kinds.checked_edit(of_type("An edit", edit, kinds.Intervention))  # type: ignore[assignment]
        if isinstance(edit, kinds.AddRule) and self.agent in BASELINES:
            raise InputError(f"The {self.agent} agent is a baseline, and cannot be given rules.")
        with uninterrupted():
            text = apply_edit(self.engine, self.hierarchy, edit)
            self.past = self.past.with_edit(kinds.MadeEdit(self.time, self.trials, text, edit))

    def _ids(self, chosen: Selection, population: int) -> tuple[int, ...]:
        if isinstance(chosen, str):
            analysis = self.inspect(population)
            return tuple(analysis.view.rules.column("id")[select(analysis, chosen)].tolist())
        if isinstance(chosen, Classifier):
            return (chosen.id,)
        ids = chosen if isinstance(chosen, Iterable) else [chosen]
        return tuple(
            id.id if isinstance(id, Classifier) else whole_number("A rule's id", id, high=2**62) for id in ids
        )

    def delete_rule(self, id: Selection, population: int = 0) -> None:
        """Remove every copy. The GA may breed the rule again."""
        self.edit(kinds.DeleteRules(self._ids(id, population), self._population_id(population)))

    def pin_rule(self, id: Selection, population: int = 0, *, pinned: bool = True) -> None:
        """It learns, but is never subsumed, and deletion never takes its last copy."""
        self.edit(kinds.PinRules(self._ids(id, population), self._population_id(population), pinned))

    def add_rule(
        self,
        condition: str,
        action: int,
        prediction: float | None = None,
        *,
        population: int = 0,
        **values: float,
    ) -> Classifier:
        """Estimates that are not given are as in covering. If the population is full, deletion makes room."""
        values = values if prediction is None else {"prediction": prediction, **values}
        self.edit(kinds.AddRule(condition, action, values, self._population_id(population)))
        return self._newest(population)

    def edit_rule(self, id: Selection, population: int = 0, **values: Any) -> None:
        """Set estimates. With another condition or action, one rule gives way to a new one."""
        ids, number = self._ids(id, population), self._population_id(population)
        form = {name: values.pop(name) for name in ("condition", "action") if name in values}
        old = [rule for rule in self.rules(number) if rule.id in ids] if form else []
        if form and len(ids) > 1:
            raise InputError("A condition or an action can be changed in only one rule at a time.")
        if old and (new := old[0]._replace(**form)) != old[0]:
            self.edit(kinds.AddRule(new.condition, new.action, values, number, replaces=new.id))
        else:
            self.edit(kinds.ChangeRules(ids, values, number))

    def _newest(self, population: int) -> Classifier:
        rules = self.rules(population)
        return rules[int(rules.column("id").argmax())]

    def ban(
        self, pattern: str, action: int | None = None, population: int = 0, *, banned: bool = True
    ) -> None:
        """No operator may make a rule that fits the pattern. Those that are already there stay."""
        self.edit(kinds.Ban(pattern, action, self._population_id(population), banned))

    def force_action(self, action: int) -> None:
        """The next decision takes this action, and learns from it as usual."""
        self.edit(kinds.ForceAction(action))

    def place_agent(self, state: str | int) -> None:
        """Begin the present trial again from a state, given by its name or its index."""
        if isinstance(state, Integral):
            states = self.hierarchy.world.states
            state = states[whole_number("The state", state, high=len(states) - 1)].id
        self.edit(kinds.PlaceAgent(str(state)))

    def freeze(self, frozen: bool = True) -> None:
        """While frozen, no rule changes, and every trial is greedy."""
        self.edit(kinds.Freeze(frozen))

    @cached_property
    def _family_tracer(self) -> FamilyTracer[Any]:
        return FamilyTracer()

    def tracing_family(self, id: int = 0, population: int = 0) -> Iterator[float | Family]:
        """`family` in slices: the share that is done, and at last the family. The run must keep still."""
        number, id = self._population_id(population), whole_number("A rule's id", id, high=2**62)
        if id > self.engine.members[number].population.last_id:
            raise InputError(f"No rule has had the id {id} yet.")
        return self._family_tracer.trace(self, number, id)

    def family(self, id: int = 0, population: int = 0) -> Family:
        """The tree of the living rules, and of the rule with this id even if it is long dead."""
        family = next(each for each in self.tracing_family(id, population) if isinstance(each, Family))
        if family.since:
            message = f"Replay gives another run, so only rules alive since step {family.since:,} are known."
            warnings.warn(message, InputWarning, stacklevel=3)
        return family

    def ancestors(self, id: int, population: int = 0) -> list[Classifier]:
        """Nearest first. A dead one is as it died, with numerosity 0."""
        return self.family(id, population).ancestors(id)
