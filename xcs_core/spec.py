"""The one description of a run. It is quick to import, since it brings neither numpy nor numba."""

from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from typing import TYPE_CHECKING, Any, Literal, Self, TypeAlias

from msgspec.structs import asdict

from xcs_core.parameters import BASELINES, PRESETS, Parameters, configure

if TYPE_CHECKING:
    from pathlib import Path

    from worlds.model import World
    from xcs_core.rules import Rules

DEFAULT_WORLD = "corridor:10"
HIERARCHIES = ("segmented", "feudal")

WorldSource: TypeAlias = "World | str | Path"  # a world, its file, or a name such as corridor:20
SegmentSource: TypeAlias = Literal["given", "discovered", "suggested"]
SOURCE_FIELD = "segments_from"
SEGMENTS_FROM = {"given": "the world", "discovered": "experience", "suggested": "the exact answer"}
InitialRules: TypeAlias = "Rules | Sequence[Rules] | Literal['specific'] | None"


def json_seed(seed: int) -> int | str:
    """jq and JavaScript round numbers above 2^53, so JSON holds such a seed as a string."""
    return seed if seed <= 2**53 else str(seed)


def segment_source(world: "World", agent: str, parameters: Parameters) -> SegmentSource | None:
    """Where a hierarchy's segments come from. A suggestion that was saved in the world is still one."""
    if agent not in HIERARCHIES:
        return None
    if parameters.segments == "auto" and not world.segments:
        return "discovered"
    if parameters.segments in ("auto", "given"):
        return "suggested" if world.suggested else "given"
    return "discovered" if parameters.segments == "discovered" else "suggested"


@dataclass(frozen=True)
class RunSpec:
    """All that decides what a run does. `Run.of(spec)` starts it, and `run.spec` gives it back."""

    world: WorldSource = DEFAULT_WORLD
    preset: str = "barry"
    agent: str = "flat"
    seed: int = 0
    parameters: Parameters = PRESETS["barry"]  # all of them: the preset only names where they came from
    population: InitialRules = None

    @classmethod
    def of(
        cls,
        world: WorldSource = DEFAULT_WORLD,
        preset: str = "barry",
        *,
        agent: str = "flat",
        seed: int = 0,
        population: InitialRules = None,
        **changes: Any,
    ) -> Self:
        """From the arguments of `Run`, which give parameters as changes to a preset."""
        return cls(world, str(preset), str(agent), seed, configure(str(preset), **changes), population)

    @property
    def changes(self) -> dict[str, Any]:
        """The parameters that differ from the preset's."""
        usual = asdict(PRESETS[self.preset])
        return {name: value for name, value in asdict(self.parameters).items() if value != usual[name]}

    @property
    def unheeded(self) -> list[str]:
        """The changed parameters that mean nothing to its agent, if that is a baseline."""
        heeded = BASELINES.get(self.agent)
        return [name for name in self.changes if heeded and name not in heeded]

    @property
    def uses_exact_answer(self) -> bool:
        """Whether its segments are suggested ones. If the world is not loaded, only the parameter tells."""
        if isinstance(self.world, str | PathLike):
            return self.agent in HIERARCHIES and self.parameters.segments == "suggested"
        return segment_source(self.world, self.agent, self.parameters) == "suggested"

    def __str__(self) -> str:
        """Such as `barry* feudal seed 3`. The star marks changed parameters."""
        if self.agent in BASELINES:  # no preset bears on one
            return f"{self.agent}{'*' * (len(self.changes) > len(self.unheeded))} seed {self.seed}"
        preset = self.preset + ("" if self.parameters == PRESETS[self.preset] else "*")
        agent = self.agent + " on exact-answer segments" * self.uses_exact_answer
        return " ".join([preset, *([] if self.agent == "flat" else [agent]), f"seed {self.seed}"])
