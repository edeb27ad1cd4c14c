"""The standard mazes, with their layouts as Pier Luca Lanzi publishes them.

Woods1 and Woods2 are Stewart Wilson's, Woods14 is Dave Cliff and Susi Ross's, and the Mazes are Lanzi's.
"""

# Woods2 is a lattice of 3×3 blocks. Each is given here by its three rows.
_WOODS2_BLOCKS = (
    ("QQF OOO OOQ", "QQF QOO OQQ", "OQF OQO OQQ", "QQG OOQ QQO", "OQG QQO OOO", "OQF QQQ QQO"),
    ("QOF QQO QQQ", "QOG QOO OOO", "QOF OOO OQO", "OOF OQO QOQ", "OOG QQO QOQ", "QOG QOO OQO"),
    ("QOG OOQ QQO", "QOF OQQ OOO", "OOG QQO OQO", "OQF OQQ OOQ", "OOG QQO OQQ", "OOF OQQ QQQ"),
)


def _woods2() -> str:
    rows = []
    for band in _WOODS2_BLOCKS:
        lines = zip(*(block.split() for block in band), strict=True)
        rows += ["." * 30, *(f".{'..'.join(line)}." for line in lines), "." * 30]
    return "\n".join(rows)


LAYOUTS = {
    "woods1": """
        .....
        .....
        OOF..
        OOO..
        OOO..
    """,
    "woods2": _woods2(),
    "woods14": """
        OOOOOOOOOOOOO
        OO...OOOO.OO.
        O.OOO.OO.O.O.
        O.OOO.O.OOO.O
        OFOOO.OO.OOOO
        OOOOOO..OOOOO
    """,
    "maze4": """
        OOOOOOOO
        O..O..FO
        OO..O..O
        OO.O..OO
        O......O
        OO.O...O
        O....O.O
        OOOOOOOO
    """,
    "maze5": """
        OOOOOOOOO
        O......FO
        O..O.OO.O
        O.O.....O
        O...OO..O
        O.O.O..OO
        O.O..O..O
        O.....O.O
        OOOOOOOOO
    """,
    "maze6": """
        OOOOOOOOO
        O.....OFO
        O..O.OO.O
        O.O.....O
        O...OO..O
        O.O.O..OO
        O.O.....O
        O.....O.O
        OOOOOOOOO
    """,
}
