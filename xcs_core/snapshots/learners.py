"""A learner's file: a snapshot's parts, with no world."""

import math
from collections.abc import Iterator
from typing import Annotated

import msgspec
import numpy as np
from msgspec import Meta

from xcs_core.engine.agent.state import Agent
from xcs_core.engine.classifiers.scale import SMALLEST_PAYOFF
from xcs_core.engine.recording.histories import SAMPLES
from xcs_core.parameters import Parameters
from xcs_core.snapshots import format as saved
from xcs_core.snapshots.capture import save_log, save_population
from xcs_core.snapshots.memory import restore_memory, save_memory
from xcs_core.snapshots.restore import checked_rules, restore_log, restore_population
from xcs_core.snapshots.text import decode_as, encode
from xcs_core.spec import json_seed

FORMAT = "xcsw-learner"


class SavedLearner(msgspec.Struct, forbid_unknown_fields=True):
    format: str
    version: int
    bits: saved.Count
    actions: saved.Count
    preset: str
    seed: int | Annotated[str, Meta(pattern=r"\A[0-9]{1,19}\Z")]
    parameters: Parameters
    time: saved.Count
    exploring: bool
    random_state: Annotated[str, Meta(pattern=r"\A[0-9a-f]{16}\Z")]
    payoff_range: Annotated[float, Meta(ge=SMALLEST_PAYOFF, le=1e250)]
    rewards: tuple[saved.Number, saved.Number] | None  # the lowest and the highest, unless the range is fixed
    predictions: list[float | None]
    population: saved.SavedPopulation
    memory: saved.SavedMemory | None
    explore_curve: saved.SavedLog
    exploit_curve: saved.SavedLog


def encode_learner(
    agent: Agent, bits: int, preset: str, seed: int, parameters: Parameters
) -> Iterator[bytes]:
    (member,) = agent.members
    population, scale = member.population, member.population.scale
    learner = SavedLearner(
        format=FORMAT,
        version=saved.VERSION,
        bits=bits,
        actions=population.actions,
        preset=preset,
        seed=json_seed(seed),
        parameters=parameters,
        time=agent.clock.time,
        exploring=agent.clock.exploring,
        random_state=f"{agent.rng.state % 2**64:016x}",
        payoff_range=scale.payoff_range,
        rewards=None if math.isinf(scale.lowest_reward) else (scale.lowest_reward, scale.highest_reward),
        predictions=population.match_set.predictions.tolist(),
        population=msgspec.structs.replace(save_population("learner", member, agent), step_cap=None),
        memory=save_memory(agent),
        explore_curve=save_log(agent.explore_log),
        exploit_curve=save_log(agent.exploit_log),
    )
    return encode(learner)


def decode_learner(text: str) -> SavedLearner:
    return decode_as(text, SavedLearner, FORMAT, "a saved Learner")


def restore_learner(agent: Agent, learner: SavedLearner) -> None:
    """Fill a new learner's agent, made from the file's own sizes and parameters."""
    (member,) = agent.members
    population = member.population
    if len(learner.predictions) != population.actions:
        raise saved.damaged("its predictions do not fit its actions")
    (contents,) = checked_rules([(member, learner.population)])
    restore_log(agent.explore_log, learner.explore_curve)
    restore_log(agent.exploit_log, learner.exploit_curve)
    trials = agent.explore_log.trials + agent.exploit_log.trials
    agent.clock.set(time=learner.time, trials=trials, exploring=learner.exploring)
    agent.rng.state = int.from_bytes(bytes.fromhex(learner.random_state), signed=True)
    agent.sample_interval = 1 << (agent.exploit_log.trials // SAMPLES).bit_length()
    restore_memory(agent, learner.memory)
    restore_population(agent, member, learner.population, contents)
    lowest, highest = learner.rewards or (-math.inf, math.inf)
    population.scale.set(payoff_range=learner.payoff_range, lowest_reward=lowest, highest_reward=highest)
    population.match_set.predictions[:] = np.array(learner.predictions, float)
    population.message[:] = population.action_set.message
    agent.depth = int(population.action_set.waiting)
