"""The engine's memory, from Python: making it, and revising one that is learnt."""

import time
from collections.abc import Callable, Generator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from worlds.bits import Patterns, words_for
from worlds.model import World, binary
from worlds.support import limits
from worlds.support.errors import InputError
from xcs_core.engine.agent.state import Agent
from xcs_core.engine.classifiers.state import ClassifierSet
from xcs_core.engine.codes import BETWEEN_TRIALS, KEY_RANGES
from xcs_core.engine.experience.tallies import END, OUTCOME, Tallies
from xcs_core.engine.jit.structs import constant
from xcs_core.engine.memory.state import RECORDED_STEP, Memory
from xcs_core.engine.operators.genetics import is_condensing
from xcs_core.engine.settings import EngineSettings
from xcs_core.engine.storing import occupied_slots, read_rules, write_rules
from xcs_core.memory.automaton import Automaton
from xcs_core.memory.register import written_contents
from xcs_core.parameters import Parameters, memory_bits
from xcs_core.runtime.sizing import LARGEST_POPULATION
from xcs_core.runtime.tallied.experience import Experience

RECORD_LENGTH = 2**16  # steps
FIRST_REVIEW = 2_000  # steps
_LONGEST_GAP = 2**21
_FEWEST_MESSAGES = 1_024  # that there is room to number


class MemoryRevision(NamedTuple):
    """What a review has decided."""

    transitions: NDArray[np.int64]
    automaton: Automaton | None = None  # a new one
    # Its content at each recorded step. None if the record is void, as other bits are now taken for noise.
    contents: NDArray[np.int64] | None = None


def require_memory_fits(world: World, agent: str, parameters: Parameters) -> None:
    if parameters.memory == "off" and not parameters.persistence:
        return
    asked = "persistence" if parameters.persistence else f"memory={parameters.memory}"
    if agent != "flat":
        raise InputError(f"{asked} is for the flat agent, not the {agent} one.")
    if parameters.persistence and parameters.memory != "off":
        raise InputError("Use persistence or memory, not both. A memory tells consecutive states apart too.")
    limits.require_within(world.bits + memory_bits(parameters), limits.MESSAGE_BITS, "bits, with memory's")
    if any("?" in state.message for state in world.states):
        if parameters.memory != "learnt":
            raise InputError(
                f"{asked} waits for a change of message, which random bits fake. Use memory=learnt."
            )
        if not (parameters.ignore_noise and EngineSettings.of(parameters).keeps_tallies):
            raise InputError(
                f"{asked} needs to find this world's random bits first. Use the adaptive preset."
            )


def new_memory(population: ClassifierSet, parameters: Parameters, longest_hold: int) -> Memory:
    if not (bits := memory_bits(parameters)):
        return Memory.partial(longest_hold=longest_hold)
    texts = [binary(content, bits).zfill(population.bits) for content in range(2**bits)]
    memory = Memory.partial(bits=bits, seen=np.zeros(words_for(population.bits), np.int64))
    memory.set(content_bits=constant(Patterns.parse(texts, population.bits, "?").ones.view(np.int64)))
    if parameters.memory == "register":
        memory.set(written=constant(written_contents(bits)))
    else:
        rows = max(population.size_limit // population.actions, _FEWEST_MESSAGES)
        memory.set(messages=Tallies.of(population.bits, 1, rows, 0), review_at=FIRST_REVIEW)
        memory.set(record=np.zeros(RECORD_LENGTH, RECORDED_STEP), transitions=np.zeros((0, 6), np.int64))
    return memory


def automaton_of(memory: Memory) -> Automaton:
    return Automaton(memory.keys.copy(), memory.contents.copy())


def symbol_messages(memory: Memory) -> list[str]:
    """For each symbol: the world's part of its message, with `?` at each bit of noise."""
    texts = Experience.of(memory.messages).messages.texts("?")
    return ["", *(text[: -memory.bits] for text in texts)]


def recorded_steps(memory: Memory) -> NDArray[np.void]:
    """The oldest first."""
    places = np.arange(max(memory.recorded - len(memory.record), 0), memory.recorded)
    return memory.record.take(places, mode="wrap")


def _whole_trials(memory: Memory, actions: int) -> NDArray[np.void]:
    """A trial that is longer than the record is taken to begin where the record does."""
    steps = recorded_steps(memory)
    begins = np.flatnonzero(steps["symbol"][: len(steps) // 2] == BETWEEN_TRIALS)
    if len(begins):
        return steps[begins[0] :]
    steps[0] = BETWEEN_TRIALS, actions, 0.0
    return steps


def _noise(population: ClassifierSet) -> NDArray[np.int64]:
    keeps_tallies = population.settings.keeps_tallies
    return population.model.tallies.noise if keeps_tallies else np.zeros_like(population.message)


def is_review_due(agent: Agent) -> bool:
    """Condensation adds no rules, so it adds no contexts either."""
    memory = agent.memory
    if not len(memory.record) or agent.depth or is_condensing(agent.members[0].population):
        return False
    return (
        memory.recorded >= memory.review_at
        or (_noise(agent.members[0].population) != memory.messages.noise).any()
    )


class Reviewer:
    """A review can take seconds, so it may be left and taken up again. It changes nothing in the agent."""

    def __init__(self) -> None:
        self.seconds = 0.0  # of CPU time, spent on the latest review
        self._paused: dict[int, Generator[None, None, MemoryRevision]] = {}  # by the steps recorded

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return Reviewer, ()  # a copy begins the review again, and comes to the same result

    def review(self, agent: Agent, seed: int, must_pause: Callable[[], bool]) -> MemoryRevision | None:
        """None if it has paused."""
        # It is taken out meanwhile, because an interrupt would leave it unable to go on.
        work, self._paused = self._paused.get(agent.memory.recorded), {}
        if work is None:
            work, self.seconds = _reviewing(agent, seed), 0.0
        began = time.thread_time()
        try:
            next(work)
            while not must_pause():
                next(work)
        except StopIteration as finished:
            revision: MemoryRevision = finished.value
            return revision
        finally:
            self.seconds += time.thread_time() - began
        self._paused = {agent.memory.recorded: work}
        return None


def _reviewing(agent: Agent, seed: int) -> Generator[None, None, MemoryRevision]:
    from xcs_core.memory.revision import reviewed  # it is compiled only for runs that learn a memory

    memory, population = agent.memory, agent.members[0].population
    if (_noise(population) != memory.messages.noise).any():
        return MemoryRevision(memory.transitions[:0], Automaton.of({}))
    if memory.messages.overflowed:
        return MemoryRevision(memory.transitions)
    transitions, found = yield from reviewed(
        automaton_of(memory),
        memory.transitions,
        _whole_trials(memory, population.actions),
        population.actions,
        most=2**memory.bits,
        settled=memory.unchanged > 0,
        seed=[seed, memory.recorded],
    )
    return (
        MemoryRevision(transitions, found.automaton, found.contents) if found else MemoryRevision(transitions)
    )


def revise(agent: Agent, revision: MemoryRevision, parameters: Parameters) -> None:
    memory, population, automaton = agent.memory, agent.members[0].population, revision.automaton
    memory.unchanged = memory.unchanged + (2 * memory.recorded >= RECORD_LENGTH) if automaton is None else 0
    memory.review_at = memory.recorded + min(memory.recorded * (3 if memory.unchanged else 1), _LONGEST_GAP)
    memory.set(transitions=revision.transitions)
    if automaton is None:
        return
    earlier = automaton_of(memory)
    _resize_and_forget(population, memory, earlier, automaton, parameters)
    memory.set(keys=automaton.keys, contents=automaton.contents, content=0)
    if revision.contents is None:
        memory.messages.noise[:] = _noise(population)
        memory.messages.make_room(len(memory.messages.messages), 0)
        memory.set(recorded=0, review_at=FIRST_REVIEW, symbol=BETWEEN_TRIALS)
    elif population.settings.keeps_tallies:
        _tally_again(population, memory, revision.contents)


def _resize_and_forget(
    population: ClassifierSet, memory: Memory, earlier: Automaton, later: Automaton, parameters: Parameters
) -> None:
    """Make room for the new contexts, and delete the rules that were about the old ones."""
    rules, kept = read_rules(population), np.ones(population.macroclassifiers, np.bool_)
    fixed, ones = rules.conditions.fixed.view(np.int64), rules.conditions.ones.view(np.int64)
    places = memory.content_bits[-1]
    for symbol in earlier.misleading | later.misleading:
        kept &= (fixed & ~places & (ones ^ memory.messages.messages[symbol - 1])).any(axis=1)
    kept |= ~(fixed & places).any(axis=1)
    kept |= np.isin(rules.column("id"), population.pinned)
    niches = (memory.messages.size + later.extra_contexts) * population.actions
    size = parameters.population_size or max(
        min(parameters.niche_size * niches, LARGEST_POPULATION), population.size_limit
    )
    write_rules(population, rules.take(kept), occupied_slots(population)[kept], size)
    population.fitness_sum = rules.column("fitness")[kept].sum()


def _tally_again(population: ClassifierSet, memory: Memory, contents: NDArray[np.int64]) -> None:
    """The old tallies are of contexts that are gone, so the record is tallied as the new memory sees it."""
    steps, actions = _whole_trials(memory, population.actions), population.actions
    symbols, taken = (
        np.append(steps["symbol"], BETWEEN_TRIALS).astype(np.int64),
        steps["action"].astype(np.int64),
    )
    contexts = symbols * KEY_RANGES[1] + contents
    # Rows go in the order of meeting, which exploration counts on. The first is no message: it is the end.
    names, first, places = np.unique(contexts, return_index=True, return_inverse=True)
    order = np.argsort(first)
    rows, names = np.argsort(order)[places] - 1, names[order][1:]
    chosen = np.flatnonzero(taken < actions)
    keys = (rows[chosen] * actions + taken[chosen]) * (len(names) + 1) + rows[chosen + 1] + 1
    _, examples, kinds, counts = np.unique(keys, return_index=True, return_inverse=True, return_counts=True)
    at, outcomes = chosen[examples], np.zeros(len(counts), OUTCOME)
    outcomes["row"], outcomes["action"], outcomes["count"] = rows[at], taken[at], counts
    outcomes["following"] = np.where(rows[at + 1] < 0, END, rows[at + 1])
    # As a mean of differences, so that a reward that never varies stays exactly as it is.
    rewards, usual = steps["reward"][chosen], steps["reward"][at]
    outcomes["reward"] = usual + np.bincount(kinds, rewards - usual[kinds]) / counts
    symbol, content = np.divmod(names, KEY_RANGES[1])
    messages = memory.messages.messages[symbol - 1] | memory.content_bits[content]
    room = population.size_limit
    population.model.refill(
        messages, outcomes, max(room // (2 * actions), len(names)), max(room, len(outcomes))
    )
    population.match_set.judged = population.settings.replay > 0
