"""The compiled part of XCS. It checks no bounds: `Run` and `Learner` check all that reaches it."""

from functools import cache
from importlib import import_module

from xcs_core.engine.jit import cache_folder as cache_folder

# Raised whenever a seed comes to give another run. The recorded fingerprints in the tests guard it.
BEHAVIOUR = 4

# The modules that have an entry point.
_ENTRY_MODULES = (
    "agent.stepping",
    "classifiers.prediction",
    "classifiers.probing",
    "copying",
    "storing",
)


def is_compiled() -> bool:
    """Whether a run can start without waiting for the compiler."""
    try:
        return {file.stem for file in cache_folder().iterdir()} >= {
            name.rpartition(".")[2] for name in _ENTRY_MODULES
        }
    except OSError:
        return False


@cache
def warm_up() -> None:
    """Compile the whole engine, or load it from the cache."""
    for module in _ENTRY_MODULES:
        import_module(f"{__name__}.{module}")
    import_module(f"{__name__}.jit.functions").load_entry_points()
