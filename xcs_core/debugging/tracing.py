"""From the engine's trace of one decision to a `Step`."""

from collections.abc import Callable

from worlds.bits import word_text
from worlds.solving import tiny
from xcs_core.debugging.step import Call, Step, Trace
from xcs_core.debugging.tallied import tallied_outcomes, tallied_step
from xcs_core.engine.agent.state import NONE, Agent, Member
from xcs_core.engine.storing import most_slots
from xcs_core.support.interrupts import uninterrupted


def call(population: int, subgoal: int, steps: int) -> Call:
    return Call(population, None if subgoal == NONE else subgoal, steps)


class Tracer:
    def __init__(self, agent: Agent) -> None:
        self._agent = agent
        self._members: tuple[Member, ...] = ()  # those that the trace has room for
        self._bits: list[int] = []

    def trace(self, decide: Callable[[], object], going_on: bool = False) -> Step:
        """Call something that makes one decision, or is `going_on` with the last, and tell what that did."""
        agent, observer, exploring = self._agent, self._agent.observer, self._agent.clock.exploring
        if self._members is not agent.members:
            self._make_room()
        if not going_on:
            observer.notes_taken = observer.updates_noted = 0
        forced = agent.clock.forced > 0
        try:
            observer.tracing = True
            decide()
        finally:
            observer.tracing = False
        stack = [call(*row) for row in agent.deciders[: agent.decision_depth].tolist()]
        decider = agent.members[stack[-1].population].population
        trace, match_set, action_set = self._copy_trace(), decider.match_set, decider.action_set
        predictions = match_set.predictions
        return Step.of(
            {
                "time": agent.clock.time,
                "population": decider.number,
                "stack": stack,
                "state": agent.decided_in,
                "next_state": agent.state,
                "exploring": exploring,
                "at_random": action_set.at_random,
                "message": word_text(decider.message, decider.bits),
                "predictions": predictions.copy() if match_set.judged else tiny.of_plain(predictions),
                "action": action_set.action,
                "reward": agent.reward,
                "blocked": agent.blocked,
                "trial_ended": agent.depth == 0,
                "tallied": tallied_step(decider, trace.updates) if agent.settings.keeps_tallies else None,
                "_trace": trace,
                "guided": decider.given_action >= 0,
                "forced": forced,
                "frozen": agent.clock.frozen,
            }
        )

    def _make_room(self) -> None:
        """For [M], [A], covering, and each update's rules before, after and as they are subsumed."""
        agent, populations = self._agent, [member.population for member in self._agent.members]
        updates, slots = len(agent.stack) + 1, max(map(most_slots, populations))
        with uninterrupted():
            agent.observer.make_room((2 + 4 * updates) * slots + 2**16, updates)
            self._members, self._bits = agent.members, [population.bits for population in populations]

    def _copy_trace(self) -> Trace:
        trace = Trace(self._bits, self._agent.observer)
        if self._agent.settings.replay:
            updates = trace.updates[["population", "row", "action"]].tolist()
            for number, (member, row, action) in enumerate(updates):
                trace.outcomes[number] = tallied_outcomes(self._agent.members[member].population, row, action)
        return trace
