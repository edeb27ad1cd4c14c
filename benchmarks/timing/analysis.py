"""Holding a population against the exact answer: the live path, [O], and diffs."""

import random
import time
from collections.abc import Iterator
from dataclasses import replace

from benchmarks.figures import Figure, median_seconds
from worlds import World, load_world
from xcs_core import Classifier, Rules, Run
from xcs_core.analysis import analyse, diff, optimal_population
from xcs_core.runtime.views import PopulationView

LANZI = {"woods1": 31, "woods2": 31, "maze4": 100, "maze5": 177, "maze6": 166, "woods14": 137}


def covering_rules(world: World, count: int, seed: int = 0) -> Rules:
    """Different rules as covering makes them. Most are over-general, and so match many states."""
    chance = random.Random(seed)
    messages = [state.message for state in world.states if not state.terminal]
    rules: dict[tuple[str, int], Classifier] = {}
    while len(rules) < count:
        bits = (chance.choice("01") if bit == "?" else bit for bit in chance.choice(messages))
        key = "".join("#" if chance.random() < 0.33 else bit for bit in bits), chance.randrange(world.actions)
        rules[key] = Classifier(
            *key, 1000 * chance.random(), 0.0, chance.random(), chance.randint(1, 9), 99, id=len(rules) + 1
        )
    return Rules.of(list(rules.values()), world.bits)


def view_of(name: str, rules: int) -> PopulationView:
    run = Run(name, "long-chain")
    return replace(run.populations[0].view(), rules=covering_rules(run.world, rules))


def live(view: PopulationView) -> object:
    analysis = analyse(view)
    return analysis.coverage, analysis.verdicts


def measure() -> Iterator[Figure]:
    for name, rules, target in (
        ("corridor:200", 5000, "under 50"),
        ("corridor:200,noise=8", 5000, ""),
        ("multiplexer:135", 5000, ""),
        ("corridor:1000", 20_000, ""),
    ):
        view = view_of(name, rules)
        size = f"{rules:,} rules on {name}"
        live(view)
        yield Figure(
            f"Coverage and verdicts, {size}", 1000 * median_seconds(lambda v=view: live(v)), "ms", target
        )
        yield Figure(f"Diagnosis, {size}", 1000 * median_seconds(lambda v=view: analyse(v).diagnosis), "ms")
    later = replace(view, rules=covering_rules(view.problem, rules, seed=1))
    yield Figure(f"Diff, {size}", 1000 * median_seconds(lambda: diff(analyse(view), analyse(later))), "ms")

    for name in (
        *LANZI,
        "multiplexer:6",
        "multiplexer:11",
        "multiplexer:135",
        "corridor:200",
        "corridor:2000",
    ):
        world, began = load_world(name), time.perf_counter()
        optimal = optimal_population(world, 0.7)
        note = f"{len(optimal):,} rules, {'proven smallest' if optimal.proven else 'not proven smallest'}"
        note += f"; Lanzi's has {LANZI[name]}" if name in LANZI else ""
        yield Figure(f"[O] of {name}", time.perf_counter() - began, "s", "under 5", note)
