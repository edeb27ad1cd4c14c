"""`sweep.json`, which holds all that is needed to make any run of a sweep again."""

import ast
import hashlib
import inspect
import io
import platform
import sys
from collections.abc import Callable
from functools import cache
from importlib import metadata
from types import CodeType
from typing import Any, Literal

import cloudpickle
import msgspec

from worlds.io.files import from_document
from worlds.segments import suggest
from xcs_core.parameters import Parameters
from xcs_core.rules import ORIGIN_PLACE, ORIGINS, Classifier, Rules
from xcs_core.spec import HIERARCHIES, InitialRules, RunSpec

# Release 0.1.0 knew the papers' measures by these digests of their source.
_OLD_MEASURE_IDS = {
    "bb7baacd8d886bd2": "learning",
    "391858ede48d5dbd": "flat",
    "982032a891dc1dae": "hierarchical",
}


class SavedPopulations(msgspec.Struct):
    """The rules that each population of a hierarchy starts with."""

    bits: list[int]
    rules: list[list[Classifier]]


class SavedSetting(msgspec.Struct):
    """A setting as the file holds it. A parameter that is newer than the file takes its default."""

    columns: dict[str, str]
    world: str  # a key of the manifest's worlds
    preset: str
    agent: str
    trials: int
    population: Literal["specific"] | list[Classifier] | SavedPopulations | None
    parameters: Parameters
    stem: str = ""  # its runs are in runs/STEM-SEED.json

    @classmethod
    def of(cls, spec: RunSpec, trials: int, columns: dict[str, str], world: str) -> "SavedSetting":
        given: Any = spec.population
        if isinstance(given, Rules):
            given = list(given)
        elif isinstance(given, tuple):
            given = SavedPopulations([rules.conditions.bits for rules in given], list(map(list, given)))
        return cls(columns, world, spec.preset, spec.agent, trials, given, spec.parameters)

    @property
    def key(self) -> str:
        """Equal for settings that give the same runs."""
        return digest(msgspec.structs.replace(self, columns={}, stem=""))


class _Outline(msgspec.Struct):
    settings: list[dict[str, Any]] = []


class Manifest(msgspec.Struct, kw_only=True):
    format: Literal["xcsw-sweep"] = "xcsw-sweep"
    version: Literal[1] = 1
    study: str
    software: dict[str, str]  # that began the sweep; each run's file names its own
    behaviour: int = 1  # of the engine; release 0.1.0 did not write it
    measure: str  # see `measure_ids`
    seeds: list[int]
    settings: list[SavedSetting]
    worlds: dict[str, Any]  # by digest, and whole, since their files may change
    has_tables: bool = False  # release 0.1.0 wrote no tables/

    @staticmethod
    def decode(data: bytes) -> "Manifest":
        raw = msgspec.json.decode(data)
        named = msgspec.json.encode(raw) if _name_origins(raw) else data
        manifest = msgspec.json.decode(named, type=Manifest, strict=False)  # a large seed is a string
        for setting, written in zip(manifest.settings, raw["settings"], strict=True):
            # Release 0.1.0 wrote no stems. They were digests of the settings as it wrote them.
            setting.stem = setting.stem or digest(
                [raw.get("code"), manifest.measure, _as_first_written(setting, written)]
            )
        manifest.measure = _OLD_MEASURE_IDS.get(manifest.measure, manifest.measure)
        return manifest

    def spec(self, setting: SavedSetting, seed: int) -> RunSpec:
        world, given = from_document(self.worlds.get(setting.world)), setting.population
        population: InitialRules
        if isinstance(given, SavedPopulations):
            population = list(map(Rules.of, given.rules, given.bits))
        else:
            population = Rules.of(given, world.bits) if isinstance(given, list) else given
        parameters = setting.parameters
        if self.was_suggested(setting):
            world = suggest(world, discount=parameters.discount)
            parameters = msgspec.structs.replace(parameters, segments="given")
        return RunSpec(world, setting.preset, setting.agent, seed, parameters, population)

    def was_suggested(self, setting: SavedSetting) -> bool:
        """Release 0.1.0 gave a world without segments suggested ones, and ran them by the paper's rules."""
        world = self.worlds.get(setting.world)
        bare = isinstance(world, dict) and not world.get("segments")
        return self.behaviour == 1 and setting.agent in HIERARCHIES and bare


def _name_origins(document: Any) -> bool:
    """Release 0.1.0 wrote the origins of given rules as numbers. Says whether there were any."""
    names, found = list(ORIGINS), False
    for setting in msgspec.convert(document, _Outline).settings:
        rules = setting.get("population")
        for rule in rules if isinstance(rules, list) else ():
            if (
                isinstance(rule, list)
                and len(rule) > ORIGIN_PLACE
                and rule[ORIGIN_PLACE] in range(len(names))
            ):
                rule[ORIGIN_PLACE], found = names[int(rule[ORIGIN_PLACE])], True
    return found


def _as_first_written(setting: SavedSetting, written: dict[str, Any]) -> dict[str, Any]:
    """With only the file's keys, but in our order and types: a tool such as jq may have changed those."""
    typed = msgspec.to_builtins(setting)
    parameters = {name: value for name, value in typed["parameters"].items() if name in written["parameters"]}
    typed |= {"columns": {}, "parameters": parameters}
    if isinstance(rules := setting.population, list):
        typed["population"] = [
            (*rule[:ORIGIN_PLACE], ORIGINS[rule.origin], *rule[ORIGIN_PLACE + 1 :]) for rule in rules
        ]
    return {name: value for name, value in typed.items() if name in written}


def digest(value: object) -> str:
    return hashlib.sha256(msgspec.json.encode(value)).hexdigest()[:16]


def measure_ids(measure: Callable[..., object] | None) -> list[str]:
    """The ids by which a manifest may know this measure. The first is the one to write.

    A script's function is pickled whole, with the values that it uses. An imported one is pickled as its
    name, so its module's code is added: without comments and layout, or as release 0.1.0 did, with them.
    """
    module = inspect.getmodule(measure)
    if measure and module and module.__name__.startswith("xcs_core."):
        return [measure.__name__]  # the behaviour number covers it, as it does a run's summary
    imported = module and module.__name__ != "__main__" and hasattr(module, "__file__")
    source = inspect.getsource(module) if module and imported else ""
    _StablePickler(pickled := io.BytesIO()).dump(measure)
    return [digest([pickled.getvalue(), code]) for code in (ast.unparse(ast.parse(source)), source)]


class _StablePickler(cloudpickle.Pickler):  # type: ignore[misc]
    """Leaves out what changes between two runs of one script: the order in sets, and line numbers."""

    def persistent_id(self, value: object) -> object:
        if isinstance(value, CodeType):
            return value.co_code, value.co_consts, value.co_names
        return sorted(value, key=repr) if isinstance(value, set | frozenset) else None


@cache
def software() -> dict[str, str]:
    names = ("xcs-workbench", "numpy", "numba", "scipy")
    installed = {name: found.version for name in names for found in metadata.distributions(name=name)}
    return installed | {"python": platform.python_version(), "system": f"{sys.platform} {platform.machine()}"}
