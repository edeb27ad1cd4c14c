"""What `Run` and `Learner` share: an agent in the engine, with its rules, curves, checkpoints and trace."""

from typing import TYPE_CHECKING, Any

from worlds.support.errors import InputError
from worlds.support.text import joined
from xcs_core.debugging.checkpoints import AgentMemory, Checkpoint
from xcs_core.debugging.pickling import reduce_whole
from xcs_core.debugging.tracing import Tracer
from xcs_core.engine import warm_up
from xcs_core.engine.agent.state import Agent
from xcs_core.engine.storing import read_rules
from xcs_core.parameters import configure
from xcs_core.rules import Rules
from xcs_core.runtime.curves import Curve
from xcs_core.runtime.tallied.experience import Experience
from xcs_core.runtime.tallied.overflow import review_sample
from xcs_core.support.arguments import of_type, whole_number
from xcs_core.support.interrupts import uninterrupted
from xcs_core.support.notebook import html_table
from xcs_core.support.turns import TakesTurns, lock_of

if TYPE_CHECKING:
    from matplotlib.axes import Axes

LARGEST_SEED = 2**63 - 1


class RunBase(TakesTurns):
    _CHECKPOINTED: tuple[str, ...] = ()  # attributes that go back with the engine's state
    _memory: AgentMemory | None = None

    def __init__(self, preset: str, seed: int, changes: dict[str, object]) -> None:
        self.preset, self.seed = str(preset), whole_number("The seed", seed, high=LARGEST_SEED)
        self.parameters = configure(self.preset, **changes)

    def _start(self, agent: Agent) -> None:
        self.engine = agent  # compiled code checks no bounds, so this is for this package alone
        self._tracer, self._lock = Tracer(agent), lock_of(agent)
        warm_up()
        self._link()

    def _link(self) -> None:
        self.missing_operators = [str(each) for each in self.parameters.operators if not each.function]
        if self.parameters.operators:
            from xcs_core.engine.own.linking import link  # which brings numba

            link(self.engine.settings.own, self.parameters, self.seed)

    def __setstate__(self, attributes: dict[str, Any]) -> None:
        vars(self).update(attributes)
        self._link()

    def check_operators(self) -> None:
        """Raise the error of an operator that is missing, or that has just failed."""
        if self.missing_operators:
            raise InputError(
                f"This run can be inspected, but to learn it needs its own {joined(self.missing_operators)}. "
                "Name the same code, unchanged: with --operators FILE, or in Python as arguments of `load`."
            )
        if self.parameters.operators:
            from xcs_core.engine.own.linking import raise_fault

            raise_fault(self.engine.settings.own, self.parameters, self.time)

    @property
    def trials(self) -> int:
        """Finished pairs of an explore and an exploit trial."""
        return self.engine.clock.trials // 2

    @property
    def single_trials(self) -> int:
        return self.engine.clock.trials

    @property
    def time(self) -> int:
        """Decisions made. They outnumber the moves only in a feudal hierarchy."""
        return self.engine.clock.time

    def experience(self, population: int = 0) -> Experience | None:
        """A copy of the population's tallies, or None if it keeps none."""
        held = self.engine.members[self._population_id(population)].population
        return Experience.of(held.model.tallies) if held.settings.keeps_tallies else None

    def _review_samples(self) -> None:
        with uninterrupted():
            for member in self.engine.members:
                review_sample(member.population, self.parameters)
            self.engine.clock.review_due = False

    def _population_id(self, population: int) -> int:
        count = len(self.engine.members)
        return whole_number("population", population, -count, count - 1) % count

    def rules(self, population: int = 0) -> Rules:
        return read_rules(self.engine.members[self._population_id(population)].population)

    def curve(self, exploit: bool = True) -> Curve:
        return Curve(*(self.engine.exploit_log if exploit else self.engine.explore_log).columns())

    def plot(
        self, measure: str | None = None, window: int = 50, ax: "Axes | None" = None, **style: Any
    ) -> "Axes":
        """Draw the exploit curve with matplotlib. See `Curve.plot`."""
        return self.curve().plot(measure, window, ax, **style)

    def _repr_html_(self) -> str:
        with self._lock:
            curve = self.curve()
            means = {f"mean {name}": [curve.mean(name)] for name in ("steps", "reward", "error")}
            return html_table(repr(self)[1:-1], means) + self.rules()._repr_html_()

    def checkpoint(self) -> Checkpoint:
        if self._memory is None or not self._memory.is_current:
            self._memory = AgentMemory(self.engine, self._memory)
        contents = self._memory.packed()
        attributes = {name: getattr(self, name) for name in self._CHECKPOINTED}
        return Checkpoint(self.time, self.single_trials, self.engine, self._memory, contents, attributes)

    def restore(self, checkpoint: Checkpoint) -> None:
        """Go to a checkpoint of this run, earlier or later."""
        if of_type("The checkpoint", checkpoint, Checkpoint).agent is not self.engine:
            raise InputError("This checkpoint is of another run. Use `copy` or `save` to pass a run on.")
        with uninterrupted():
            checkpoint.memory.unpack(checkpoint.contents)
            self._memory = checkpoint.memory
            vars(self).update(checkpoint.attributes)

    def __reduce__(self) -> tuple[Any, ...]:
        return reduce_whole(self)
