"""Every setting of XCS, with its symbol, meaning and range."""

from dataclasses import dataclass, replace
from typing import Annotated, Any, Literal, get_args, get_origin, get_type_hints

import msgspec

from xcs_core.operators.records import Operator

MAX_POPULATION = 1_000_000
MAX_COUNT = 10**12
LARGEST_COUNTER = 10**15  # more steps than a run makes in years
# Each baseline, with the only parameters that it heeds.
BASELINES = {
    "q-learning": ("discount", "max_steps", "rate_decay", "exploration_bias", "teleport_steps"),
    "random": ("discount", "max_steps"),
}
AGENTS = ("flat", "segmented", "feudal", *BASELINES)
AUTOMATIC = "auto"


@dataclass(frozen=True)
class Info:
    """What a form or a manual says of one parameter."""

    group: str
    symbol: str
    meaning: str
    low: float = 0
    high: float = MAX_COUNT
    kind: type = float
    choices: tuple[str, ...] = ()
    automatic: bool = False  # None is allowed, and follows the world or the agent

    @property
    def allowed(self) -> str:
        if self.choices:
            return " or ".join(self.choices)
        low, high = (f"{end:,}" if isinstance(end, int) else f"{end:g}" for end in (self.low, self.high))
        span = f"of {low} or more" if self.high == MAX_COUNT else f"from {low} to {high}"
        number = "a whole number" if self.kind is int else "a number"
        return f"{number} {span}{', or ' + AUTOMATIC if self.automatic else ''}"


# fmt: off
class Parameters(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """The defaults are the `barry` preset. `configure` makes checked variations."""

    population_size: Annotated[int | None, Info("Sizes", "N",
        "Microclassifiers in each population; auto is niche_size for each message and action", 1, MAX_POPULATION)] = None
    niche_size: Annotated[int, Info("Sizes", "",
        "The room that an automatic N leaves for each message and action", 1, 10_000)] = 20
    max_steps: Annotated[int | None, Info("Sizes", "",
        "Moves after which a trial is cut off; auto is 10 times the world's length", 1)] = None

    discount: Annotated[float, Info("Learning", "γ",
        "Share of the next step's payoff that is passed back", 0, 1)] = 0.71
    learning_rate: Annotated[float, Info("Learning", "β",
        "Share of the gap to its target that an estimate closes in one update", 0, 1)] = 0.2
    rate_decay: Annotated[float | None, Info("Learning", "ω",
        "The nth update has the rate n^−ω while that is above β; auto is 1, and 0.7 for Q-learning", 0, 1)] = None
    update_order: Annotated[Literal["error-first", "prediction-first"], Info("Learning", "",
        "Whether error is measured against the old prediction or the new one")] = "error-first"
    error_threshold: Annotated[float, Info("Learning", "ε₀",
        "Error under which a rule is accurate: a fraction of the payoff range, or a ratio", 1e-100, 1000)] = 0.01
    accuracy_function: Annotated[Literal["exponential", "power"], Info("Learning", "κ",
        "Accuracy above the threshold: m·α^((ε−ε₀)/ε₀), or α·(ε/ε₀)^−ν")] = "exponential"
    accuracy_falloff: Annotated[float, Info("Learning", "α",
        "How sharply accuracy falls above the threshold", 1e-100, 1)] = 0.1
    accuracy_multiplier: Annotated[float, Info("Learning", "m",
        "Accuracy just above the threshold, for the exponential function", 0, 1)] = 0.1
    accuracy_power: Annotated[float, Info("Learning", "ν",
        "Exponent of the power function", 0, 100)] = 5.0

    induction: Annotated[bool, Info("Covering", "",
        "Make and delete rules. When off, the rules that were loaded only learn their estimates")] = True
    wildcard_probability: Annotated[float, Info("Covering", "P#",
        "Chance of # at each place of a covering rule; at 0, mutation adds none either", 0, 1)] = 0.33
    covering_multiplier: Annotated[float, Info("Covering", "φ",
        "Also cover when [M]'s total prediction is under this times the population's mean", 0, 100)] = 0.0
    initial_prediction: Annotated[float, Info("Covering", "p₁",
        "Prediction of a covering rule", -1e100, 1e100)] = 10.0
    initial_error: Annotated[float, Info("Covering", "ε₁",
        "Error of a covering rule", 0, 1000)] = 0.0
    initial_fitness: Annotated[float, Info("Covering", "F₁",
        "Fitness of a covering rule", 1e-100, 1)] = 0.01

    ga_threshold: Annotated[float, Info("Genetic algorithm", "θGA",
        "Mean steps since the last GA in an action set, above which it runs again")] = 25.0
    ga_clock: Annotated[Literal["explore", "all"], Info("Genetic algorithm", "",
        "Which steps count toward the GA threshold")] = "explore"
    selection: Annotated[Literal["roulette", "tournament"], Info("Genetic algorithm", "",
        "Parents are drawn in proportion to fitness, or as the fittest of a sample")] = "roulette"
    tournament_size: Annotated[float, Info("Genetic algorithm", "τ",
        "Share of [A]'s microclassifiers in a tournament", 0.01, 1)] = 0.4
    crossover_rate: Annotated[float, Info("Genetic algorithm", "χ",
        "Chance of crossover", 0, 1)] = 0.8
    uniform_crossover: Annotated[bool, Info("Genetic algorithm", "",
        "Crossover swaps each symbol by the toss of a coin, and not those between two points")] = False
    mutation_rate: Annotated[float, Info("Genetic algorithm", "μ",
        "Chance of mutating each symbol, and the action", 0, 1)] = 0.04
    mutation: Annotated[Literal["free", "niche"], Info("Genetic algorithm", "",
        "A symbol becomes either other symbol, or only one that still matches")] = "free"
    child_averaging: Annotated[Literal["always", "crossover"], Info("Genetic algorithm", "",
        "When a child takes the mean of its parents' estimates; otherwise it takes one parent's")] = "always"
    child_error: Annotated[float, Info("Genetic algorithm", "",
        "A child's error until its first update, as a share of its parents'", 0, 1)] = 0.25
    child_fitness: Annotated[float, Info("Genetic algorithm", "fᵣ",
        "A child's fitness, as a share of that of one copy of its parents; at 0 it is F₁ instead", 0, 1)] = 0.0

    subsumption: Annotated[Literal["none", "parents", "action-set", "population"], Info("Subsumption and deletion", "",
        "How far to look for a rule that subsumes a new child")] = "action-set"
    action_set_subsumption: Annotated[bool, Info("Subsumption and deletion", "",
        "After each update, [A]'s most general accurate rule absorbs those that it subsumes")] = False
    subsumption_experience: Annotated[int, Info("Subsumption and deletion", "θsub",
        "Experience above which an accurate rule may subsume")] = 20
    deletion: Annotated[Literal["set-size", "fitness"], Info("Subsumption and deletion", "",
        "Roulette on set size × numerosity, or that raised for experienced rules of low fitness")] = "set-size"
    deletion_experience: Annotated[int, Info("Subsumption and deletion", "θdel",
        "Experience above which low fitness counts against a rule")] = 20
    deletion_fitness: Annotated[float, Info("Subsumption and deletion", "δ",
        "Share of the mean fitness under which fitness is low", 0.0001, 1)] = 0.1

    error_measure: Annotated[Literal["absolute", "relative", "log"], Info("Long chains", "",
        "Error as a share of the payoff range, of the payoff (Barry's proposal), or as a log ratio")] = "absolute"
    log_scale: Annotated[bool, Info("Long chains", "",
        "Move a prediction by a share of its log ratio to the target, not of the difference")] = False
    chain_rate: Annotated[float, Info("Long chains", "",
        "The least rate at which a prediction follows the next step's; final rewards are learnt at β", 0, 1)] = 0.0
    forgiveness: Annotated[int, Info("Long chains", "",
        "However often a rule is used, its error falls by at most this many updates a trial; 0 is no limit")] = 0
    vote: Annotated[Literal["mean", "median"], Info("Long chains", "",
        "The system prediction is the fitness-weighted mean, or median, of the predictions")] = "mean"
    voting_experience: Annotated[int, Info("Long chains", "",
        "Rules with less experience vote only if no other rule does")] = 0
    trust: Annotated[float, Info("Long chains", "",
        "Only rules with errors under this times ln(1/γ) vote or, failing them, the most specific; at 0 all do", 0, 1000)] = 0.0
    specify: Annotated[Literal["off", "population", "threshold"], Info("Long chains", "",
        "Add a more specific rule when [A]'s error is twice the population's (Lanzi), or twice ε₀ and untrusted")] = "off"
    specify_experience: Annotated[int, Info("Long chains", "Nsp",
        "Mean experience in [A] above which specify may act")] = 20
    specify_rate: Annotated[float, Info("Long chains", "Psp",
        "Chance that specify fills each # from the message", 0, 1)] = 0.5
    gradient_descent: Annotated[bool, Info("Long chains", "",
        "Scale a rule's prediction update by its share of [A]'s fitness")] = False
    teleport_steps: Annotated[int, Info("Long chains", "Mes",
        "In explore trials, jump to a random state after this many moves; 0 is never")] = 0
    exploration_bias: Annotated[float, Info("Long chains", "",
        "Chance that an explore step takes the best action, not a random one", 0, 1)] = 0.0
    forbid_fully_general: Annotated[bool, Info("Long chains", "",
        "A new rule that is all # gets one symbol of the message")] = False
    share_actions: Annotated[bool, Info("Long chains", "",
        "A covering rule takes the # places and the prediction of the nearest rule with its action")] = False
    peak_mutation_rate: Annotated[float, Info("Long chains", "",
        "The mutation rate goes from μ to this as [A]'s relative error goes from 0 to 1 − γ; at 0 it stays μ", 0, 1)] = 0.0
    average_chance: Annotated[bool, Info("Long chains", "",
        "Where an action's outcomes vary by chance, a rule for that very message keeps their plain mean")] = False
    condense_after: Annotated[int, Info("Long chains", "",
        "Trial from which the GA only selects and deletes; 0 is never")] = 0

    replay: Annotated[int, Info("Tallies", "",
        "Tally what follows each action, learn expected payoffs, and replay up to this many messages a step; 0 is off", 0, 1000)] = 0
    exploration: Annotated[Literal["random", "directed"], Info("Tallies", "",
        "Explore steps act at random, or head for the message and action that have been tried least")] = "random"
    ignore_noise: Annotated[bool, Info("Tallies", "",
        "When the tallies overflow, find the bits that are pure noise, and leave them out of tallies and rules")] = False
    propose_rules: Annotated[bool, Info("Tallies", "",
        "When one-step trials overflow the tallies, search a sample of them for accurate rules, and let errors fall slowly")] = False
    tallied_subsumption: Annotated[bool, Info("Tallies", "",
        "Before each GA, [A]'s widest accurate rule absorbs those that match no other tallied message")] = False
    resolution: Annotated[float, Info("Tallies", "",
        "ε₀ is lowered to this share of one move's discount, ln(1/γ), if it is more; 0 leaves it", 0, 1)] = 0.0

    memory: Annotated[Literal["off", "register", "learnt"], Info("Memory", "",
        "What is added to each message: nothing, XCSMH's register, or a context learnt from experience")] = "off"
    memory_bits: Annotated[int | None, Info("Memory", "b",
        "Bits that memory adds; auto is 2 for a register, and 7 for a learnt memory", 1, 10)] = None
    persistence: Annotated[bool, Info("Memory", "",
        "An action is repeated until the message changes, and that counts as one step (Barry)")] = False

    segments: Annotated[Literal["auto", "given", "discovered", "suggested"], Info("Hierarchies", "",
        "The world's own, found during the run, or cut from the exact answer; auto is its own, or else found")] = "auto"
    internal_reward: Annotated[float, Info("Hierarchies", "",
        "What a population is paid for reaching its subgoal", 1e-100, 1e100)] = 600.0
    keep_world_reward: Annotated[bool, Info("Hierarchies", "",
        "SH-XCS is paid the world's rewards, and the internal one only short of a terminal")] = False
    segment_steps: Annotated[int | None, Info("Hierarchies", "",
        "Decisions after which a feudal subordinate gives up; 0 is never, auto follows its segment")] = None
    levels: Annotated[int | None, Info("Hierarchies", "",
        "Levels of a feudal hierarchy; auto gives each manager about five subordinates", 2, 20)] = None

    operators: tuple[Operator, ...] = ()  # the user's own, with the parameters that they declare
# fmt: on


def _describe(hint: Any) -> Info:
    kind, info = get_args(hint)
    assert isinstance(info, Info)
    if get_origin(kind) is Literal:
        return replace(info, kind=str, choices=get_args(kind))
    if kind is bool:
        return replace(info, kind=bool, choices=("true", "false"))
    automatic = type(None) in get_args(kind)
    return replace(info, kind=get_args(kind)[0] if automatic else kind, automatic=automatic)


_HINTS = get_type_hints(Parameters, include_extras=True)
INFO = {name: _describe(hint) for name, hint in _HINTS.items() if name != "operators"}
NUMBERS = [name for name, info in INFO.items() if info.kind is not str and not info.automatic]


def memory_bits(parameters: Parameters) -> int:
    usual = {"off": 0, "register": 2, "learnt": 7}[parameters.memory]
    return usual and (parameters.memory_bits or usual)
