"""Saving and restoring what a discovered or suggested hierarchy adds to a run."""

import numpy as np

from worlds.bits import text_words, word_text
from worlds.model import World
from worlds.segments.design import LOG_ZERO
from worlds.segments.terms import INSIDE, TOP
from xcs_core.discovery.records import Discovery
from xcs_core.engine.agent.state import NONE, Agent, Survey
from xcs_core.engine.experience.tallies import NO_ROW
from xcs_core.snapshots import format as saved
from xcs_core.snapshots.tallies import restore_tallies, restored_route, save_route, save_tallies


def save_calls(agent: Agent) -> saved.SavedCalls | None:
    if not agent.built:
        return None
    members = [agent.members[number] for number in agent.stack[: agent.depth]]
    goals, discounts = [m.goal_state for m in members], [m.population.discount for m in members]
    calls = agent.calls
    weight = max(calls.weight, LOG_ZERO)
    return saved.SavedCalls(calls.was_null, goals, discounts, calls.lost, weight, calls.shortfalls.tolist())


def restore_calls(agent: Agent, part: saved.SavedCalls | None) -> None:
    """The stack must have been restored."""
    if part is None or not len(part.subgoals) == len(part.discounts) == agent.depth:
        raise saved.damaged("its calls do not fit its stack")
    agent.calls.set(was_null=part.was_null, lost=part.lost, weight=part.weight)
    at_top = agent.calls.forks and agent.stack[: agent.depth].tolist() == [TOP]
    if len(part.shortfalls) != agent.calls.forks or (part.was_null and (at_top or not agent.depth)):
        raise saved.damaged("its calls do not fit its forks")
    agent.calls.shortfalls[:] = part.shortfalls
    for number, goal, discount in zip(agent.stack.tolist(), part.subgoals, part.discounts, strict=False):
        if not NONE <= goal < len(agent.calls.holders):
            raise saved.damaged("a subgoal is no state of the world")
        agent.members[number].goal_state, agent.members[number].population.discount = goal, discount
    if agent.depth:
        member = agent.members[agent.stack[agent.depth - 1]]
        if agent.state not in member.states[member.terms.kinds == INSIDE]:
            raise saved.damaged("the population that is to decide does not hold the agent's state")


def save_survey(survey: Survey) -> saved.SavedSurvey | None:
    if not survey.interval:
        return None
    tallies = survey.tallies
    return saved.SavedSurvey(
        save_tallies(tallies),
        save_route(survey.route, tallies),
        np.flatnonzero(survey.began).tolist(),
        word_text(survey.flicker, tallies.bits),
        survey.row,
        survey.interval,
    )


def restore_survey(survey: Survey, part: saved.SavedSurvey | None) -> None:
    if part is None:
        raise saved.damaged("its tallies are missing")
    tallies = survey.tallies
    restore_tallies(tallies, part.tallies)
    if not NO_ROW <= part.row < tallies.size or max(part.starts, default=-1) >= tallies.size:
        raise saved.damaged("a start, or the agent's place, is not among the tallied messages")
    if min(part.tallies.following, default=0) < 0 or not len(tallies.messages):
        raise saved.damaged("an outcome leads to no message, or there is no room for any")
    began = np.isin(np.arange(len(tallies.messages)), part.starts)
    survey.set(route=restored_route(tallies, part.route), began=began, row=part.row, interval=part.interval)
    survey.flicker[:] = text_words(part.flicker, tallies.bits)


def checked(discovery: Discovery | None, world: World) -> Discovery:
    if discovery is None:
        raise saved.damaged("its discovered segments are missing")
    design, count = discovery.design, len(discovery.messages)
    places = [*design.starts, *(end for turn in design.turns for end in turn.ends)]
    pieces = [*design.pieces, *(turn.piece for turn in design.turns)]
    for piece in pieces:
        places += [piece.subgoal, *piece.inside, *piece.route, *(place for place, _ in piece.exits)]
    lengths = set(map(len, (design.route, design.moves_left, design.risky, design.worths, design.losses)))
    fits = (
        all(len(text) == world.bits + 1 and not text.strip("01?") for text in discovery.messages)
        and all(0 <= place < count for place in places)
        and all(len(piece.moves) == len(piece.inside) for piece in pieces)
        and all(turn.fork in turn.piece.inside and 0 < turn.share <= 1 for turn in design.turns)
        and len({turn.fork for turn in design.turns}) == len(design.turns)
        and all(len(losses) == world.actions for losses in design.losses)
        and lengths == {count if design.pieces else 0}
        and all(NONE <= action < world.actions for action in design.route)
    )
    if not fits:
        raise saved.damaged("its discovered segments do not fit its messages")
    return discovery
