"""Rules from outside, checked before they reach the engine."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from worlds.bits import Patterns
from worlds.model import World
from worlds.segments.hierarchy import Hierarchy
from worlds.support import limits
from worlds.support.errors import InputError
from xcs_core.engine.agent.state import Agent
from xcs_core.engine.classifiers.state import ClassifierSet
from xcs_core.engine.storing import write_rules
from xcs_core.parameters import LARGEST_COUNTER, MAX_POPULATION, Parameters
from xcs_core.rules import COLUMNS, ORIGINS, Classifier, Origin, Rules
from xcs_core.runtime.sizing import live_messages, require_total

_RANGES = {
    "prediction": (-1e200, 1e200),
    "error": (0, 1e201),
    "fitness": (0, 1e6),
    "numerosity": (1, MAX_POPULATION),
    "action_set_size": (0.5, 2 * MAX_POPULATION),
    "accuracy": (0, 1),
    "origin": (0, len(Origin) - 1),
}


def specific_rules(problem: World, parameters: Parameters) -> Rules:
    """A rule for each message and action, with # only where the message is random."""
    first = (parameters.initial_prediction, parameters.initial_error, parameters.initial_fitness)
    pairs = ((message, action) for message in live_messages(problem) for action in range(problem.actions))
    return Rules.of([Classifier(m.replace("?", "#"), action, *first) for m, action in pairs], problem.bits)


def require_fit(rules: Rules, bits: int, actions: int) -> None:
    """Refuse rules that a population with these messages and actions cannot hold."""
    if not isinstance(rules, Rules) or rules.table.dtype != COLUMNS or len(rules.conditions) != len(rules):
        raise InputError('A population is "specific", or Rules such as `Rules.of` and `run.rules()` give.')
    if rules.conditions.bits != bits:
        raise InputError(
            f"The rules have conditions of {rules.conditions.bits} symbols, but messages have {bits} bits."
        )
    limits.require_within(len(rules), MAX_POPULATION, "rules")
    for name in COLUMNS.names or ():
        low, high = _RANGES.get(name, (0, actions - 1 if name == "action" else LARGEST_COUNTER))
        values = rules.table[name]
        for row in np.flatnonzero(~((low <= values) & (values <= high)))[:1]:
            (condition,) = rules.conditions.take(np.array([row])).texts("#")
            raise InputError(
                f"Rule {row + 1} ({condition}) has {name} {values[row]:g}, "
                f"which must be from {low:g} to {high:g}."
            )
    limits.require_within(int(rules.column("numerosity").sum()), MAX_POPULATION, "microclassifiers")
    keys = [
        rules.column("action"),
        *rules.conditions.fixed.T,
        *(rules.conditions.ones & rules.conditions.fixed).T,
    ]
    order = np.lexsort(keys)
    repeated = np.ones(max(len(rules) - 1, 0), np.bool_)
    for key in keys:
        repeated &= np.diff(key[order]) == 0
    for row in order[1:][repeated][:1]:
        raise InputError(f"The rule {rules[row]} is listed twice. List it once, with its numerosity.")


def preload_all(agent: Agent, hierarchy: Hierarchy, given: object, parameters: Parameters) -> Sequence[Rules]:
    """Start each population with the rules given for it, or with the "specific" ones, and return them."""
    if isinstance(given, str) and given == "specific":
        given = [specific_rules(member.problem, parameters) for member in hierarchy.members]
    each: Sequence[Any] = given if isinstance(given, list | tuple) else [given]
    if len(each) != len(agent.members):
        raise InputError(f"This agent has {len(agent.members)} populations. Give Rules for each.")
    for member, rules in zip(agent.members, each, strict=True):
        preload(member.population, rules, parameters)
    require_total(member.population.size_limit for member in agent.members)
    return each


def preload(population: ClassifierSet, rules: Rules, parameters: Parameters) -> None:
    """Start a population with these rules. They keep their estimates, but lose their ids and ancestry."""
    require_fit(rules, population.bits, population.actions)
    copies = int(rules.column("numerosity").sum())
    if copies > (parameters.population_size or copies):
        raise InputError(
            f"The rules add up to {copies:,} microclassifiers, but population_size is "
            f"{parameters.population_size:,}. Raise it, or leave it out."
        )
    # A table made by hand may have stray bits, which the engine would take for symbols.
    symbols = Patterns.parse(["1" * population.bits], population.bits, "#").ones
    fixed = rules.conditions.fixed & symbols
    tidy = Rules(Patterns(population.bits, fixed, rules.conditions.ones & fixed), rules.table)
    population.set(last_id=len(rules), fitness_sum=rules.column("fitness").sum())
    write_rules(population, tidy, np.arange(len(rules)), max(population.size_limit, copies))
    table = population.rules[: len(rules)]
    for name in ("birth_step", "birth_trial", "mother", "father", "matings", "ga_time"):
        table[name] = 0
    table["id"], table["origin"] = np.arange(1, len(rules) + 1), ORIGINS[Origin.PRELOADED]
