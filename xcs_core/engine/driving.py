"""A population that is driven from outside, by a loop with its own messages and rewards."""

from xcs_core.engine.jit import entry_point
from xcs_core.engine.learning import NO_NEXT_STEP, cut_off, decide, pay
from xcs_core.engine.logs import Log, record
from xcs_core.engine.state import Population, clear, next_trial
from xcs_core.engine.structs import Struct

ACT, FINISH, CUT_OFF = range(3)


class Pupil(Struct):
    population: Population
    explore_log: Log
    exploit_log: Log
    request: int


@entry_point
def serve(pupil: Pupil) -> None:
    population, clock = pupil.population, pupil.population.clock
    if pupil.request == ACT:
        decide(population)
        return
    if pupil.request == FINISH:
        pay(population, NO_NEXT_STEP)
    else:
        cut_off(population)
    log = pupil.explore_log if clock.exploring else pupil.exploit_log
    record(log, population.tally, population.macroclassifiers)
    clear(population.tally)
    next_trial(clock)
