"""A run's whole state, copied in memory."""

from array import array
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from xcs_core.engine.agent.state import Agent
from xcs_core.engine.copying import Bytes, Copier
from xcs_core.engine.jit.structs import Struct, address
from xcs_core.engine.recording.logs import Log
from xcs_core.engine.storing import make_room


class AgentMemory:
    """An agent's parts as they are linked now, and where all that can change in them lies."""

    def __init__(self, agent: Agent, earlier: "AgentMemory | None") -> None:
        self._links = [(part, vars(part)) for part in agent.parts() if part is not agent.observer]
        # Few of a hierarchy's thousands of parts will have been given other arrays since an earlier one.
        self._locate(earlier._spans if earlier else {})

    def __getstate__(self) -> dict[str, Any]:
        return {"_links": self._links, "size": self.size, "_spans": {}}  # The addresses will be others.

    @property
    def is_current(self) -> bool:
        return all(vars(part) is links for part, links in self._links)

    def _locate(self, known: dict[int, bytes]) -> None:
        self._spans = {id(links): known.get(id(links)) or _spans_of(part) for part, links in self._links}
        self._copier = Copier.of(*np.frombuffer(b"".join(self._spans.values()), np.int64).reshape(-1, 2).T)
        self.size = self._copier.size

    def packed(self) -> Bytes:
        return self._copier.read()

    def unpack(self, copy: Bytes) -> None:
        for part, links in self._links:
            if vars(part) is not links:
                part.relink(links)
        if not self._spans:
            self._locate({})
        self._copier.write(copy)


def _spans_of(part: Struct) -> bytes:
    """The address and the length of each array that can change."""
    spans = ((address(each), each.nbytes) for each in part.mutable_arrays().values() if each.size)
    return array("q", chain.from_iterable(spans)).tobytes()


class Checkpoint(NamedTuple):
    """It also records which parts the agent had, so it can be restored after its hierarchy is revised."""

    time: int
    single_trials: int
    agent: Agent
    memory: AgentMemory
    contents: Bytes
    attributes: dict[str, Any]  # of the run

    @property
    def size(self) -> int:
        return len(self.contents)


def copy_agent(agent: Agent, twin: Agent) -> None:
    """The twin must be new, and have the same world, parameters and members."""
    for ours, theirs in zip(agent.members, twin.members, strict=True):
        theirs.set(log=Log.of(len(ours.log.recent), len(ours.log.older)))
        theirs.population.grows = ours.population.grows
        make_room(theirs.population, ours.population.size_limit, ours.population.draft - 1)
    for part, copy in zip(agent.parts(), twin.parts(), strict=True):
        if part is not agent.observer:
            copy.fill(part.mutable_arrays())
