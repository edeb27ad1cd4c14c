"""Threads that share a run take turns, since the engine must not see its arrays change under it."""

from collections.abc import Callable
from functools import wraps
from inspect import isfunction
from threading import RLock
from typing import Any, Self, TypeVar

F = TypeVar("F", bound=Callable[..., Any])

# Each reads one number, so another thread can watch a long run's progress by them.
_COUNTERS = ("trials", "single_trials", "time", "steps")


def lock_of(owner: object) -> RLock:
    """The one lock for all who use this object."""
    lock: RLock = vars(owner).setdefault("_lock", RLock())
    return lock


def locks_itself(method: F) -> F:
    """For a method so quick that a wrapper would add a tenth to its time."""
    vars(method)["locks_itself"] = True
    return method


def _in_turn(method: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(method)
    def locked(self: "TakesTurns", /, *arguments: Any, **options: Any) -> Any:
        with self._lock:
            return method(self, *arguments, **options)

    return locked


class TakesTurns:
    """Each public method and property of a subclass holds the object's lock until it returns."""

    _lock: RLock

    def __new__(cls, *arguments: Any, **options: Any) -> Self:
        lock_of(created := super().__new__(cls))
        return created

    def __init_subclass__(cls) -> None:
        for name, member in list(vars(cls).items()):
            if name in _COUNTERS or (name.startswith("_") and name != "__reduce__"):
                continue
            if isfunction(member) and not hasattr(member, "locks_itself"):
                setattr(cls, name, _in_turn(member))
            elif isinstance(member, property):
                read, write = (part and _in_turn(part) for part in (member.fget, member.fset))
                setattr(cls, name, property(read, write, doc=member.__doc__))
