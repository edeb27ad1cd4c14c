"""What a user has forbidden: the loss of pinned rules, and the birth of banned ones."""

from xcs_core.engine.classifiers.conditions import words
from xcs_core.engine.classifiers.observer import ANY
from xcs_core.engine.classifiers.state import ClassifierSet
from xcs_core.engine.jit.functions import compiled, inlined


@compiled
def _is_among_pinned(population: ClassifierSet, id: int) -> bool:
    low, high = 0, len(population.pinned) - 1
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if population.pinned[middle] < id else (low, middle)
    return bool(population.pinned[low] == id)


@inlined
def is_pinned(population: ClassifierSet, slot: int) -> bool:
    return len(population.pinned) > 0 and _is_among_pinned(population, population.rules[slot].id)


@compiled
def is_draft_banned(population: ClassifierSet) -> bool:
    bans, draft, width = population.bans, population.draft, len(population.message)
    for ban in range(len(bans)):
        differences = 0
        for word in words(population):
            symbols = population.conditions[draft, word]
            differences |= bans[ban, word] & (symbols.fixed ^ bans[ban, width + word])
            differences |= bans[ban, word] & (symbols.ones ^ bans[ban, 2 * width + word])
        if differences == 0 and bans[ban, 3 * width] in (ANY, population.rules[draft].action):
            return True
    return False
