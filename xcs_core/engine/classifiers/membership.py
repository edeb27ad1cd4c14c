"""Adding and removing macroclassifiers, with every index kept in step."""

from xcs_core.engine.classifiers.conditions import (
    bit_at,
    copy_condition,
    same_condition,
    set_symbol,
    specificity,
    words,
)
from xcs_core.engine.classifiers.events import report
from xcs_core.engine.classifiers.matching import swap_in_index
from xcs_core.engine.classifiers.prediction import RuleRow
from xcs_core.engine.classifiers.restraints import is_draft_banned, is_pinned
from xcs_core.engine.classifiers.roulette import set_weight
from xcs_core.engine.classifiers.state import ClassifierSet, is_large, slots_in_use
from xcs_core.engine.codes import EventKind
from xcs_core.engine.jit.bitwise import lowest_bit
from xcs_core.engine.jit.functions import compiled, inlined
from xcs_core.engine.jit.lanes import LANES, Lanes, as_bits, load, prefetch, where, whole
from xcs_core.engine.jit.structs import Ints
from xcs_core.engine.rng import below, scramble

NO_SLOT = -1
_HASH_FACTOR = 0x2545F4914F6CDD1D
_WEIGHT_PER_VOTE = 256.0
MOST_WEIGHT = 2.0**42  # so that a million rules' weights fit a word


@inlined
def is_occupied(population: ClassifierSet, slot: int) -> bool:
    return bit_at(population.occupied, slot) == 1


@inlined
def deletion_weight(population: ClassifierSet, rule: RuleRow, fitness: Lanes, mean_fitness: float) -> Lanes:
    """The deletion vote of a rule, or of one in each lane, scaled to a whole number."""
    settings = population.settings
    vote = _WEIGHT_PER_VOTE * rule.action_set_size * rule.numerosity
    if settings.fitness_deletion:
        mean_share = mean_fitness * rule.numerosity
        weak = (rule.experience > settings.deletion_experience) & (
            fitness < settings.deletion_fitness * mean_share
        )
        vote = where(weak, vote * mean_share / fitness, vote)
    return whole(min(vote, MOST_WEIGHT))


@inlined
def note_change(population: ClassifierSet, slot: int) -> None:
    """A user's own deletion vote may depend on any estimate. It is asked for when it is next needed."""
    if population.settings.own_deletion_vote:
        population.workspace.stale[slot >> 6] |= 1 << (slot & 63)


@inlined
def renew_weight(population: ClassifierSet, slot: int) -> None:
    rule = population.rules[slot]
    offer_weight(population, slot, deletion_weight(population, rule, rule.fitness, population.fitness_bound))


@inlined
def offer_weight(population: ClassifierSet, slot: int, weight: int) -> None:
    """Keep the stock weight, unless the user has a deletion vote of their own."""
    if population.settings.own_deletion_vote:
        note_change(population, slot)
    else:
        keep_weight(population, slot, weight)


@inlined
def keep_weight(population: ClassifierSet, slot: int, weight: int) -> None:
    if population.match_set.has_averaged and population.match_set.averaging[slot]:
        # Its mean took long to gather, so its last copy is all but safe.
        weight = 1 if population.rules[slot].numerosity == 1 else weight
    if is_pinned(population, slot) and population.rules[slot].numerosity == 1:
        weight = 0
    set_weight(population.roulette, slot, weight)


@inlined
def _chain_of(population: ClassifierSet, slot: int) -> int:
    key = population.rules[slot].action
    for word in words(population):
        symbols = population.conditions[slot, word]
        key = scramble(key ^ (symbols.fixed * _HASH_FACTOR + symbols.ones))
    return int(key & (population.chains_in_use - 1))


@inlined
def _is_like_draft(population: ClassifierSet, slot: int) -> bool:
    draft, rules = population.draft, population.rules
    return same_condition(population, slot, draft) & bool(rules[slot].action == rules[draft].action)


@inlined
def prefetch_duplicate(population: ClassifierSet) -> None:
    if is_large(population):
        prefetch(population.chains, _chain_of(population, population.draft), 0)


@inlined
def find_duplicate(population: ClassifierSet) -> int:
    """The slot of the rule with the draft's condition and action, or NO_SLOT."""
    slot = int(population.chains[_chain_of(population, population.draft)])
    while slot != NO_SLOT and not _is_like_draft(population, slot):
        slot = population.next_in_chain[slot]
    return slot


@inlined
def _add_to_chain(population: ClassifierSet, slot: int) -> None:
    chain = _chain_of(population, slot)
    population.next_in_chain[slot] = population.chains[chain]
    population.chains[chain] = slot


@compiled
def _double_chains(population: ClassifierSet) -> None:
    for chain in range(population.chains_in_use):
        population.chains[chain] = NO_SLOT
    population.chains_in_use *= 2
    for slot in range(slots_in_use(population)):
        if is_occupied(population, slot):
            _add_to_chain(population, slot)


@inlined
def index_rule(population: ClassifierSet, slot: int) -> None:
    """Count and index the rule that has been written to this slot, once its condition is in `accepts`."""
    population.occupied[slot >> 6] |= 1 << (slot & 63)
    population.blocks = max(population.blocks, (slot >> 6) + 1)
    population.match_set.specificity[slot] = specificity(population, slot)
    _add_to_chain(population, slot)
    population.macroclassifiers += 1
    if population.macroclassifiers > population.crowded_above:
        population.clock.crowded = True
    if population.chains_in_use < min(2 * population.macroclassifiers, len(population.chains)):
        _double_chains(population)
    population.microclassifiers += population.rules[slot].numerosity
    renew_weight(population, slot)


@inlined
def _unindex_rule(population: ClassifierSet, slot: int) -> None:
    population.occupied[slot >> 6] &= ~(1 << (slot & 63))
    while population.blocks > 0 and population.occupied[population.blocks - 1] == 0:
        population.blocks -= 1
    chain = _chain_of(population, slot)
    before = population.chains[chain]
    if before == slot:
        population.chains[chain] = population.next_in_chain[slot]
    else:
        while population.next_in_chain[before] != slot:
            before = population.next_in_chain[before]
        population.next_in_chain[before] = population.next_in_chain[slot]
    population.macroclassifiers -= 1
    population.fitness_sum -= population.rules[slot].fitness
    if population.settings.average_chance:
        population.targets[slot] = population.targets[population.draft + 1]  # which is always blank
        population.match_set.averaging[slot] = False


@inlined
def add_copies(population: ClassifierSet, slot: int, copies: int) -> None:
    """Change a rule's numerosity. At 0 it leaves the population, but can be read until the next insertion."""
    rule = population.rules[slot]
    rule.numerosity += copies
    population.microclassifiers += copies
    renew_weight(population, slot)
    if rule.numerosity == 0:
        _unindex_rule(population, int(slot))


@compiled
def drop_lost(population: ClassifierSet, newest: int) -> None:
    """Rid [A] of rules that are gone, and of any newer than this id that have taken their slots."""
    action_set, size, numerosity = population.action_set, 0, 0
    for slot in action_set.slots[: action_set.size]:
        rule = population.rules[slot]
        copies = rule.numerosity * (rule.id <= newest)
        action_set.slots[size] = slot
        size += copies > 0
        numerosity += copies
    action_set.size, action_set.numerosity = size, numerosity


@inlined
def start_draft(population: ClassifierSet, origin: int, action: int) -> RuleRow:
    """Begin a new rule. The caller gives it a condition and its estimates."""
    draft = population.rules[population.draft]
    draft.action, draft.origin = action, origin
    draft.numerosity, draft.accuracy = 1, 1.0
    draft.id = draft.experience = draft.matings = draft.mother = draft.father = 0
    draft.birth_step, draft.birth_trial = population.clock.time, population.clock.trials // 2
    draft.ga_time = population.ga_time
    return draft


@inlined
def keep_draft_specific(population: ClassifierSet, message: Ints) -> None:
    """Give the draft a symbol if it must have one, and take away any at the bits of noise."""
    if population.settings.forbid_fully_general and specificity(population, population.draft) == 0:
        place = below(population.rng, population.bits)
        set_symbol(population, population.draft, place, 1, bit_at(message, place))
    if population.settings.ignore_noise:
        for word in words(population):
            symbols = population.conditions[population.draft, word]
            symbols.fixed &= ~population.model.tallies.noise[word]
            symbols.ones &= ~population.model.tallies.noise[word]


@inlined
def _merge_draft(population: ClassifierSet, slot: int) -> None:
    add_copies(population, slot, 1)
    report(population, EventKind.MERGED, slot, slot, 1)


@compiled
def insert_draft(population: ClassifierSet, kind: EventKind) -> None:
    """Add the draft in the lowest free slot or, if the rule is already there, add a copy to that."""
    if len(population.bans) > 0 and is_draft_banned(population):
        return
    slot = find_duplicate(population)
    if slot != NO_SLOT:
        _merge_draft(population, slot)
        return
    block = 0
    while as_bits(load(population.occupied, block) != -1) == 0:
        block += LANES
    block += lowest_bit(as_bits(load(population.occupied, block) != -1))
    slot = 64 * block + lowest_bit(~population.occupied[block])
    if slot >= population.draft:
        # Raising here would have every caller test for an exception, so `advance` does it.
        population.clock.overflowed = population.clock.crowded = True
        return
    population.last_id += 1
    population.rules[slot] = population.rules[population.draft]
    population.rules[slot].id = population.last_id
    population.fitness_sum += population.rules[slot].fitness
    swap_in_index(population, slot)
    copy_condition(population, population.draft, slot)
    index_rule(population, slot)
    report(population, kind, slot, slot, 1)


@inlined
def insert_or_merge(population: ClassifierSet, kind: EventKind, likely: int) -> None:
    """The draft is often just like the rule in this slot, which spares a search."""
    if _is_like_draft(population, likely) and len(population.bans) == 0:
        _merge_draft(population, likely)
    else:
        insert_draft(population, kind)
