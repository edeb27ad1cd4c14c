"""XCS without a world, for a loop that has its own bit strings and rewards."""

from collections.abc import Iterable
from numbers import Real

import numpy as np
from numpy.typing import NDArray

from worlds import limits
from worlds.bits import text_words
from worlds.errors import InputError
from xcs_core.assembly import OLDER_ROWS, RAW_TRIALS, require_room, shared_parts
from xcs_core.curves import Curve
from xcs_core.engine.driving import ACT, CUT_OFF, FINISH, Pupil, serve
from xcs_core.engine.logs import Log
from xcs_core.engine.storing import new_population, read_rules
from xcs_core.parameters import configure
from xcs_core.preloading import preload
from xcs_core.rules import Rules

POPULATION_SIZE = 2000


class Learner:
    """Call `act` and `reward` in turn. Trials alternate between explore and exploit, as in a `Run`."""

    def __init__(
        self,
        bits: int,
        actions: int,
        preset: str = "barry",
        *,
        seed: int = 0,
        payoff_range: float = 1000.0,
        population: Rules | None = None,
        **changes: object,
    ) -> None:
        for name, count, most in (("bits", bits, limits.MESSAGE_BITS), ("actions", actions, limits.ACTIONS)):
            if not isinstance(count, int | np.integer) or not 1 <= count <= most:
                raise InputError(f"{name} must be a whole number from 1 to {most:,}, not {count!r}.")
        if not 1e-300 <= payoff_range <= limits.REWARD:
            raise InputError(f"payoff_range must be the span of the rewards, above 0, not {payoff_range!r}.")
        self.parameters = configure(preset, **changes)
        size = self.parameters.population_size or POPULATION_SIZE
        require_room(size, actions)
        shared = shared_parts(self.parameters, seed, int(bits))
        self._population = new_population(shared, 0, int(bits), int(actions), size, payoff_range)
        logs = {name: Log.of(RAW_TRIALS, OLDER_ROWS) for name in ("explore_log", "exploit_log")}
        self._pupil = Pupil(population=self._population, **logs)
        if population is not None:
            preload(self._population, population, self.parameters)

    @property
    def exploring(self) -> bool:
        """Whether this trial explores. Set it before the trial's first `act` to depart from taking turns."""
        return self._population.clock.exploring

    @exploring.setter
    def exploring(self, exploring: bool) -> None:
        self._population.clock.exploring = exploring

    @property
    def predictions(self) -> NDArray[np.float64]:
        """The prediction array of the last `act`."""
        return self._population.match_set.predictions.copy()

    def act(self, message: str | Iterable[int]) -> int:
        """Choose an action for a message such as "0110" or [0, 1, 1, 0]."""
        if not isinstance(message, str):
            message = "".join("1" if bit == 1 else "0" if bit == 0 else "?" for bit in message)
        self._population.message[:] = text_words(message, self._population.bits)
        self._serve(ACT)
        return self._population.action_set.action

    def reward(self, reward: float, terminal: bool = False, truncated: bool = False) -> None:
        """Pay the last action. The trial ends at a terminal state, or is cut off short of one."""
        members = self._population.action_set
        if not members.waiting:
            raise InputError("There is no action to reward. Call act first.")
        if not (isinstance(reward, Real) and abs(members.reward + float(reward)) <= limits.REWARD):
            raise InputError(f"A reward must be a number within ±{limits.REWARD:g}, not {reward!r}.")
        members.reward += float(reward)
        if terminal or truncated:
            self._serve(FINISH if terminal else CUT_OFF)

    def rules(self) -> Rules:
        return read_rules(self._population)

    def curve(self, exploit: bool = True) -> Curve:
        return (self._pupil.exploit_log if exploit else self._pupil.explore_log).curve()

    def _serve(self, request: int) -> None:
        self._pupil.request = request
        serve(self._pupil)
