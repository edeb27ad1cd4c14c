"""An agent: all of a run's state. Flat XCS is a hierarchy of one member."""

from xcs_core.engine.classifiers.observer import Observer
from xcs_core.engine.classifiers.state import ClassifierSet, Clock, EpisodeTotals
from xcs_core.engine.experience.exploration import Route
from xcs_core.engine.experience.tallies import Tallies
from xcs_core.engine.jit.functions import inlined
from xcs_core.engine.jit.structs import Fixed, Flags, FlagTable, Floats, FloatTable, Ints, IntTable, Struct
from xcs_core.engine.memory.state import Memory
from xcs_core.engine.recording.histories import Watches
from xcs_core.engine.recording.logs import Log
from xcs_core.engine.rng import Rng
from xcs_core.engine.settings import EngineSettings

NONE = -1


class WorldArrays(Struct):
    """A world's `Dynamics` and messages."""

    actions: Fixed[int]
    slip: Fixed[float]
    reward_noise: Fixed[float]
    first: Ints
    target: Ints
    probability: Floats
    reward: Floats
    terminal: Flags
    starts: Ints
    ones: IntTable
    random: IntTable  # the message bits that are drawn afresh at each step


class PolicyErrors(Struct):
    """Counts of exploit decisions, and of those that were not optimal. Learning never reads these."""

    situations: IntTable  # its problem's state, by subgoal or content of memory, and by state
    optimal: FlagTable
    # A row for each of: earlier periods, the last whole period, this period.
    visits: IntTable
    wrong_moves: IntTable


class MemberTerms(Struct):
    """The fields of `Terms`, in a built hierarchy."""

    kinds: Ints
    pay: Floats
    moves: Ints
    goals: Ints
    weight: Fixed[float]
    limit: Fixed[float]
    span: Fixed[int]


class CallTables(Struct):
    """A built hierarchy's `Design` and `Territory`, with an entry for each of the world's states."""

    holders: Ints
    turners: Ints
    head: Fixed[int]
    forks: Fixed[int]  # how many; with any, the top is member 0
    route: Ints
    moves_left: Ints
    risky: Flags
    pace: Fixed[float]  # the moves that an explore trial may spend for each move of the route
    usual_reward: Fixed[float]
    end_bonus: Fixed[float]
    worths: Floats  # these three are empty unless there are forks
    losses: FloatTable
    fork_ahead: Flags  # on the state's best route
    was_null: bool  # the last decision was a null call
    lost: float  # since the top's choice, as a share of its fork's worth
    weight: float  # the logarithm of what turns the next move's loss into such a share
    shortfalls: Floats  # for each fork met in this trial: the share that the top expected to lose there


class Survey(Struct):
    """The agent's tallies of its moves, from which segments are discovered."""

    interval: Fixed[int]  # explore trials between those that seek what is least tried; 0 with no tallies
    tallies: Tallies
    route: Route
    began: Flags  # for each row: whether a trial has begun there
    flicker: Ints  # the bits that have been seen to change with no move
    message: Ints
    row: int  # where the agent is


class Member(Struct):
    """A population with its place in the hierarchy."""

    population: ClassifierSet
    gets_world_reward: Fixed[bool]
    step_cap: Fixed[int]  # decisions in one episode
    everywhere: Fixed[bool]
    states: Ints  # that it holds, in order
    teleport_states: Ints  # where it may be teleported
    subgoals: Ints
    subgoal_bits: IntTable  # what each adds to the message
    options: IntTable  # a manager's actions: a subordinate, and which of its subgoals
    successor: Fixed[int]  # in SH-XCS, who goes on from the subgoal
    terms: MemberTerms

    goal: int  # which subgoal is wanted
    goal_state: int  # or NONE

    log: Log  # its own exploit episodes, in a hierarchy
    watches: Watches
    policy_errors: PolicyErrors


class Agent(Struct):
    settings: EngineSettings
    rng: Rng
    clock: Clock
    observer: Observer
    world_arrays: WorldArrays
    memory: Memory
    members: tuple[Member, ...]
    member_count: Fixed[int]
    hierarchical: Fixed[bool]
    first_members: Ints  # who begins, from each start
    max_steps: Fixed[int]
    built: Fixed[bool]  # it keeps the call rules of `built`, and not the paper's
    calls: CallTables
    survey: Survey

    state: int
    moves: int
    stack: Ints  # members, the one that acts last
    depth: int  # 0 between trials
    placed: int  # if the next trial is to begin where the agent is: one more than the member that begins it
    trial: EpisodeTotals
    trial_start: int  # on the clock
    path: Ints  # a ring of this trial's states

    explore_log: Log
    exploit_log: Log
    sample_interval: int

    # The last decision, for its trace.
    decided_in: int
    deciders: IntTable  # the stack: member, subgoal's state, steps
    decision_depth: int
    blocked: bool  # the move would have left the segment
    reward: float

    # The budget of this call.
    last_time: Fixed[int]
    last_trial: Fixed[int]
    request: Fixed[int]  # of a caller that has its own loop


@inlined
def state_index(member: Member, state: int) -> int:
    """Where the state is among the member's, or NONE."""
    if member.everywhere:
        return state
    low, high = 0, len(member.states) - 1
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if member.states[middle] < state else (low, middle)
    return low if member.states[low] == state else NONE
