"""What an agent acts in. Knows nothing of XCS or of terminals."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from worlds.errors import InputError
    from worlds.files import save_world
    from worlds.model import Edge, Segment, State, World
    from worlds.names import load_world
    from worlds.payoffs import solve

__all__ = ["Edge", "InputError", "Segment", "State", "World", "load_world", "save_world", "solve"]

_HOMES = {"InputError": "errors", "save_world": "files", "load_world": "names", "solve": "payoffs"}


def __getattr__(name: str) -> Any:
    # On first use, so that `xcsw --help` can have the errors and the limits without waiting for numpy.
    if name not in __all__:
        raise AttributeError(f"module 'worlds' has no attribute {name!r}")
    return getattr(import_module(f"worlds.{_HOMES.get(name, 'model')}"), name)
