"""Remake the tables in parameters.md from the code: `python -m docs.parameters`."""

from itertools import groupby
from pathlib import Path

from xcs_core.parameters import INFO, PRESETS, spell

PAGE = Path(__file__).with_suffix(".md")
MARK = "<!-- All below is made by docs/parameters.py. -->"


def page() -> str:
    lines = [PAGE.read_text("utf-8").partition(MARK)[0] + MARK]
    for group, names in groupby(INFO, key=lambda name: INFO[name].group):
        presets = " | ".join(f"`{preset}`" for preset in PRESETS)
        lines += [
            "",
            f"## {group}",
            "",
            f"| Name | | Meaning | {presets} |",
            "|---" * (3 + len(PRESETS)) + "|",
        ]
        for name in names:
            info, values = INFO[name], [spell(getattr(preset, name)) for preset in PRESETS.values()]
            cells = (value if value == values[0] else f"**{value}**" for value in values)
            meaning = f"{info.meaning}. Takes {info.allowed}."
            lines.append(f"| `{name}` | {info.symbol} | {meaning} | {' | '.join(cells)} |")
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
