"""Whole commands on worlds near the stated limits: their CPU time, and the most memory that they hold."""

from collections.abc import Iterator
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from benchmarks._terminal import command_usage
from benchmarks.figures import Figure
from worlds import Edge, State, World, save_world
from worlds.model import binary, bits_for

COMMANDS = (
    "solve 4x2400.txt,slip=0.1",
    "solve corridor:49999",
    "run corridor:49999,noise=8 --trials 12",
    "run random30000.json --trials 12",
    "run 200x200.txt,slip=0.1 --trials 12",
    "run 200x200.txt --agent feudal --trials 12",
)


def _room(width: int, height: int) -> str:
    """With food in a corner."""
    wall = "O" * (width + 2)
    return "\n".join([wall, *[f"O{'.' * width}O"] * (height - 1), f"O{'.' * (width - 1)}FO", wall])


def _random_world(size: int) -> World:
    """Each of four actions leads to one of two states, anywhere."""
    generator, last = Random(0), size - 1
    states = (
        State(str(at), binary(at, bits_for(size)), at == 0, at == last, 1000.0 * (at == last))
        for at in range(size)
    )
    edges = (
        Edge(str(at), str(target), (action,), probability=0.5)
        for at in range(last)
        for action in range(4)
        for target in generator.sample(range(size), 2)
    )
    return World("random", 4, tuple(states), tuple(edges))


def measure() -> Iterator[Figure]:
    with TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "4x2400.txt").write_text(_room(4, 2400))
        (folder / "200x200.txt").write_text(_room(200, 200))
        save_world(_random_world(30_000), folder / "random30000.json")
        for command in COMMANDS:
            seconds, megabytes = command_usage(command, folder)
            yield Figure(f"xcsw {command}", seconds, "CPU s", "20 s, 1 GB", f"{megabytes:,} MB")
