"""Making a population's arrays, putting rules in, and copying them out."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from worlds.bits import Patterns, unpack, words_for
from xcs_core.engine.agent.state import Agent
from xcs_core.engine.classifiers.matching import swap_in_index
from xcs_core.engine.classifiers.membership import NO_SLOT, index_rule
from xcs_core.engine.classifiers.prediction import MatchSet
from xcs_core.engine.classifiers.roulette import DeletionRoulette
from xcs_core.engine.classifiers.scale import Scale
from xcs_core.engine.classifiers.state import (
    CONDITION_WORD,
    TARGET_RECORD,
    ActionSet,
    ClassifierSet,
    EpisodeTotals,
    Workspace,
)
from xcs_core.engine.cloning import S, clones, stacked
from xcs_core.engine.experience.model import TalliedModel
from xcs_core.engine.jit.bitwise import LISTED_BEYOND
from xcs_core.engine.jit.functions import entry_point
from xcs_core.engine.jit.lanes import LANES, SPAN
from xcs_core.engine.jit.structs import Floats, Struct, constant, empty, line_aligned
from xcs_core.engine.operators.deletion import trim
from xcs_core.engine.operators.update import LEAST_FITNESS
from xcs_core.engine.settings import EngineSettings
from xcs_core.rules import COLUMNS, Rules
from xcs_core.support.interrupts import uninterrupted

_NEWBORN = 4  # a GA's two children and two specified rules come before the deletions that make room
_GROWTH = 3
_NEVER_CROWDED = 2**62
# These hold nothing once a population has decided or learnt, so those of one agent can share them.
_SCRATCH: dict[type[Struct], set[str]] = {
    ClassifierSet: {"row_starts", "matched", "listed"},
    MatchSet: {"slots", "actions", "sums", "weights", "first", "following", "standing"},
    ActionSet: {"fitness", "weights", "subsumers"},
    DeletionRoulette: {"by_4096"},
}
_NO_MODEL = TalliedModel.partial()  # never changed, so all populations without tallies share it
_NO_WORKSPACE = Workspace.partial()


def new_population(
    agent: Agent,
    number: int,
    bits: int,
    actions: int,
    size_limit: int,
    payoff_range: float,
    one_of_many: bool = False,
) -> ClassifierSet:
    """One of many has room only for a few more rules than it holds, so its caller must `grow_crowded`."""
    settings, scale = agent.settings, Scale(payoff_range=payoff_range)
    # With tallies or a user's own operators, one step can add any number of rules.
    grows = one_of_many and not (settings.keeps_tallies or len(settings.own.addresses))
    unmutated = _unmutated(settings.mutation_rate, bits)
    population = ClassifierSet(
        settings=settings,
        rng=agent.rng,
        clock=agent.clock,
        observer=agent.observer,
        number=number,
        bits=bits,
        actions=actions,
        grows=grows,
        scale=scale,
        model=_new_model(settings, bits, actions, size_limit),
        totals=EpisodeTotals(),
        pinned=empty(np.int64),
        bans=empty(np.int64, 2),
        discount=settings.discount,
        given_action=-1,
        message=np.zeros(words_for(bits), np.int64),
        row_starts=np.zeros(-(-bits // 4), np.int64),
        # All runs share that table, but under a rate that follows the error each GA writes it anew.
        unmutated=unmutated.copy() if settings.peak_mutation_rate > 0 else unmutated,
        **_empty_arrays(settings, scale, bits, actions, size_limit, _room_for(0, actions, size_limit), grows),
    )
    population.match_set.judged = settings.replay > 0
    return population


def populations_like(model: ClassifierSet, count: int) -> list[ClassifierSet]:
    """More of the same agent and sizes as an empty one that grows. They are quicker to make, and smaller."""

    def like(part: S, **given: Any) -> list[S]:
        return clones(part, count, _SCRATCH.get(type(part), ()), **given)

    scales, rules = like(model.scale), stacked(model.rules, count)
    return like(
        model,
        scale=scales,
        rules=rules,
        totals=like(model.totals),
        match_set=like(model.match_set, scale=scales, rules=constant(rules)),
        action_set=like(model.action_set),
        roulette=like(model.roulette),
    )


@lru_cache
def _unmutated(rate: float, bits: int) -> Floats:
    return constant(np.cumprod([1.0, *[1 - rate] * (bits + 1), *[0.0] * LANES]))


def _most_rules(actions: int, size_limit: int) -> int:
    return size_limit + max(actions, _NEWBORN)


def _most_in_a_step(actions: int) -> int:
    """New rules: one to cover each action, one for a weak [M], and those of two updates."""
    return actions + 1 + 2 * _NEWBORN


def _room_for(rules: int, actions: int, size_limit: int) -> int:
    """Slots for so many rules, and for the next steps'."""
    return min(rules + 2 * _most_in_a_step(actions), _most_rules(actions, size_limit))


def most_slots(population: ClassifierSet) -> int:
    """That it may come to have."""
    return max(population.draft, population.size_limit + spare_slots(population.actions))


def spare_slots(actions: int) -> int:
    """The most slots that a population has beyond its size limit."""
    return max(actions, _NEWBORN) + 64


def _new_model(settings: EngineSettings, bits: int, actions: int, size_limit: int) -> TalliedModel:
    if not settings.keeps_tallies:
        return _NO_MODEL
    # Each tallied message and action may need a rule of its own, and the GA needs as much room again.
    return TalliedModel.of(bits, actions, size_limit // (2 * actions), size_limit, settings.replay)


def _empty_arrays(
    settings: EngineSettings,
    scale: Scale,
    bits: int,
    actions: int,
    size_limit: int,
    least_slots: int,
    grows: bool,
) -> dict[str, Any]:
    most_rules = _most_rules(actions, size_limit)
    blocks = max(0 if grows else most_rules, least_slots) // 64 + 1
    slots, words = 32 if grows and least_slots < 32 else 64 * blocks, words_for(bits)
    rules = line_aligned(slots + 1, COLUMNS)
    # A row of the index begins on a cache line, unless that would multiply a small population's memory.
    row_length = blocks if grows and blocks < LANES else LANES * -(-blocks // LANES)
    rows, padded = 16 * -(-bits // 4) + SPAN // row_length + 1, SPAN * -(-blocks // SPAN)
    accepts = line_aligned(rows * row_length, np.dtype(np.int64)).reshape(rows, row_length)
    accepts[:] = -1  # an unused slot's condition is all #
    return {
        "size_limit": size_limit,
        "rules": rules,
        "conditions": np.zeros((slots + 1, words), CONDITION_WORD),
        "draft": slots,
        "crowded_above": _NEVER_CROWDED if slots > most_rules else slots - _most_in_a_step(actions),
        "targets": np.zeros(slots + 2, TARGET_RECORD) if settings.average_chance else empty(TARGET_RECORD),
        "match_set": MatchSet.of(settings, scale, constant(rules), slots + LISTED_BEYOND, actions),
        "action_set": ActionSet.of(slots, words),
        "occupied": line_aligned(padded, np.dtype(np.int64)),
        "accepts": accepts,
        "matched": line_aligned(padded, np.dtype(np.int64)),
        "listed": np.zeros(max(blocks, rows) + LISTED_BEYOND, np.uint32),
        "chains": np.full(1 << slots.bit_length(), NO_SLOT, np.int32),
        "chains_in_use": 64,
        "next_in_chain": np.zeros(slots, np.int32),
        "roulette": DeletionRoulette.of(blocks),
        "workspace": Workspace.of(blocks, bits) if len(settings.own.addresses) else _NO_WORKSPACE,
        "blocks": 0,
        "macroclassifiers": 0,
        "microclassifiers": 0,
    }


def make_room(population: ClassifierSet, size_limit: int, least_slots: int) -> None:
    """Empty the population, and size its arrays anew."""
    p, judged = population, population.match_set.judged
    p.set(**_empty_arrays(p.settings, p.scale, p.bits, p.actions, size_limit, least_slots, p.grows))
    p.match_set.judged = judged


def grow_crowded(agent: Agent) -> None:
    """Those that will soon be crowded grow too, since the search takes long among thousands."""
    with uninterrupted():  # a population is empty for a moment
        for member in agent.members:
            if 8 * member.population.macroclassifiers > 7 * member.population.crowded_above:
                _grow(member.population)
            if 2 * member.log.trials > len(member.log.recent):
                member.log.make_room()
        agent.clock.crowded = False


def _grow(population: ClassifierSet) -> None:
    """Copy each array into the front of a larger one."""
    p, old_draft = population, population.draft
    before = [part.mutable_arrays() for part in (p, p.match_set, p.action_set, p.roulette)]
    before[0] = {name: array.copy() for name, array in before[0].items()}  # for the numbers, which are reset
    wanted, most = _GROWTH * old_draft - 1, _most_rules(p.actions, p.size_limit)
    make_room(p, p.size_limit, wanted if 2 * wanted < most else most)
    sizes = {"draft": p.draft, "crowded_above": p.crowded_above}
    for part, arrays in zip((p, p.match_set, p.action_set, p.roulette), before, strict=True):
        for name, new in part.mutable_arrays().items():
            front = tuple(map(slice, map(min, new.shape, arrays[name].shape)))
            new[front] = arrays[name][front]
    p.set(**sizes)
    for by_slot in (p.rules, p.conditions, p.targets):
        by_slot[old_draft : old_draft + 1] = 0


def write_rules(
    population: ClassifierSet,
    rules: Rules,
    slots: NDArray[np.int64],
    size_limit: int,
    targets: NDArray[np.void] | None = None,
) -> None:
    """Replace all the rules, which must have been checked. Any beyond the size limit are deleted as usual."""
    if len(population.pinned):
        population.set(pinned=np.intersect1d(population.pinned, rules.column("id")))
        size_limit = max(size_limit, len(population.pinned) + population.actions)  # covering needs room
    room = _room_for(len(rules), population.actions, size_limit)
    make_room(population, size_limit, max(int(slots.max(initial=0)) + 1, room))
    population.rules[slots] = rules.table
    population.rules["fitness"][slots] = np.maximum(rules.column("fitness"), LEAST_FITNESS)
    population.conditions["fixed"][slots] = rules.conditions.fixed.view(np.int64)
    population.conditions["ones"][slots] = rules.conditions.ones.view(np.int64)
    if targets is not None and population.settings.average_chance:
        population.targets[slots] = targets
        population.match_set.averaging[slots] = targets["patience"] > 0
        population.match_set.has_averaged = bool(population.match_set.averaging.any())
    index_rules(population)


@entry_point
def index_rules(population: ClassifierSet) -> None:
    """The arrays are new, so the draft is all #, which is how every slot is indexed."""
    for slot in range(population.draft):
        if population.rules[slot].numerosity > 0:
            swap_in_index(population, slot)
            index_rule(population, slot)
    trim(population)


def occupied_slots(population: ClassifierSet) -> NDArray[np.intp]:
    return np.flatnonzero(unpack(population.occupied.view(np.uint64)[None], 64 * population.blocks))


def read_rules(population: ClassifierSet) -> Rules:
    return rules_in(population, occupied_slots(population))


@contextmanager
def rules_in_place(population: ClassifierSet) -> Iterator[Rules]:
    """The engine's own rows. The last rules fill any empty slots meanwhile, so the engine must not run."""
    count = population.macroclassifiers
    tables: tuple[NDArray[Any], ...] = population.rules, population.conditions
    gaps = np.flatnonzero(population.rules["numerosity"][:count] == 0)
    last = occupied_slots(population)[count - len(gaps) :].copy()
    before = [table[gaps] for table in tables]
    try:
        for table in tables:
            table[gaps] = table[last]
        yield Rules(_patterns(population.bits, population.conditions[:count]), population.rules[:count])
    finally:
        with uninterrupted():
            for table, rows in zip(tables, before, strict=True):
                table[gaps] = rows


def rules_in(population: ClassifierSet, slots: NDArray[np.intp]) -> Rules:
    conditions = _patterns(population.bits, population.conditions.take(slots, axis=0))
    return Rules(conditions, population.rules.take(slots))


def _patterns(bits: int, conditions: NDArray[np.void]) -> Patterns:
    return Patterns(bits, conditions["fixed"].astype(np.uint64), conditions["ones"].astype(np.uint64))
