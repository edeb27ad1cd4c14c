"""A grid cell for every state, for worlds that were written without any."""

from collections import defaultdict
from statistics import median_low

from worlds.graph import distances, strong_components
from worlds.model import World

Cell = tuple[int, int]


def positions(world: World) -> list[Cell]:
    """Distinct cells, in the order of the states. Given positions are kept, and the rest fit round them."""
    given = {place: state.position for place, state in enumerate(world.states) if state.position is not None}
    if len(set(given.values())) == len(world.states):
        return list(given.values())
    cells = _beside_neighbours(world, given) if given else _in_layers(world)
    return [cells[place] for place in range(len(world.states))]


class _Board:
    """Hands out the first free cell at or below the one that is asked for."""

    def __init__(self) -> None:
        self.below: dict[Cell, int] = {}  # for a taken cell, a row from which to look on

    def take(self, x: int, y: int) -> Cell:
        passed = []
        while (x, y) in self.below:
            passed.append(y)
            y = self.below[x, y]
        for row in (*passed, y):
            self.below[x, row] = y + 1
        return x, y


def _beside_neighbours(world: World, given: dict[int, Cell]) -> dict[int, Cell]:
    board, dynamics = _Board(), world.dynamics
    owners = {cell: place for place, cell in reversed(given.items())}
    cells = {place: board.take(*cell) for cell, place in owners.items()}
    cells |= {place: board.take(*cell) for place, cell in given.items() if place not in cells}
    left, bottom = min(x for x, _ in owners), max(y for _, y in owners)

    def spread(queue: list[int]) -> None:
        for place in queue:
            x, y = cells[place]
            for neighbours, shift in ((dynamics.successors[place], 1), (dynamics.predecessors[place], -1)):
                for neighbour in neighbours:
                    if neighbour not in cells:
                        cells[neighbour] = board.take(x + shift, y)
                        queue.append(neighbour)

    spread(list(given))
    for place in range(len(world.states)):
        if place not in cells:
            cells[place] = board.take(left, bottom + 1)
            spread([place])
    return cells


def _in_layers(world: World) -> dict[int, Cell]:
    """Left to right, with the main route along the top row and each other state near those that feed it."""
    predecessors, board = world.dynamics.predecessors, _Board()
    column = _columns(world)
    cells = {place: board.take(column[place], 0) for place in _main_route(world)}
    spanned = (
        range(min(column[place] for place in cells), max(column[place] for place in cells) + 1)
        if cells
        else ()
    )
    layers = defaultdict(list)
    for place in range(len(world.states)):
        if place not in cells:
            layers[column[place]].append(place)
    for x in sorted(layers):
        wanted = {
            place: median_low([cells[source][1] for source in predecessors[place] if source in cells] or [0])
            for place in layers[x]
        }
        for place in sorted(wanted, key=wanted.__getitem__):
            cells[place] = board.take(x, max(wanted[place], int(x in spanned)))
    return cells


def _columns(world: World) -> dict[int, int]:
    """Every edge runs to the right unless it is part of a loop, where columns count moves from the way in."""
    successors = world.dynamics.successors
    earliest = [0] * len(successors)
    column: dict[int, int] = {}
    for component in reversed(strong_components(successors)):
        entry = min(component, key=lambda place: (world.from_start.get(place, len(successors)), place))
        inside = {place: at for at, place in enumerate(component)}
        graph = [[inside[target] for target in successors[place] if target in inside] for place in component]
        base = max(earliest[place] for place in component)
        for at, moves in distances(graph, [inside[entry]]).items():
            column[component[at]] = base + moves
            for target in successors[component[at]]:
                earliest[target] = max(earliest[target], base + moves + 1)
    return column


def _main_route(world: World) -> list[int]:
    """A shortest way from a start to the best terminal, or else to the farthest state."""
    states, moves = world.states, world.from_start
    if not moves:
        return []
    route = [max(moves, key=lambda place: (states[place].terminal, states[place].reward, moves[place]))]
    while moves[route[-1]]:
        sources = (source for source in world.dynamics.predecessors[route[-1]] if source in moves)
        route.append(min(sources, key=moves.__getitem__))
    return route
