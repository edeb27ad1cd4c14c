"""All that a population holds. Copying these arrays is a checkpoint."""

from xcs_core.engine.chance import Chance
from xcs_core.engine.jit import inlined
from xcs_core.engine.lottery import Lottery
from xcs_core.engine.observer import Observer
from xcs_core.engine.prediction import Ballot, RuleTable
from xcs_core.engine.scale import Scale
from xcs_core.engine.settings import Settings
from xcs_core.engine.structs import Fixed, Floats, Ints, IntTable, Slots, Struct


class Clock(Struct):
    time: int  # decisions, at every level
    trials: int  # finished, explore and exploit alike
    exploring: bool


@inlined
def next_trial(clock: Clock) -> None:
    clock.trials += 1
    clock.exploring = not clock.exploring


class Tally(Struct):
    """The measures of a trial, or of one population's episode, so far."""

    steps: int
    reward: float
    updates: int
    error_sum: float  # of each action set's relative error
    min_error: float
    max_error: float


@inlined
def clear(tally: Tally) -> None:
    tally.steps = tally.updates = 0
    tally.reward = tally.error_sum = tally.min_error = tally.max_error = 0.0


class ActionSet(Struct):
    """[A], from the decision that forms it until it is paid."""

    waiting: bool
    slots: Slots
    size: int
    numerosity: int
    action: int
    at_random: bool
    message: Ints
    system_prediction: float
    reward: float  # gathered since the decision


class Population(Struct):
    """A rule keeps one slot for life. Slots come in blocks of 64, so that a word has a bit for each."""

    settings: Settings
    chance: Chance
    clock: Clock
    observer: Observer

    number: Fixed[int]
    bits: Fixed[int]
    actions: Fixed[int]
    size_limit: Fixed[int]  # N

    rules: RuleTable
    fixed: IntTable  # the conditions, as in `Patterns`
    ones: IntTable
    draft: Fixed[int]  # a spare slot, where a new rule is built

    macroclassifiers: int
    microclassifiers: int
    fitness_sum: float
    last_id: int
    explore_steps: int
    ga_time: int
    ga_runs: int
    scale: Scale

    message: Ints
    match_set: Ballot
    action_set: ActionSet
    tally: Tally

    # Indexes, which follow from the rules.
    occupied: Ints
    blocks: int  # no rule lies beyond these
    accepts: IntTable  # for each block: the rules that accept each value of each four message bits
    columns: Slots  # of `accepts`, for the message
    chains: Ints  # a hash table of slots, by condition and action
    next_in_chain: Ints
    lottery: Lottery
    fitness_bound: float  # the mean fitness that deletion's tickets assume; at least the real one
    unmutated: Floats  # the chance that so many symbols all escape mutation
