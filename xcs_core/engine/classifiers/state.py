"""All that a population holds. Copying these arrays is a checkpoint."""

from typing import Annotated, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from xcs_core.engine.classifiers.observer import Observer
from xcs_core.engine.classifiers.prediction import CACHED_SLOTS, MatchSet, RuleTable
from xcs_core.engine.classifiers.roulette import DeletionRoulette
from xcs_core.engine.classifiers.scale import Scale
from xcs_core.engine.experience.model import TalliedModel
from xcs_core.engine.jit.bitwise import LISTED_BEYOND
from xcs_core.engine.jit.functions import inlined
from xcs_core.engine.jit.structs import (
    Fixed,
    Floats,
    FloatTable,
    Ints,
    IntTable,
    Layout,
    Slots,
    Struct,
    line_aligned,
)
from xcs_core.engine.rng import Rng
from xcs_core.engine.settings import EngineSettings

# What a rule remembers of its targets under `average_chance`. Messages and outcomes are hashes.
TARGET_RECORD = np.dtype(
    [
        ("message", np.int64),  # of its last update
        ("outcome", np.int64),  # the message that followed
        ("reward", np.float64),
        ("ahead", np.float64),  # the rest of the target: the discounted worth of the outcome
        ("repeats", np.int64),  # updates in a row with all of that message, outcome and reward
        ("changes", np.int64),  # of outcome in a row that changed the target too
        ("returns", np.int64),  # a score of those that brought it back to the earlier target
        ("earlier_target", np.float64),  # the target before the last change of outcome
        # The rest are an averaging rule's.
        ("patience", np.int64),  # updates that it will go on averaging for, with no more sign of chance
        ("window", np.float64),  # its rate is one over this
        ("spread", np.float64),  # the standard deviation of its targets
        ("peak_outcome", np.int64),  # the outcome of the largest worth
        ("peak_ahead", np.float64),  # that worth, when the window last shrank
    ]
)
CONDITION_WORD = np.dtype([("fixed", np.int64), ("ones", np.int64)])  # as in `Patterns`
TargetRecord: TypeAlias = Any
_Links: TypeAlias = Annotated[NDArray[np.int32], Layout(np.int32)]  # slots, or −1


class Clock(Struct):
    time: int  # decisions, at every level
    trials: int  # finished, explore and exploit alike
    exploring: bool
    review_due: bool  # a population's sample of steps is full, and Python looks at it after this trial
    crowded: bool  # a population needs more slots, or a longer log, before the next step
    overflowed: bool  # a new rule found no slot, which is a fault of the engine
    frozen: Fixed[bool]  # nothing is learnt, and every trial is greedy
    forced: int  # one more than the action that the next decision must take, or 0


@inlined
def explores(clock: Clock) -> bool:
    return clock.exploring & (not clock.frozen)


@inlined
def next_trial(clock: Clock) -> None:
    clock.trials += 1
    clock.exploring = not clock.exploring


class EpisodeTotals(Struct):
    """The measures of a trial, or of one population's episode, so far."""

    steps: int
    reward: float
    updates: int
    error_sum: float  # of each action set's relative error
    min_error: float
    max_error: float


@inlined
def clear(totals: EpisodeTotals) -> None:
    totals.steps = totals.updates = 0
    totals.reward = totals.error_sum = totals.min_error = totals.max_error = 0.0


class ActionSet(Struct):
    """[A], from the decision that forms it until it is updated."""

    waiting: bool
    slots: Slots
    size: int
    numerosity: int
    action: int
    at_random: bool
    message: Ints
    system_prediction: float
    reward: float  # gathered since the decision
    # These are by place in `slots`, and hold nothing between steps.
    fitness: Floats  # in an update, the new one; in a GA, its running sum or its share for each copy
    weights: Ints  # the new ones for the deletion roulette
    subsumers: Slots  # in a GA, the rules that may subsume
    subsumer_count: int

    @classmethod
    def of(cls, slots: int, words: int) -> "ActionSet":
        return cls(
            slots=np.zeros(slots + LISTED_BEYOND, np.uint32),
            subsumers=np.zeros(slots + 1, np.uint32),
            message=np.zeros(words, np.int64),
            fitness=line_aligned(slots, np.dtype(np.float64)),
            weights=line_aligned(slots, np.dtype(np.int64)),
        )


class Workspace(Struct):
    """What passes between a population and a user's own operators."""

    floats: FloatTable  # these three hold the copies that an operator is given
    counts: IntTable
    symbols: IntTable
    target: float  # of the update
    rates: Floats  # for that update, by slot
    child: int  # 0 or 1, in a GA
    stale: Ints  # a bit for each slot whose deletion vote is still to be asked for
    rng: Rng  # for those votes

    @classmethod
    def of(cls, blocks: int, bits: int) -> "Workspace":
        return cls(
            floats=np.zeros((4, 64 * blocks)),
            counts=np.zeros((2, 64 * blocks), np.int64),
            symbols=np.zeros((4, bits), np.int64),
            rates=np.zeros(64 * blocks),
            stale=np.zeros(blocks, np.int64),
            rng=Rng(),
        )


class ClassifierSet(Struct):
    """Each rule has a slot. Slots come in blocks of 64, so that a word has a bit for each."""

    settings: EngineSettings
    rng: Rng
    clock: Clock
    observer: Observer

    number: Fixed[int]
    bits: Fixed[int]
    actions: Fixed[int]
    size_limit: Fixed[int]  # N

    rules: RuleTable
    conditions: Annotated[NDArray[np.void], Layout(CONDITION_WORD, 2)]
    draft: Fixed[int]  # a spare slot, where a new rule is built
    grows: Fixed[bool]  # it may have fewer slots than N needs
    crowded_above: Fixed[int]  # with more rules than this, the next step might not find slots enough

    macroclassifiers: int
    microclassifiers: int
    fitness_sum: float
    last_id: int
    explore_steps: int
    ga_time: int
    ga_runs: int
    scale: Scale
    targets: Annotated[NDArray[np.void], Layout(TARGET_RECORD)]  # by slot; the draft's is the latest update's
    chance_trial: int  # the last trial, counted from 1, in which an averaging rule met chance
    model: TalliedModel
    pinned: Ints  # ids, in order
    bans: IntTable  # for each: the three rows of `pattern_words`, then an action or ANY

    message: Ints
    match_set: MatchSet
    action_set: ActionSet
    totals: EpisodeTotals
    workspace: Workspace
    discount: float  # of the waiting [A]'s action, which in a manager may follow the moves that it takes
    given_action: int  # that the next decision must take; or `BEST_ACTION`; or −1

    # Indexes, which follow from the rules.
    occupied: Ints
    blocks: int  # no rule lies beyond these
    accepts: IntTable  # for each value of each four message bits, and each block: the rules that accept it
    row_starts: Ints  # in `accepts`, for the message
    matched: Ints  # for each block: the rules that match
    listed: Slots  # the blocks that have any; or the rows of `accepts` that a new rule changes
    chains: _Links  # a hash table of slots, by condition and action
    chains_in_use: int  # a power of two that grows with the rules, so that the table stays in the cache
    next_in_chain: _Links
    roulette: DeletionRoulette
    fitness_bound: float  # the mean fitness that deletion's weights assume; at least the real one
    unmutated: Floats  # the chance that so many symbols all escape mutation; then zeros for the last lanes


@inlined
def slots_in_use(population: ClassifierSet) -> int:
    """No rule lies beyond so many. A population that grows begins with only a part of a block."""
    return min(64 * population.blocks, population.draft)


@inlined
def is_large(population: ClassifierSet) -> bool:
    """Too large to stay in the processor's cache."""
    return 64 * population.blocks > CACHED_SLOTS
