"""The two small worlds of Barry's papers that are not corridors of stages."""

from worlds.model import Edge, Segment, State, World, binary


def two_goal() -> World:
    """States 0…10 in a line, with 600 at the left end and 1000 at the right (Hierarchy §4.2.2)."""
    prizes = {0: 600.0, 10: 1000.0}
    states = tuple(
        State(str(at), binary(at, 4), at not in prizes, at in prizes, prizes.get(at, 0.0), (at, 0))
        for at in range(11)
    )
    edges = tuple(
        Edge(str(at), str(at + move), (action,)) for at in range(1, 10) for action, move in enumerate((-1, 1))
    )
    segments = tuple(
        Segment(tuple(map(str, range(left, left + 6))), (str(left), str(left + 5))) for left in (0, 5)
    )
    return World("two-goal", 2, states, edges, segments, action_names=("left", "right"))


def gref1() -> World:
    """A reconstruction of GREF-1 (Chains §11), whose table is not public.

    It fits what is known: four layers of four states, four actions, starts 0–3, ends 12–15 with 13 the
    best, and the best moves 0→5, 1–3→6, 4→8, 5→9, 6–7→10 and 8–11→13. The other moves and the lesser
    rewards are our choice. Every state of the third layer can reach 13, so a best move can only stand out
    if each other move is slower: those go sideways to a neighbour, or back.
    """
    prizes = {12: 0.0, 13: 1000.0, 14: 100.0, 15: 300.0}
    targets = {
        0: (1, 5, 2, 3),
        1: (0, 2, 6, 3),
        2: (0, 1, 6, 3),
        3: (0, 1, 6, 2),
        4: (8, 5, 0, 1),
        5: (4, 9, 6, 1),
        6: (2, 5, 10, 7),
        7: (2, 3, 10, 6),
        8: (12, 13, 9, 4),
        9: (12, 13, 14, 8),
        10: (9, 13, 14, 11),
        11: (10, 13, 14, 15),
    }
    states = tuple(
        State(str(at), binary(at, 4), at < 4, at in prizes, prizes.get(at, 0.0), divmod(at, 4))
        for at in range(16)
    )
    edges = tuple(
        Edge(str(source), str(target), (action,))
        for source, row in targets.items()
        for action, target in enumerate(row)
    )
    return World("gref1", 4, states, edges)
