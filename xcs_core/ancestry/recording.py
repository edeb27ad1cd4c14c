"""Noting every birth and death of a run that is being replayed."""

import numpy as np

from worlds.bits import Patterns, words_for
from xcs_core.ancestry.register import Fate, Register
from xcs_core.engine.agent.state import Agent
from xcs_core.engine.classifiers.state import ClassifierSet
from xcs_core.engine.codes import EventKind, Role
from xcs_core.engine.storing import most_slots, read_rules
from xcs_core.rules import Rules

MEMORY = 32 * 2**20  # bytes for the dead, of all the populations
_NOTES = 2**15  # after so many, the engine returns to have them read
_BIRTHS = (EventKind.COVERED, EventKind.BORN, EventKind.SPECIFIED)


class Recorder:
    """It uses the room of the agent's trace, so that agent must never be traced."""

    def __init__(self, agent: Agent, wanted: int) -> None:
        """The rule with the `wanted` id is never forgotten."""
        self.wanted = wanted
        self._registers: dict[ClassifierSet, Register] = {}
        self._agent = agent
        self.follow(agent)

    def register(self, population: int) -> Register:
        return self._registers[self._agent.members[population].population]

    def follow(self, agent: Agent) -> None:
        """Go on after an edit, which may have moved the populations to another agent."""
        if agent is not self._agent:
            pairs = zip(self._agent.members, agent.members, strict=False)
            self._registers = {new.population: self._registers[old.population] for old, new in pairs}
        self._agent, observer = agent, agent.observer
        if not observer.recording:
            room = 2 * _NOTES + 4 * max(most_slots(member.population) for member in agent.members)
            observer.make_room(room, 0)
            observer.set(recording=_NOTES, moments=np.zeros((room, 4), np.int64))
        self._read(Fate.EDITED, agent.clock.time, agent.clock.trials // 2)

    def after_slice(self, began: int, trial: int) -> None:
        """Python revises a population only just before a slice, and so that is when it dropped any rule."""
        self._read(Fate.DROPPED, began + 1, trial)

    def _read(self, fate: Fate, step: int, trial: int) -> None:
        observer, populations = self._agent.observer, [member.population for member in self._agent.members]
        numbers = observer.notes["population"][: observer.notes_taken]
        self._registers = {each: self._registers.get(each) or Register(each.bits) for each in populations}
        for population, register in self._registers.items():
            rows = np.flatnonzero(numbers == population.number)
            if len(rows):
                self._enter(register, rows)
            living = np.count_nonzero(register.table["fate"] == Fate.ALIVE)
            if fate == Fate.EDITED or living != population.macroclassifiers:
                register.reconcile(read_rules(population), fate, step, trial)
            register.thin(MEMORY // (2 * len(populations) * register.table.itemsize), self.wanted)
        observer.notes_taken = 0

    def _enter(self, register: Register, rows: np.ndarray) -> None:
        observer = self._agent.observer
        kinds, ids = observer.notes["kind"][rows], observer.rules["id"]
        born, words = rows[np.isin(kinds, _BIRTHS)], words_for(register.bits)
        fixed, ones = (each[born, :words].view(np.uint64) for each in (observer.fixed, observer.ones))
        rules = Rules(Patterns(register.bits, fixed, ones), observer.rules.take(born))
        register.add(rules, observer.moments[born, 2:])

        subsumed = rows[kinds == Role.SUBSUMER] - 1
        is_child = ids[subsumed] == 0
        register.count("children_subsumed", ids[subsumed[is_child] + 1])
        register.count("rules_subsumed", ids[subsumed[~is_child] + 1])
        register.count("rebirths", ids[rows[kinds == EventKind.MERGED]])
        for dead, fate in (
            (rows[kinds == EventKind.DELETED], Fate.DELETED),
            (subsumed[~is_child], Fate.SUBSUMED),
        ):
            step, trial = observer.moments[dead, :2].T
            subsumer = ids[dead + 1] if fate == Fate.SUBSUMED else 0
            facts = {"fate": fate, "death_step": step, "death_trial": trial, "subsumer": subsumer}
            register.end(ids[dead], rule=observer.rules.take(dead), **facts)
