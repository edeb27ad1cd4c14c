"""Barry's corridor, and the variations that his further work asks for."""

from random import Random
from typing import Literal

from msgspec import Struct, structs

from worlds.model import Edge, Segment, State, World, binary
from worlds.support import limits
from worlds.support.errors import InputError

Encoding = Literal["binary", "gray", "shuffled"]


class Corridor(Struct, frozen=True):
    """A corridor's options. The defaults give the papers' corridor."""

    length: int = 10
    reward: float = 1000.0
    cost: float = 0.0  # taken on every move
    trap: float | None = None  # the reward of a terminal that some wrong moves lead to
    traps: int = 1  # how many do, evenly spaced
    wrong: Literal["detour", "stay", "back", "end"] = "detour"
    actions: int = 2
    encoding: Encoding = "binary"
    advance: Literal["alternate", "shuffled"] = "alternate"
    shuffle: int = 0  # the seed of whatever is shuffled
    subgoals: int = 5  # main states between them; 0 for no segments
    alias: int = 0  # how many consecutive main states share a message and an advancing action
    alias_at: int | None = None  # the first of them; without it they are in the middle

    @property
    def aliased(self) -> range:
        first = (self.length - self.alias) // 2 if self.alias_at is None else self.alias_at
        return range(first, first + self.alias)

    @property
    def name(self) -> str:
        """The name that `load_world` takes."""
        options = (option for option in spelt_options(self) if not option.startswith("length="))
        return ",".join([f"corridor:{self.length}", *options])


def spelt_options(options: Struct) -> list[str]:
    """Those that are not at their defaults, as they are typed after a world's name."""
    return [
        f"{option.name}={str(value).removesuffix('.0')}"
        for option in structs.fields(options)
        if (value := getattr(options, option.name)) != option.default
    ]


def corridor(options: Corridor) -> World:
    """Main states 0…L−1, detours L…2L−1 and the goal 2L; then 2L+1 for a dead end and 2L+2 for a trap.

    Ids and messages keep these numbers whatever the wrong move does, so that variations can be compared.
    """
    length = options.length
    if length < 1 or options.actions < 2 or options.subgoals < 0:
        raise InputError(
            "A corridor needs a length of 1 or more, 2 or more actions, and subgoals of 0 or more."
        )
    if not 1 <= options.traps <= length or (options.traps > 1 and options.trap is None):
        raise InputError("traps must be from 1 to the corridor's length, and needs a trap, as in trap=-500.")
    if not 0 <= options.aliased.start <= options.aliased.stop <= length:
        raise InputError(f"The states that alias and alias_at give must lie from 0 to {length - 1}.")
    if options.alias_at is not None and not options.alias:
        raise InputError("alias_at needs the number of states that share a message, as in alias=3.")
    limits.require_size(2 * length + 1, options.actions)
    goal, dead_end, trap = 2 * length, 2 * length + 1, 2 * length + 2
    route = [*range(length), goal]
    wrong_targets = [
        {"detour": length + at, "stay": at, "back": max(at - 1, 0), "end": dead_end}[options.wrong]
        for at in range(length)
    ]
    cells = {number: (at, 0) for at, number in enumerate(route)}
    rewards = {goal: options.reward, dead_end: 0.0}
    if options.trap is not None:
        rewards[trap] = options.trap
        for number in range(options.traps):
            wrong_targets[(2 * number + 1) * length // (2 * options.traps)] = trap
    for at, number in enumerate(wrong_targets):
        cells.setdefault(number, (at, 1))

    every_action, paid = tuple(range(options.actions)), 0.0 - options.cost
    edges = []
    advancing_actions = _advancing_actions(options)
    messages = encode(max(cells) + 1, goal.bit_length() + 1, options.encoding, options.shuffle)
    for at in options.aliased[1:]:
        messages[at], advancing_actions[at] = messages[at - 1], advancing_actions[at - 1]
    # A long corridor would spend a third of its memory on copies of these.
    ids = [str(number) for number in range(trap + 1)]
    splits = {one: ((one,), every_action[:one] + every_action[one + 1 :]) for one in set(advancing_actions)}
    for at, advancing in enumerate(advancing_actions):
        right, others = splits[advancing]
        edges.append(Edge(ids[at], ids[route[at + 1]], right, paid))
        edges.append(Edge(ids[at], ids[wrong_targets[at]], others, paid))
        if wrong_targets[at] == length + at:
            edges.append(Edge(ids[length + at], ids[route[at + 1]], every_action, paid))

    states = tuple(
        State(ids[number], messages[number], number == 0, number in rewards, rewards.get(number, 0.0), cell)
        for number, cell in sorted(cells.items())
    )
    return World(
        options.name, options.actions, states, tuple(edges), _segments(options, ids, route, wrong_targets)
    )


def encode(count: int, bits: int, encoding: Encoding, seed: int = 0) -> list[str]:
    """Messages for the numbers 0…count−1."""
    numbers = range(count)
    if encoding == "shuffled":
        return [binary(code, bits) for code in _shuffled(count, Random(f"messages {seed}"))]
    return [binary(number ^ (number >> 1) if encoding == "gray" else number, bits) for number in numbers]


def _shuffled(count: int, generator: Random) -> list[int]:
    # Python promises the same stream in every release only for random().
    return sorted(range(count), key=lambda _: generator.random())


def _advancing_actions(options: Corridor) -> list[int]:
    if options.advance == "alternate":
        return [at % options.actions for at in range(options.length)]
    generator = Random(f"actions {options.shuffle}")
    return [int(generator.random() * options.actions) for _ in range(options.length)]


def _segments(
    options: Corridor, ids: list[str], route: list[int], wrong_targets: list[int]
) -> tuple[Segment, ...]:
    """Each holds the main states from one subgoal to the next, and where their wrong moves lead."""
    if not options.subgoals:
        return ()
    segments = []
    for begin in range(0, options.length, options.subgoals):
        end = min(begin + options.subgoals, options.length)
        held = {
            *route[begin : end + 1],
            *(number for number in wrong_targets[begin:end] if number >= options.length),
        }
        segments.append(Segment(tuple(ids[number] for number in sorted(held)), (ids[route[end]],)))
    return tuple(segments)
