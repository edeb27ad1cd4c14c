"""The example files, which `example:NAME` opens."""

from pathlib import Path

from worlds.errors import InputError, suggestion

PREFIX = "example:"
_INSTALLED = Path(__file__).parent / "example_files"  # where the wheel puts them
FOLDER = _INSTALLED if _INSTALLED.is_dir() else Path(__file__).parents[1] / "saves" / "examples"

WORLDS = {
    "example:tiny": "The smallest world file, to copy and change",
    "example:fork": "A small reward close by and a large one far off",
    "example:bridge": "A risky short cut, with costs and chance moves",
    "example:rooms": "A maze of three rooms, whose doors make good subgoals",
    "example:aliased": "A maze with two cells that look alike and need opposite moves",
}


def example_path(spec: str) -> Path:
    files = {PREFIX + path.stem: path for path in sorted(FOLDER.glob("*.*"))}
    if spec.lower() not in files:
        raise InputError(f"There is no {spec[:80]!r}. {suggestion(spec, files)}")
    return files[spec.lower()]
