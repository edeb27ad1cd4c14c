"""The snapshot file. Apart from each rule's slot, it does not depend on the engine's layout.

Each field that is newer than format 1 has a default, so the same types read every format.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Any, Literal, TypeAlias, TypeVar

import msgspec
from msgspec import Meta, Struct
from numpy.typing import NDArray

from worlds.io.files import from_document
from worlds.support.errors import InputError
from worlds.support.text import plain
from xcs_core.discovery.records import Discovery
from xcs_core.editing.edits import AnyIntervention
from xcs_core.parameters import LARGEST_COUNTER, MAX_POPULATION, Parameters
from xcs_core.rules import Classifier, Origin
from xcs_core.spec import RunSpec

FORMAT, VERSION = "xcsw-snapshot", 2

Count = Annotated[int, Meta(ge=0, le=LARGEST_COUNTER)]
Size = Annotated[int, Meta(ge=1, le=MAX_POPULATION)]
Slot = Annotated[int, Meta(ge=0, le=2 * MAX_POPULATION)]
Number = Annotated[float, Meta(ge=-1e250, le=1e250)]
Magnitude = Annotated[float, Meta(ge=0, le=1e250)]
Hash = Annotated[int, Meta(ge=0, le=2**52)]


class _Part(Struct, forbid_unknown_fields=True, gc=False):
    pass


class SavedRule(_Part):
    """The fields of `Classifier`, in its order. The slot fixes the order of sums, which affects rounding."""

    condition: str
    action: Count
    prediction: float
    error: float
    fitness: float
    numerosity: Count
    experience: Count
    action_set_size: float
    accuracy: float
    id: Count
    origin: Origin
    birth_step: Count
    birth_trial: Count
    mother: Count
    father: Count
    matings: Count
    ga_time: Count
    slot: Slot


class RuleLines(ABC):
    """Rules that are still to be written."""

    @abstractmethod
    def batches(self) -> Iterator[list[SavedRule]]: ...


# A RuleList is a list of SavedRule. It is left as text on reading, for `classifiers.slotted_rules`.
# A Series is a list in a file, but an array until it is written, since that is far quicker to copy.
if TYPE_CHECKING:
    T = TypeVar("T")
    RuleList: TypeAlias = RuleLines | msgspec.Raw
    Series: TypeAlias = list[T] | NDArray[Any]
else:
    RuleList, Series = msgspec.Raw, list


class SavedLog(_Part):
    """Each measure for the latest trials, and its sums over groups of `width` older ones."""

    trials: Count
    recent: dict[str, Series[float]]
    older: dict[str, Series[float]]
    width: Count


class SavedTotals(_Part):
    steps: Count
    reward: Number
    updates: Count
    error_sum: Number
    min_error: Number
    max_error: Number


class SavedCounters(_Part):
    fitness_sum: Number
    fitness_bound: Number
    last_id: Count
    explore_steps: Count
    ga_time: Count
    ga_runs: Count


class SavedScale(_Part):
    baseline: Number
    usual_reward: Number
    lead: Count


class SavedActionSet(_Part):
    slots: list[Slot]
    message: str
    action: Count
    system_prediction: Number
    reward: Number


class SavedHistory(_Part):
    condition: str
    action: Count
    since: Count
    id: Series[Count]
    prediction: Series[float]
    accuracy: Series[float]
    fitness: Series[float]
    numerosity: Series[Count]


Following = Annotated[int, Meta(ge=-2, le=LARGEST_COUNTER)]


class SavedTallies(_Part):
    message_room: Slot
    outcome_room: Slot
    overflowed: bool
    noise: str
    messages: list[str]
    tries: list[Count]  # each message's actions in turn
    # A place in each of these is one outcome. It is followed by a message's number, or by −2 at an end.
    row: list[Count]
    action: list[Count]
    following: list[Following]
    count: list[Annotated[int, Meta(ge=1, le=LARGEST_COUNTER)]]
    reward: list[Number]


class SavedRoute(_Part):
    actions: list[Annotated[int, Meta(ge=-1)]]
    goals: list[Count]
    age: Count
    arrived: bool


class SavedProposal(_Part):
    condition: str
    action: Count
    payoff: Number
    matches: Count


class SavedSample(_Part):
    room: Annotated[int, Meta(ge=0, le=2**16)]
    passing: Count  # steps still to pass over
    reviews: Annotated[int, Meta(ge=0, le=64)]
    signal: str
    review_due: bool
    messages: list[str]
    actions: list[Count]
    rewards: list[Number]
    ended: list[bool]
    following: list[str]
    proposals: list[SavedProposal] = []


class SavedStreak(_Part):
    length: Count
    following: Following
    reward: Number
    usual_following: Following
    usual_reward: Number


class SavedModel(_Part):
    tallies: SavedTallies
    route: SavedRoute
    values: list[Number]
    targets: list[Number | None]  # each message's actions in turn
    queue: list[Count]
    last_swept: Count
    sweeps_next: bool
    acting_row: Annotated[int, Meta(ge=-1)]
    sample: SavedSample
    streaks: list[SavedStreak] = []  # a Learner's, for each message's actions in turn
    outdated: bool = False


class SavedTargets(_Part):
    """The columns of `TARGET_RECORD`, with a row for each classifier."""

    chance_trial: Count
    message: Series[Hash]
    outcome: Series[Hash]
    reward: Series[Number]
    ahead: Series[Number]
    repeats: Series[Count]
    changes: Series[Count]
    returns: Series[Count]
    earlier_target: Series[Number]
    patience: Series[Count]
    window: Series[Magnitude]
    spread: Series[Magnitude]
    peak_outcome: Series[Hash]
    peak_ahead: Series[Number]


class SavedRestraints(_Part):
    pinned: list[Count] = []
    bans: list[tuple[str, Count | None]] = []


class SavedPopulation(_Part):
    name: str
    classifiers: RuleList
    population_size: Size
    step_cap: Annotated[int, Meta(ge=1)] | None
    counters: SavedCounters
    scale: SavedScale
    subgoal: Count  # an index into this population's subgoals
    episode: SavedTotals
    action_set: SavedActionSet | None
    curve: SavedLog
    histories: list[SavedHistory]
    visits: list[list[Count]]
    wrong_moves: list[list[Count]]
    targets: SavedTargets | None = None
    model: SavedModel | None = None
    restraints: SavedRestraints = msgspec.field(default_factory=SavedRestraints)


class SavedRegret(_Part):
    trial: Count
    time: Count
    regret: float | Literal["inf", "-inf"]
    solved: bool
    estimated: bool


class SavedLearntMemory(_Part):
    messages: SavedTallies
    # A symbol, its content, an action and the next symbol; then the next content.
    table: list[tuple[Count, Count, Count, Count, Count]]
    # A symbol, its hidden state and an action; the next symbol and hidden state; and how often.
    transitions: list[tuple[Count, Count, Count, Count, Count, Count]]
    symbol: Count
    recorded: Count
    review_at: Count
    unchanged: Count
    # A place in each of these is one recorded step.
    symbols: list[Count]
    actions: list[Count]
    rewards: list[Number]


class SavedMemory(_Part):
    content: Count
    seen: str
    learnt: SavedLearntMemory | None


class SavedCalls(_Part):
    """For each level of a built hierarchy's stack."""

    was_null: bool
    subgoals: list[int]
    discounts: list[Annotated[float, Meta(ge=0, le=1)]]
    lost: Annotated[float, Meta(ge=0)]  # these three are of the top's choices at forks
    weight: float
    shortfalls: list[Annotated[float, Meta(ge=0, le=1)]]


class SavedSurvey(_Part):
    tallies: SavedTallies
    route: SavedRoute
    starts: list[Count]
    flicker: str
    row: int
    interval: Size


class SavedProgress(_Part):
    time: Count
    single_trials: Count
    steps: Count
    seconds: Annotated[float, Meta(ge=0)]
    random_state: Annotated[str, Meta(pattern=r"\A[0-9a-f]{16}\Z")]
    max_steps: Count
    state: Count
    stack: list[Count]
    trial: SavedTotals
    trial_start: Count
    path: list[Count]
    frozen: bool = False
    forced_action: Count | None = None
    placed_with: Count | None = None  # the population that begins the next trial, from `state`


class SavedReconfigure(_Part, tag_field="kind", tag="reconfigure"):
    world: dict[str, Any] | None
    parameters: Parameters | None


class SavedEdit(_Part):
    time: Count
    trial: Count
    text: str
    edit: AnyIntervention | SavedReconfigure | None  # None for a script's own kind


class SavedBeginning(_Part):
    """The world and the parameters, if edits have changed them since, and any preloaded rules."""

    world: dict[str, Any] | None = None
    parameters: Parameters | None = None
    population: Literal["specific"] | list[list[Classifier]] | None = None


class SavedPast(_Part):
    edits: list[SavedEdit] = []
    beginning: SavedBeginning | None = msgspec.field(default_factory=SavedBeginning)
    ahead: list[SavedEdit] = []  # those that had been gone back over


class Snapshot(_Part):
    format: str
    version: int
    preset: str
    agent: str
    seed: int | Annotated[str, Meta(pattern=r"\A[0-9]{1,19}\Z")]  # see `json_seed`
    parameters: Parameters
    progress: SavedProgress
    populations: list[SavedPopulation]
    world: dict[str, Any]
    explore_curve: SavedLog
    exploit_curve: SavedLog
    regrets: list[SavedRegret] = []
    segments_from: str | None = None  # for the reader; it follows from the parameters and the world
    calls: SavedCalls | None = None
    survey: SavedSurvey | None = None
    discovery: Discovery | None = None
    memory: SavedMemory | None = None
    past: SavedPast = msgspec.field(default_factory=SavedPast)

    @property
    def spec(self) -> RunSpec:
        return RunSpec(from_document(self.world), self.preset, self.agent, int(self.seed), self.parameters)


def damaged(cause: str) -> InputError:
    return InputError(
        f"This snapshot is damaged: {plain(cause)}. Use an earlier copy, or undo any edit by hand."
    )
