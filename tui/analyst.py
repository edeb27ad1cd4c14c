"""Keeps an analysis of the session's latest view, made in a thread of its own."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from functools import partial
from time import monotonic
from typing import TYPE_CHECKING

from tui.views import Change
from tui.worker import Worker

if TYPE_CHECKING:
    from tui.session import Session
    from xcs_core.analysis import Analysis
    from xcs_core.views import PopulationView

REST = 6  # while the run moves, it rests this many times as long as it worked
LONGEST_REST = 3.0  # seconds


class Analyst(Worker):
    def __init__(self, session: Session) -> None:
        super().__init__("analysis")
        self.prepare: Callable[[Analysis], object] = lambda analysis: None
        self._session = session
        self._working = self._due = False

    def request(self) -> None:
        self._due = True
        if not self._working:
            self._working = True
            self._session.spawn(self._catch_up())

    async def _catch_up(self) -> None:
        session = self._session
        try:
            while self._due and (run := session.run):
                self._due, began = False, monotonic()
                analysis = await self.do(partial(self._analyse, run.view))
                if session.run and (session.run.serial, session.population) == (run.serial, run.population):
                    session.analysis = analysis
                    session.publish(Change.ANALYSIS)
                if session.stint:
                    rest = min(REST * (monotonic() - began), LONGEST_REST)
                    await asyncio.wait([asyncio.wrap_future(session.stint.ended)], timeout=rest)
        finally:
            self._working = False

    def _analyse(self, view: PopulationView) -> Analysis:
        from xcs_core.analysis import analyse

        analysis = self._session.analysis
        if analysis is None or analysis.view is not view:
            analysis = analyse(view)
        self.prepare(analysis)
        return analysis
