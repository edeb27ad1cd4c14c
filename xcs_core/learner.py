"""XCS without a world, for a loop that has its own bit strings and rewards."""

import math
from collections.abc import Iterable
from dataclasses import replace
from numbers import Real
from pathlib import Path

import numpy as np
from msgspec.structs import asdict
from numpy.typing import NDArray

from worlds.bits import text_words
from worlds.io.kinds import LEARNER, reading
from worlds.support import limits
from worlds.support.errors import InputError
from worlds.support.storage import write_atomically
from xcs_core.debugging.checkpoints import Checkpoint
from xcs_core.debugging.step import Step
from xcs_core.engine.agent.external import ACT, CUT_OFF, FINISH
from xcs_core.engine.agent.stepping import advance
from xcs_core.engine.classifiers.probing import Probes, probe
from xcs_core.engine.classifiers.scale import SMALLEST_PAYOFF
from xcs_core.engine.jit.structs import Ints
from xcs_core.engine.rng import Rng
from xcs_core.operators.functions import name_functions
from xcs_core.operators.records import require_functions
from xcs_core.parameters import memory_bits
from xcs_core.rules import Rules
from xcs_core.run_parts.base import RunBase
from xcs_core.runtime.assembly import assemble_external
from xcs_core.runtime.memory import Reviewer, is_review_due, revise
from xcs_core.runtime.preloading import preload
from xcs_core.snapshots.learners import decode_learner, encode_learner, restore_learner
from xcs_core.support.arguments import of_type, whole_number
from xcs_core.support.interrupts import uninterrupted
from xcs_core.support.numbers import counted
from xcs_core.support.turns import locks_itself

Message = str | Iterable[int]

POPULATION_SIZE = 2000
_FIRST_RANGE = 1000.0  # until a reward other than 0 is seen
_DIGITS: dict[object, str] = {0: "0", 1: "1"}


def _is_between(low: float, value: object, high: float) -> bool:
    if type(value) is float or type(value) is int:  # The other tests are slow.
        return low <= value <= high
    # As a Python number: a float32 would turn the bounds into 0 and infinity.
    number = value.item() if isinstance(value, np.generic) else value
    return isinstance(number, Real) and not number < low and number <= high


class Learner(RunBase):
    """Call `act` and `reward` in turn. Trials alternate between explore and exploit, as in a `Run`."""

    def __init__(
        self,
        bits: int,
        actions: int,
        preset: str = "barry",
        *,
        seed: int = 0,
        payoff_range: float | None = None,
        population: Rules | None = None,
        **changes: object,
    ) -> None:
        bits = whole_number("bits", bits, 1, limits.MESSAGE_BITS)
        actions = whole_number("actions", actions, 1, limits.ACTIONS)
        if payoff_range is not None and not _is_between(SMALLEST_PAYOFF, payoff_range, 2 * limits.REWARD):
            raise InputError(f"payoff_range must be the span of the rewards, above 0, not {payoff_range!r}.")
        super().__init__(preset, seed, changes)
        if self.parameters.persistence or self.parameters.memory == "register":
            raise InputError("A Learner can have memory=learnt. Persistence and a register need a Run.")
        self._bits, bits = bits, bits + memory_bits(self.parameters)
        self._remembers = self._bits < bits
        size = self.parameters.population_size or POPULATION_SIZE
        span = payoff_range or _FIRST_RANGE
        self._start(assemble_external(bits, actions, size, span, self.parameters, self.seed))
        self._population = self.engine.members[0].population
        # To a memory, long streaks of two outcomes are the sign of states that look alike.
        if self._population.settings.keeps_tallies and self.parameters.memory == "off":
            self._population.model.may_change = True
            self._population.model.start_afresh()
        self._traced: Step | None = None  # the last decision, if `step` made it
        ones, random = np.zeros((2, 1, len(self._population.message)), np.int64)
        once = {
            "tries": np.ones(1, np.int64),
            "sampled": np.zeros(1, np.bool_),
            "shares": np.zeros((1, actions)),
        }
        self._probes = Probes(
            population=self._population, rng=Rng(), stop=1, ones=ones, random=random, **once
        )
        if payoff_range is not None:
            self._population.scale.set(lowest_reward=-math.inf, highest_reward=math.inf)
        if population is not None:
            preload(self._population, population, self.parameters)

    @property
    def exploring(self) -> bool:
        """Whether this trial explores. To choose, set it before the trial's first `act`."""
        return self._population.clock.exploring

    @exploring.setter
    def exploring(self, exploring: bool) -> None:
        self._population.clock.exploring = exploring

    @property
    def payoff_range(self) -> float:
        """What absolute errors are a fraction of: as given, or the span of 0 and the rewards so far."""
        return self._population.scale.payoff_range

    @property
    def predictions(self) -> NDArray[np.float64]:
        """The prediction array of the last `act`."""
        return self._population.match_set.predictions.copy()

    def __repr__(self) -> str:
        shape = f"{counted(self._bits, 'bit')} and {counted(self._population.actions, 'action')}"
        return f"<Learner of {self.preset} for {shape}, seed {self.seed}, after {self.trials} trials>"

    def predict(self, message: Message) -> NDArray[np.float64]:
        """The prediction array for a message, with nan where no rule speaks. It changes nothing."""
        population, words = self._population, self._words(message)
        with uninterrupted():
            if self._remembers:
                return self._predict_with_memory(words)
            message_before, before = population.message.copy(), self.predictions
            self._probes.ones[0] = words
            probe(self._probes)
            predictions = self.predictions
            population.message[:], population.match_set.predictions[:] = message_before, before
        return predictions

    def _predict_with_memory(self, words: Ints) -> NDArray[np.float64]:
        """The context depends on the trial so far, so the step is made with learning off, and then undone."""
        before = self.checkpoint()
        self._population.clock.set(frozen=True, forced=1)
        self._show(words)
        self.engine.request = ACT
        advance(self.engine)
        predictions = self.predictions
        super().restore(before)
        return predictions

    @locks_itself
    def act(self, message: Message, action: int | None = None) -> int:
        """Choose an action for a message such as "0110" or [0, 1, 1, 0], or learn from the given action."""
        with self._lock:
            self._prepare(message, action)
            self._request(ACT)
            return self._population.action_set.action

    def step(self, message: Message, action: int | None = None) -> Step:
        """As `act`, but it tells all that it did. The next `reward` returns the step with its outcome."""
        self._prepare(message, action)
        step = self._traced = self._tracer.trace(lambda: self._request(ACT))
        return step

    def _words(self, message: Message) -> Ints:
        if isinstance(message, str):
            return text_words(message, self._bits)
        if isinstance(message, Iterable):
            message = "".join(_DIGITS.get(bit, "?") if np.isscalar(bit) else "?" for bit in message)
        return text_words(of_type("A message", message, str), self._bits)

    def _show(self, words: Ints) -> None:
        if self._remembers:
            self._population.message[: len(words)] = words
            self._population.message[len(words) :] = 0
        else:
            self._population.message[...] = words

    def _prepare(self, message: Message, action: int | None) -> None:
        words, population = self._words(message), self._population
        if self.missing_operators:
            self.check_operators()
        forced = 0 if action is None else 1 + whole_number("The action", action, high=population.actions - 1)
        if self._remembers:
            self._review_memory()
        if population.clock.review_due:
            self._review_samples()
        self._show(words)
        self._traced = None
        if forced:
            population.clock.forced = forced

    @locks_itself
    def reward(self, reward: float, terminal: bool = False, truncated: bool = False) -> Step | None:
        """Reward the last action. The trial ends at a terminal state, or is cut off short of one."""
        with self._lock:
            action_set = self._population.action_set
            if self.missing_operators:
                self.check_operators()
            if not action_set.waiting:
                raise InputError("There is no action to reward. Call act first.")
            if not _is_between(-limits.REWARD, reward, limits.REWARD):
                given = repr(reward)[:80]
                raise InputError(f"A reward must be a number within ±{limits.REWARD:g}, not {given}.")
            action_set.reward = total = action_set.reward + float(reward)
            scale = self._population.scale
            if not scale.lowest_reward <= total <= scale.highest_reward:
                low, high = min(scale.lowest_reward, total), max(scale.highest_reward, total)
                scale.set(
                    lowest_reward=low, highest_reward=high, payoff_range=max(high - low, SMALLEST_PAYOFF)
                )
            step, request = self._traced, FINISH if terminal else CUT_OFF if truncated else None
            if step and request:
                end = self._tracer.trace(lambda: self._request(request), going_on=True)
                step = replace(step, trial_ended=True, _trace=end._trace)
            elif request:
                self._request(request)
            return replace(step, reward=total) if step else None

    def restore(self, checkpoint: Checkpoint) -> None:
        """Go to a checkpoint of this learner, earlier or later."""
        super().restore(checkpoint)
        self._traced = None

    def save(self, path: str | Path) -> None:
        """Write its whole state, atomically. It takes the place of any file at the path."""
        write_atomically(
            path, encode_learner(self.engine, self._bits, self.preset, self.seed, self.parameters)
        )

    @staticmethod
    def load(path: str | Path, **operators: object) -> "Learner":
        """It goes on just as the saved one would. Name its own operators, if it is to learn."""
        name_functions(operators)
        with reading(path, LEARNER, any_size=True) as text:
            saved = decode_learner(text)
            values = asdict(saved.parameters)
            learner = Learner(saved.bits, saved.actions, saved.preset, seed=int(saved.seed), **values)
            restore_learner(learner.engine, saved)
        if operators:
            require_functions(learner.parameters.operators)
        return learner

    def _review_memory(self) -> None:
        if is_review_due(self.engine) and (
            revision := Reviewer().review(self.engine, self.seed, lambda: False)
        ):
            with uninterrupted():
                revise(self.engine, revision, self.parameters)

    def _request(self, request: int) -> None:
        self.engine.request = request
        advance(self.engine)
        if self.parameters.operators:
            self.check_operators()
