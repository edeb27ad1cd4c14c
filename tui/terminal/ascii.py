"""A plain look for terminals that have only ASCII. Each sign keeps its one cell, so no layout changes."""

import os
import re
import sys
from functools import lru_cache
from unicodedata import normalize

from rich.cells import cell_len

PLAIN_TERMINALS = ("linux", "vt100", "vt102", "vt220")
_SIGNS = {
    "-": "─–−┄╍▃",
    "=": "━═▄▅",
    "|": "│┃║╏┊▐",
    "+": "╭╮╰╯┌┐└┘├┤┬┴┼┠┨┯┷╟╢╤╧±✓",
    "#": "┏┓┗┛┣┫┳┻╋╔╗╚╝█▆▇■◼",
    ">": "→▶▸≥⇒",
    "<": "←◀◂≤⊂↵⏎",
    "^": "↑▲▴",
    "v": "↓▼▾",
    "/": "↗",
    "L": "↙",
    "`": "↖",
    "\\": "↘",
    "x": "✗×χ",
    "@": "●",
    "o": "○◎□•↺",
    "*": "★",
    "$": "◆",
    "Y": "◇",
    "P": "⚑",
    "S": "§",
    ".": "·…",
    ":": "░",
    "_": "▁▂",
    "~": "≈∞",
    "'": "\u2018’",
    '"': "“”",
}
_LIKENESS = {sign: plain for plain, signs in _SIGNS.items() for sign in signs}
_LIKENESS |= dict(zip("αβγδεθκμντφ", "abgdetkuvtf", strict=True))
_BRAILLE, _UPPER_DOTS, _LOWER_DOTS = 0x2800, 0b00011011, 0b11100100
_RAISED = re.compile("(.)([⁰¹²³⁴-⁹]+)")


def has_only_ascii() -> bool:
    """Whether the terminal's type or the user's locale says so. Having no locale at all says nothing."""
    # Under LANG=C Python turns its UTF-8 mode on, and writes LC_CTYPE itself.
    names = ("LC_ALL", "LANG") if sys.flags.utf8_mode else ("LC_ALL", "LC_CTYPE", "LANG")
    locale = next(filter(None, map(os.environ.get, names)), "")
    return os.environ.get("TERM") in PLAIN_TERMINALS or locale in ("C", "POSIX")


def as_ascii(text: str) -> str:
    # A count of # or a power would read as more digits, so it is left out.
    text = _RAISED.sub(lambda found: found[1] + "~" * len(found[2]), text)
    return "".join(map(_likeness, text))


@lru_cache(4096)
def _likeness(sign: str) -> str:
    if 0 <= (dots := ord(sign) - _BRAILLE) <= 0xFF:
        return " '.:"[bool(dots & _UPPER_DOTS) + 2 * bool(dots & _LOWER_DOTS)]
    letter = normalize("NFKD", sign)[0]
    return _LIKENESS.get(sign) or (letter if letter.isascii() else "?") * cell_len(sign)
