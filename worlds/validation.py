"""What must hold for a world to mean anything at all, even as a draft. Files that break it are refused."""

import math
from collections import Counter, defaultdict

from worlds.model import Edge, State, World
from worlds.support import limits
from worlds.support.errors import InputError, suggestion
from worlds.support.text import first_few


def require_valid(world: World) -> None:
    """Raise an InputError that gives the first fault's place, as a world file would have it."""
    if not vars(world).get("_is_valid"):  # A world never changes, and a run asks several times.
        _require_valid(world)
        vars(world)["_is_valid"] = True


def _require_valid(world: World) -> None:
    if world.actions < 1:
        raise InputError(f'"actions" is {world.actions}. It is the number of actions, at least 1.')
    limits.require_size(len(world.states), world.actions, world.bits)
    limits.require_within(sum(len(edge.actions) for edge in world.edges), limits.EDGES, "edges")
    if not 0 <= world.slip <= 1:
        raise InputError(f'"slip" is {world.slip}. It is a probability, from 0 to 1.')
    if not 0 <= world.reward_noise <= 100:
        raise InputError(
            f'"reward_noise" is {world.reward_noise}. It is a multiple of the reward, from 0 to 100.'
        )
    if world.action_names and len(world.action_names) != world.actions:
        raise InputError(f'"action_names" has {len(world.action_names)} names for {world.actions} actions.')
    for name, times in Counter(world.action_names).items():
        if times > 1:
            raise InputError(
                f'"action_names" has {name[:40]!r} {times} times. Give each action its own name.'
            )
    if world.grid and not all(
        0 < side <= limits.COORDINATE for side in (world.grid.width, world.grid.height)
    ):
        raise InputError(f"The grid's width and height must be from 1 to {limits.COORDINATE:,}.")
    for place, state in enumerate(world.states):
        if fault := _state_fault(world, place, state):
            raise InputError(f"states[{place}] ({state.id[:40]!r}) {fault}")
    for place, edge in enumerate(world.edges):
        if fault := _edge_fault(world, edge):
            raise InputError(f"edges[{place}] ({edge.source[:40]!r} → {edge.target[:40]!r}) {fault}")
    _require_whole_probabilities(world)
    for place, segment in enumerate(world.segments):
        for name in (*segment.states, *segment.subgoals):
            if name not in world.index:
                raise InputError(f"segments[{place}] {_unknown(world, name)}")


def _state_fault(world: World, place: int, state: State) -> str | None:
    if world.index[state.id] != place:
        return f"has the same id as states[{world.index[state.id]}]. Rename one of them."
    if not 0 < len(state.id) <= limits.NAME_LENGTH:
        return f"needs an id of 1 to {limits.NAME_LENGTH} characters."
    if not state.message or state.message.strip("01?"):
        return f"has the message {state.message[:80]!r}. Write it with 0, 1 and ? (a random bit)."
    if len(state.message) != world.bits:
        return (
            f"has a {len(state.message)}-bit message, "
            f"but {world.states[0].id!r} has a {world.bits}-bit one. Pad the shorter with zeros."
        )
    if state.position and max(map(abs, state.position)) > limits.COORDINATE:
        return f"has a position beyond ±{limits.COORDINATE:,}."
    return _reward_fault(state.reward)


def _edge_fault(world: World, edge: Edge) -> str | None:
    for name in (edge.source, edge.target):
        if name not in world.index:
            return _unknown(world, name)
    if not edge.actions:
        return 'has no action. List those that follow it, as in "actions": [0].'
    for action in edge.actions:
        if not 0 <= action < world.actions:
            return (
                f'has action {action}, but they run from 0 to {world.actions - 1}. Change it, or "actions".'
            )
    if not 0 <= edge.probability <= 1:
        return f"has the probability {edge.probability}, which must be from 0 to 1."
    return _reward_fault(edge.reward)


def _reward_fault(reward: float) -> str | None:
    if abs(reward) <= limits.REWARD:
        return None
    return f"has the reward {reward}. Use a finite number within ±{limits.REWARD:g}."


def _unknown(world: World, name: str) -> str:
    return f"names {name[:40]!r}, which is not a state. {suggestion(name, world.index)}"


def _require_whole_probabilities(world: World) -> None:
    totals: defaultdict[tuple[str, int], float] = defaultdict(float)
    for edge in world.edges:
        for action in edge.actions:
            totals[edge.source, action] += edge.probability
    for (source, action), total in totals.items():
        # Thirds typed as 0.333 are near enough.
        if total != 1 and not math.isclose(total, 1, abs_tol=0.002):
            places = [
                at for at, edge in enumerate(world.edges) if edge.source == source and action in edge.actions
            ]
            where = first_few([f"edges[{at}]" for at in places])
            fix = "Keep one edge, or give each a probability" if total > 1 else "Add an edge for the rest"
            raise InputError(
                f"{where}: the probabilities of action {action} in state {source!r} add up to {total:g}, "
                f"not 1. {fix}."
            )
