"""XCS at work in a world: the object that users hold."""

import math
import time
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np
from msgspec.structs import asdict
from numpy.typing import NDArray

from worlds import examples, hierarchy, load_world
from worlds.errors import InputError, suggestion
from worlds.files import from_document
from worlds.model import World
from worlds.payoffs import Solution, solve
from worlds.storage import read_bytes, write_atomically
from worlds.text import plain
from xcs_core.analysis import Analysis, analyse, dominated
from xcs_core.assembly import assemble
from xcs_core.breakpoints import Breakpoints, Hit
from xcs_core.curves import Curve
from xcs_core.engine import warm_up
from xcs_core.engine.stepping import advance
from xcs_core.engine.storing import make_room
from xcs_core.engine.structs import Struct
from xcs_core.parameters import AGENTS, MAX_COUNT, Parameters, configure
from xcs_core.population import Population
from xcs_core.preloading import preload, specific_rules
from xcs_core.rules import Rules
from xcs_core.snapshots import format as saved
from xcs_core.snapshots.capture import capture
from xcs_core.snapshots.restore import carry_over, restore
from xcs_core.step import Call, Step
from xcs_core.stopping import Stopper
from xcs_core.tracing import Tracer, call

_FOR_EVER = 2**62
_SLICE_SECONDS = 0.05  # compiled code does not hear Ctrl+C, so it returns this often


class Checkpoint(NamedTuple):
    """A run's whole state, in memory."""

    time: int
    single_trials: int
    seconds: float
    contents: list[dict[str, NDArray[Any]]]

    @property
    def size(self) -> int:
        return sum(array.nbytes for part in self.contents for array in part.values())


class Run:
    """A seed fixes all that a run does, however it is sliced, traced, saved or resumed.

    One thread at a time may use it. It learns without the GIL, so different runs can share a process.
    """

    def __init__(
        self,
        world: World | str | Path,
        preset: str = "barry",
        *,
        agent: str = "flat",
        seed: int = 0,
        population: Rules | Sequence[Rules] | Literal["specific"] | None = None,
        **changes: object,
    ) -> None:
        self.preset, self.agent, self.seed = preset, agent, seed
        self.parameters = parameters = configure(preset, **changes)
        self.hierarchy = _arrange(world if isinstance(world, World) else load_world(world), agent, parameters)
        self.world = self.hierarchy.world
        plans = self.hierarchy.members
        solutions = [solve(plan.problem, parameters.discount) for plan in plans]
        # The compiled engine's state. It checks nothing, so it is for this package alone.
        self.engine = assemble(self.hierarchy, solutions, parameters, seed)
        self.populations = [
            Population(plan, solutions[number], parameters, self.engine, number)
            for number, plan in enumerate(plans)
        ]
        self.seconds = 0.0  # of CPU time, spent learning
        self._slice = 256
        self._stopper, self._tracer = Stopper(self.engine, self.world, self.populations), Tracer(self.engine)
        warm_up()
        if population is not None:
            self._preload(population)

    def _preload(self, given: Rules | Sequence[Rules] | str) -> None:
        if given == "specific":
            given = [specific_rules(population.problem, self.parameters) for population in self.populations]
        each: Sequence[Any] = given if isinstance(given, list | tuple) else [given]
        if len(each) != len(self.populations):
            raise InputError(f"This agent has {len(self.populations)} populations. Give rules for each.")
        for member, rules in zip(self.engine.members, each, strict=True):
            preload(member.population, rules, self.parameters)

    def __repr__(self) -> str:
        return f"<Run of {self.preset} on {self.world.name!r}, seed {self.seed}, after {self.trials} trials>"

    # Where it stands

    @property
    def trials(self) -> int:
        """Finished pairs of an explore and an exploit trial."""
        return self.engine.clock.trials // 2

    @property
    def single_trials(self) -> int:
        return self.engine.clock.trials

    @property
    def steps(self) -> int:
        """Moves made in the world."""
        return self.engine.moves

    @property
    def time(self) -> int:
        """Decisions made. They outnumber the moves only in a feudal hierarchy."""
        return self.engine.clock.time

    @property
    def state(self) -> int:
        return self.engine.state

    @property
    def exploring(self) -> bool:
        """Whether the next decision is in an explore trial."""
        return self.engine.clock.exploring

    @property
    def max_steps(self) -> int:
        return self.engine.max_steps

    @property
    def stack(self) -> list[Call]:
        """Who is waiting on whom, with the next to decide last. Empty between trials."""
        members = (self.engine.members[number] for number in self.engine.stack[: self.engine.depth])
        return [call(m.population.number, m.goal_state, m.population.tally.steps) for m in members]

    @property
    def path(self) -> list[int]:
        """The latest states of this trial, ending with the present one."""
        ring, moves = self.engine.path, self.engine.trial.steps
        return [int(ring[move % len(ring)]) for move in range(max(moves + 1 - len(ring), 0), moves + 1)]

    @cached_property
    def solution(self) -> Solution:
        first = self.populations[0]
        return first.solution if first.problem is self.world else solve(self.world, self.parameters.discount)

    @property
    def optimal_steps(self) -> float:
        return self.solution.optimal_steps

    def rules(self, population: int = 0) -> Rules:
        return self.populations[population].rules()

    def curve(self, exploit: bool = True) -> Curve:
        return (self.engine.exploit_log if exploit else self.engine.explore_log).curve()

    def inspect(self, population: int = 0) -> Analysis:
        """The population held against the exact answer."""
        return analyse(self.populations[population].view())

    def summary(self) -> dict[str, Any]:
        """What `xcsw run --json` prints. A mean of nothing, or of an endless walk, is None."""
        curve = self.curve()
        means = {
            "exploit_steps": curve.mean("steps"),
            "optimal_steps": self.optimal_steps,
            **({} if self.agent == "flat" else {"planned_steps": self.hierarchy.optimal_steps}),
            "system_relative_error": curve.mean("error"),
        }
        return {
            "seed": self.seed,
            "trials": self.trials,
            "steps": self.steps,
            "seconds": self.seconds,
            **{name: mean if math.isfinite(mean) else None for name, mean in means.items()},
            "macroclassifiers": sum(population.macroclassifiers for population in self.populations),
            "dominated": any(dominated(population.view()) for population in self.populations),
        }

    def watch(self, condition: str, action: int, population: int = 0) -> None:
        self.populations[population].watch(condition, action)

    # Going on

    def run(
        self,
        trials: int | None = None,
        *,
        steps: int | None = None,
        single_trials: int | None = None,
        breakpoints: Breakpoints | None = None,
    ) -> Hit | None:
        """Go on for so many more pairs of trials, decisions or trials, whichever end first."""
        last_time, last_trial = self.deadlines(trials, steps, single_trials)
        while self.time < last_time and self.single_trials < last_trial:
            self._stopper.arm(breakpoints)
            end_of_slice = self.time + self._slice
            spent = self._advance(min(last_time, end_of_slice), last_trial)
            if breakpoints and (hit := self._stopper.hit()):
                return hit
            if spent > _SLICE_SECONDS:
                self._slice = max(self._slice // 2, 1)
            elif spent < _SLICE_SECONDS / 4 and self.time == end_of_slice:
                self._slice *= 2
        return None

    def deadlines(self, trials: int | None, steps: int | None, single_trials: int | None) -> tuple[int, int]:
        """The time, and the count of single trials, at which such a budget ends."""
        budgets = {"trials": trials, "steps": steps, "single_trials": single_trials}
        if all(budget is None for budget in budgets.values()):
            raise InputError("Say how long to run: trials, steps or single_trials.")
        for name, budget in budgets.items():
            if budget is not None and not (isinstance(budget, int | np.integer) and 0 <= budget <= MAX_COUNT):
                raise InputError(f"{name} must be a whole number from 0 to {MAX_COUNT:,}, not {budget!r}.")
        return (
            _FOR_EVER if steps is None else self.time + steps,
            min(
                _FOR_EVER if trials is None else 2 * (self.trials + trials),
                _FOR_EVER if single_trials is None else self.single_trials + single_trials,
            ),
        )

    def step(self) -> Step:
        """Make one decision, and tell what it did."""
        self._stopper.arm(None)
        with self._tracer:
            self._advance(self.time + 1, _FOR_EVER)
        return self._tracer.step()

    def _advance(self, last_time: int, last_trial: int) -> float:
        agent = self.engine
        agent.last_time, agent.last_trial, agent.observer.hit = last_time, last_trial, 0
        began = time.thread_time()
        try:
            advance(agent)
        finally:
            spent = time.thread_time() - began
            self.seconds += spent
        return spent

    # Keeping

    def _parts(self) -> list[Struct]:
        return [part for part in dict.fromkeys(self.engine.parts()) if part is not self.engine.observer]

    def checkpoint(self) -> Checkpoint:
        return Checkpoint(self.time, self.single_trials, self.seconds, [p.contents() for p in self._parts()])

    def restore(self, checkpoint: Checkpoint) -> None:
        """Go to a checkpoint of this run."""
        for part, contents in zip(self._parts(), checkpoint.contents, strict=True):
            part.restore(contents)
        self.seconds = checkpoint.seconds

    def _blank(self, world: World, parameters: Parameters) -> "Run":
        return Run(world, self.preset, agent=self.agent, seed=self.seed, **asdict(parameters))

    def copy(self) -> "Run":
        """An independent run, which will do just what this one would."""
        twin = self._blank(self.world, self.parameters)
        for ours, theirs in zip(self.engine.members, twin.engine.members, strict=True):
            make_room(theirs.population, ours.population.size_limit, ours.population.draft - 1)
        twin.restore(self.checkpoint())
        return twin

    def continued(self, world: World | None = None, parameters: Parameters | None = None) -> "Run":
        """A run in a changed world, or with other parameters, that starts a new trial with these rules."""
        later = self._blank(world or self.world, parameters or self.parameters)
        carry_over(self, later)
        return later

    def save(self, path: str | Path) -> None:
        """Write a snapshot, atomically. It takes the place of any file at the path."""
        write_atomically(path, self.to_json())

    @staticmethod
    def load(path: str | Path) -> "Run":
        data = read_bytes(examples.locate(path))
        try:
            return Run.from_json(data)
        except InputError as error:
            raise InputError(f"{plain(str(path))}: {error}") from None

    def to_json(self) -> bytes:
        return saved.encode(capture(self))

    @staticmethod
    def from_json(data: bytes) -> "Run":
        snapshot = saved.decode(data)
        world, values = from_document(snapshot.world), asdict(snapshot.parameters)
        run = Run(world, snapshot.preset, agent=snapshot.agent, seed=snapshot.seed, **values)
        restore(run, snapshot)
        return run

    def __reduce__(self) -> tuple[Any, ...]:
        return Run.from_json, (self.to_json(),)


def _arrange(world: World, agent: str, parameters: Parameters) -> hierarchy.Hierarchy:
    if agent not in AGENTS:
        raise InputError(f"There is no agent {str(agent)[:80]!r}. {suggestion(str(agent), AGENTS)}")
    reward, discount = parameters.internal_reward, parameters.discount
    if agent == "segmented":
        return hierarchy.segmented(world, reward, parameters.keep_world_reward, discount)
    if agent == "feudal":
        return hierarchy.feudal(world, reward, parameters.levels, discount)
    return hierarchy.flat(world, discount)
