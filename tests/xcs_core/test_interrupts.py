"""Ctrl+C may come between any two lines. The run must then go on as if it had not."""

import signal
import sys
from collections import Counter
from contextlib import suppress
from pathlib import Path

import pytest

import xcs_core
from xcs_core import Breakpoints, Run, Timeline
from xcs_core.parameters import configure

PACKAGE = str(Path(xcs_core.__file__).parent)


def interrupt(action, at=None):
    """Press Ctrl+C at a (line, visit) of the package's code. Returns how often each line was visited."""
    visits = Counter()

    def trace(frame, event, _):
        line = frame.f_code.co_filename, frame.f_lineno
        if event == "line":
            visits[line] += 1
            if (line, visits[line]) == at:
                signal.raise_signal(signal.SIGINT)
        return trace if line[0].startswith(PACKAGE) else None

    tracer, handler = sys.gettrace(), signal.signal(signal.SIGINT, signal.default_int_handler)
    sys.settrace(trace)
    try:
        with suppress(KeyboardInterrupt):
            action()
            assert not at or visits[at[0]] < at[1], "Ctrl+C was swallowed"
    finally:
        sys.settrace(tracer)
        signal.signal(signal.SIGINT, handler)
    return visits


ACTIONS = {
    "step": lambda timeline: timeline.step(),
    "advance": lambda timeline: timeline.advance(steps=5, breakpoints=Breakpoints(born=True, pattern="1")),
    "back": lambda timeline: timeline.back(20),
    "watch": lambda timeline: timeline.run.watch("#1###", 0),
}


@pytest.mark.parametrize("action", ACTIONS.values(), ids=ACTIONS)
def test_an_interrupted_timeline_goes_on_unharmed(action):
    def state():
        view = timeline.run.populations[0].view()
        return view.parameters, view.rules.table.tobytes()

    timeline = Timeline(Run("corridor:5"))
    timeline.advance(steps=100)
    timeline.edit(parameters=configure(discount=0.5))
    timeline.go_to(0)
    calm = {timeline.step().time: state() for _ in range(110)}
    timeline.go_to(99)
    for line, visits in interrupt(lambda: action(timeline)).items():
        timeline.go_to(99)
        interrupt(lambda: action(timeline), at=(line, (visits + 2) // 3))
        assert timeline.run.time == 0 or state() == calm[timeline.run.time]
        assert calm[timeline.step().time] == state()
        timeline.advance(steps=110 - timeline.run.time)
        assert state() == calm[110]


def test_a_suspicion_that_was_never_judged_does_not_slow_the_run(monkeypatch):
    run, calls = Run("corridor:5"), []
    run.engine.observer.suspected = True
    advance = xcs_core.run.advance
    monkeypatch.setattr("xcs_core.run.advance", lambda agent: calls.append(advance(agent)))
    run.run(steps=100)
    assert len(calls) == 1
