"""XCS learning in a world."""

import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from msgspec import structs
from msgspec.structs import asdict

from worlds import load_world
from worlds.io.files import reading_snapshot
from worlds.model import World
from worlds.segments.hierarchy import MemberPlan
from worlds.solving.payoffs import Solution
from worlds.support.errors import InputError
from worlds.support.storage import write_atomically
from xcs_core.analysis.sensor_coding import warn_of_other_coding
from xcs_core.debugging.breakpoints import Breakpoints, Hit, HitKind
from xcs_core.debugging.checkpoints import Checkpoint, copy_agent
from xcs_core.debugging.recollection import Recollection, recollection
from xcs_core.debugging.step import Call, Step
from xcs_core.debugging.stopping import Stopper
from xcs_core.debugging.tracing import call
from xcs_core.discovery.records import Discovery
from xcs_core.discovery.reviewing import begin_again
from xcs_core.editing.edits import MadeEdit, Past, Reconfigure
from xcs_core.engine.agent.stepping import advance
from xcs_core.engine.storing import grow_crowded
from xcs_core.evaluation.evaluator import RegretLog
from xcs_core.memory.problems import MemoryPlan
from xcs_core.operators.functions import name_functions
from xcs_core.operators.records import Operator, require_functions
from xcs_core.parameters import BASELINES, Parameters
from xcs_core.run_parts.editable import EditableRun
from xcs_core.run_parts.reviewed import ReviewedRun
from xcs_core.runtime.arranging import arrange
from xcs_core.runtime.assembly import assemble, follow_memory
from xcs_core.runtime.baselines import working_parameters
from xcs_core.runtime.budget import NEVER, Deadline, Pace
from xcs_core.runtime.memory import Reviewer
from xcs_core.runtime.preloading import preload_all
from xcs_core.snapshots.built import checked
from xcs_core.snapshots.capture import capture
from xcs_core.snapshots.edits import restored_past, save_past
from xcs_core.snapshots.restore import carry_over, restore
from xcs_core.snapshots.text import decode, encode
from xcs_core.spec import InitialRules, RunSpec, WorldSource, segment_source
from xcs_core.support.arguments import of_type
from xcs_core.support.interrupts import uninterrupted

LARGEST_KEPT_SNAPSHOT = 2**25  # bytes; a loaded run keeps its text, to trace ancestry from


class Run(EditableRun, ReviewedRun):
    """A seed fixes all that a run does, however it is sliced, traced, saved or resumed.

    It learns without the GIL, so threads can run several at once. Threads that share one take turns.
    """

    _CHECKPOINTED = (
        "seconds",
        "hierarchy",
        "populations",
        "measurements",
        "discovery",
        "past",
        "_first_problem",
    )

    def __init__(
        self,
        world: WorldSource,
        preset: str = "barry",
        *,
        agent: str = "flat",
        seed: int = 0,
        population: InitialRules = None,
        **changes: object,
    ) -> None:
        super().__init__(preset, seed, changes)
        self.agent, parameters = str(agent), self.parameters
        if isinstance(world, str | Path):
            world = load_world(world)
        self.hierarchy = arrange(of_type("The world", world, World), self.agent, parameters)
        self.world = self.hierarchy.world
        self.spec = RunSpec(self.world, self.preset, self.agent, self.seed, parameters, population)
        self.past = Past(self.spec)
        if self.agent in BASELINES and population is not None:
            raise InputError(f"The {self.agent} agent is a baseline, and cannot be given rules.")
        parameters = self.parameters = working_parameters(self.world, self.agent, parameters)
        engine, self.populations = assemble(self.hierarchy, parameters, self.seed)
        self._start(engine)
        self.seconds = 0.0
        self._regrets, self._reviewer = RegretLog(), Reviewer()
        self._evaluators = {}
        self._pace, self._stopper = Pace(), Stopper(self.engine, self.world, parameters)
        self.segment_source = segment_source(self.world, self.agent, parameters)
        self.discovery = Discovery() if self.segment_source == "discovered" else None
        if population is not None:
            if self.discovery:
                raise InputError(
                    "Discovered segments have no populations until the run finds them, so they cannot be "
                    "given rules. Draw segments in the world, or set segments to suggested."
                )
            first, *_ = preload_all(self.engine, self.hierarchy, population, parameters)
            if self.populations[0].problem is self.world:
                warn_of_other_coding(self.world, self.populations[0].solution, first)

    @classmethod
    def of(cls, spec: RunSpec) -> "Run":
        values = asdict(spec.parameters)
        return cls(
            spec.world, spec.preset, agent=spec.agent, seed=spec.seed, population=spec.population, **values
        )

    def __repr__(self) -> str:
        learner = self.agent if self.agent in BASELINES else self.preset
        return f"<Run of {learner} on {self.world.name!r}, seed {self.seed}, after {self.trials} trials>"

    # The present state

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
        """The episodes under way, from the top level down. Empty between trials."""
        members = (self.engine.members[number] for number in self.engine.stack[: self.engine.depth])
        return [call(m.population.number, m.goal_state, m.population.totals.steps) for m in members]

    @property
    def path(self) -> list[int]:
        """The latest states of this trial, ending with the present one."""
        ring, moves = self.engine.path, self.engine.trial.steps
        return [int(ring[move % len(ring)]) for move in range(max(moves + 1 - len(ring), 0), moves + 1)]

    def watch(self, condition: str, action: int, population: int = 0) -> None:
        self.populations[self._population_id(population)].watch(condition, action)

    # Learning

    def run(
        self,
        trials: int | None = None,
        *,
        steps: int | None = None,
        single_trials: int | None = None,
        seconds: float | None = None,
        breakpoints: Breakpoints | None = None,
    ) -> Hit | None:
        """Go on for so many more pairs of trials, decisions, trials or seconds, whichever end first."""
        deadline = Deadline.after(self.engine.clock, trials, steps, single_trials, seconds)
        return self.run_until(deadline, breakpoints)

    def run_until(self, deadline: Deadline, breakpoints: Breakpoints | None) -> Hit | None:
        """The one loop that cuts learning into slices of time."""
        clock = self.engine.clock
        self.check_operators()
        self.engine.observer.tracing = False  # in case Ctrl+C cut a traced step short
        self._measure_if_due()  # or came just before a measurement
        while deadline.is_ahead_of(clock):
            if not self._review_memory(must_pause=lambda: deadline.is_out_of_time):
                break
            revision = self._review_segments()
            stops = (
                revision and breakpoints and (breakpoints.discovery or (breakpoints.loss and revision.lost))
            )
            self._stopper.arm(breakpoints, self.populations)
            began, planned = clock.time, 1 if stops else self._pace.next_slice(deadline)
            pause_trial, pause_time = self._next_pause()
            last_trial = min(deadline.single_trials, 2 * pause_trial)
            if self.discovery:
                last_trial = min(last_trial, 2 * max(self.discovery.next_review, self.trials + 1))
            trial = self.trials
            spent = self._advance(min(deadline.time, began + planned, pause_time), last_trial)
            if self.after_slice:
                self.after_slice(began, trial)
            self._measure_if_due()
            if stops:
                return Hit(HitKind.DISCOVERY, str(revision))
            self._pace.measure(clock.time - began, planned, spent)
            if breakpoints and (hit := self._stopper.hit(self.populations)):
                return hit
            if deadline.is_out_of_time:
                break
        return None

    def step(self) -> Step:
        """Make one decision, and tell what it did."""
        if self.parameters.operators:
            self.check_operators()
        self._stopper.arm(None, self.populations)
        self._measure_if_due()
        if self.engine.settings.remembers:
            self._review_memory(must_pause=lambda: False)
        revision = self._review_segments() if self.discovery else None
        step = self._tracer.trace(lambda: self._advance(self.engine.clock.time + 1, NEVER))
        self._measure_if_due()
        return replace(step, revision=revision) if revision else step

    def recollection(self, step: Step) -> Recollection | None:
        """What was remembered at the step just made, and what difference that made. None without a memory."""
        plan, population = self.populations[0].plan, self.engine.members[0].population
        return recollection(plan, population, step) if isinstance(plan, MemoryPlan) else None

    def _advance(self, last_time: int, last_trial: int) -> float:
        engine, clock = self.engine, self.engine.clock
        engine.last_time, engine.last_trial = last_time, last_trial
        began = time.thread_time()
        try:
            if clock.review_due and not engine.depth and not clock.frozen:
                self._review_samples()
            if clock.crowded:
                grow_crowded(engine)
            advance(engine)
        finally:
            spent = time.thread_time() - began
            self.seconds += spent
        if self.parameters.operators:
            self.check_operators()
        return spent

    # Copying and saving

    @property
    def _first_problem(self) -> tuple[MemberPlan, Solution]:
        return self.populations[0].plan, self.populations[0].solution

    def restore(self, checkpoint: Checkpoint) -> None:
        """Go to a checkpoint of this run, earlier or later."""
        with uninterrupted():
            super().restore(checkpoint)
            self._reviewer = Reviewer()
            self.measurements = checkpoint.attributes["measurements"]
            self.populations[0].pose(*checkpoint.attributes["_first_problem"])

    def _blank(self, world: World, parameters: Parameters) -> "Run":
        return Run.of(replace(self.spec, world=world, parameters=parameters, population=None))

    def copy(self) -> "Run":
        """An independent run, which will do just what this one would."""
        twin = self._blank(self.world, self.spec.parameters)
        if self.discovery:
            twin._adopt(self.discovery)
        copy_agent(self.engine, twin.engine)
        if len(self.engine.memory.record):
            twin.hierarchy = follow_memory(twin.hierarchy, twin.engine, twin.populations[0])
            twin.engine.members[0].policy_errors.fill(self.engine.members[0].policy_errors.mutable_arrays())
        twin.spec, twin.seconds, twin.measurements = self.spec, self.seconds, self.measurements
        twin.past = self.past
        return twin

    def continued(self, world: World | None = None, parameters: Parameters | None = None) -> "Run":
        """A run in a changed world, or with other parameters, that starts a new trial with these rules."""
        parameters = of_type("parameters", parameters or self.spec.parameters, Parameters)
        later = self._blank(world or self.world, parameters)
        alike = (later.world.bits, later.world.actions) == (self.world.bits, self.world.actions)
        if self.discovery and later.discovery and alike:
            later._adopt(structs.replace(self.discovery, digest=0, next_review=self.trials))
        carry_over(self, later)
        if later.discovery and later.world != self.world:
            later.discovery = begin_again(later.discovery, later.engine.survey, self.trials)
        change = Reconfigure(later.world if later.world != self.world else None, parameters)
        changed = ["world"] * bool(change.world) + ["parameters"] * (parameters != self.spec.parameters)
        text = f"Changed the {' and the '.join(changed)}" if changed else "Began a new trial"
        later.past = self.past.with_edit(MadeEdit(self.time, self.trials, text, change))
        return later

    def save(self, path: str | Path) -> None:
        """Write a snapshot, atomically. It takes the place of any file at the path."""
        write_atomically(path, self._json_pieces(copy_rules=False))

    @staticmethod
    def load(path: str | Path, **operators: object) -> "Run":
        """Name the run's own operators, as for `Run`, if it is to learn. Nothing in the file is ever run."""
        name_functions(operators)
        with reading_snapshot(path) as text:
            run = Run.from_json(text)
        if operators:
            require_functions(run.spec.parameters.operators)
        return run

    def to_json(self) -> bytes:
        return b"".join(self._json_pieces(copy_rules=False))

    def json_pieces(self) -> Iterator[bytes]:
        """`to_json` as of now. It returns quickly, and the pieces can be read while the run goes on."""
        return self._json_pieces(copy_rules=True)

    def _json_pieces(self, copy_rules: bool) -> Iterator[bytes]:
        return encode(structs.replace(capture(self, copy_rules), past=save_past(self.past, self.spec)))

    @staticmethod
    def from_json(data: bytes | str) -> "Run":
        snapshot = decode(data)
        run = Run.of(snapshot.spec)
        if run.discovery:
            run._adopt(checked(snapshot.discovery, run.world))
        restore(run, snapshot)
        kept = data if len(data) <= LARGEST_KEPT_SNAPSHOT else None
        run.past = replace(restored_past(snapshot, run.spec, run.engine), snapshot=kept)
        return run

    def __reduce__(self) -> tuple[Any, ...]:
        beginning = self.past.beginning or self.spec
        return _unpickled, (self.to_json(), self.parameters.operators + beginning.parameters.operators)


def _unpickled(snapshot: bytes, _operators: tuple[Operator, ...]) -> Run:
    """Unpickling the operators has brought their functions."""
    return Run.from_json(snapshot)
