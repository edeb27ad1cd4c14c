"""A guess at the hidden states behind the messages, fitted to experience by Baum and Welch's method."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from xcs_core.engine.memory.inference import Trellis, infer
from xcs_core.engine.rng import Rng
from xcs_core.memory.sequence import Numbers, StepSequence

_FIRST_DOUBT = 0.3  # steps imagined in each row of a block, so that a wrong labelling can be undone
_LAST_DOUBT = 1e-4
_BORROWING = 30  # how much more doubt goes along the links that other actions use
_MOST_ROUNDS = 30
_SETTLED = 5e-5  # a gain in log likelihood, for each step, that is too small to go on for
# Charges, in log likelihood. A transition that only fits chance gains about 0.5.
_COST_OF_A_TRANSITION = 1.5
_COST_OF_A_LINK = 8.0  # between two states, under whatever actions


def _bounds(sizes: Numbers) -> Numbers:
    return np.concatenate([[0], np.cumsum(sizes)])


@dataclass
class Search:
    """What all the models of one search share."""

    sequence: StepSequence
    random: np.random.Generator
    work_left: int  # transitions to follow


class HiddenModel:
    """Each hidden state sends one message. Those of symbol s are numbered `first[s] : first[s + 1]`.

    A transition is an entry of `source`, `action`, `target`, `chances` and `counts`. There is one for each
    kind of step that was met, and each pair of hidden states that it might have joined.
    """

    states: Numbers  # once it is fitted: one likely path, with a hidden state for each symbol

    def __init__(self, search: Search, sizes: Numbers) -> None:
        """With so many states for each symbol, and not yet fitted."""
        self.search, self.sizes, self.first, self.misleads = search, sizes, _bounds(sizes), sizes > 1
        self.sequence = sequence = search.sequence
        self.symbol = np.repeat(np.arange(len(sizes)), sizes)  # of each hidden state

        before, after = sequence.symbols[sequence.examples], sequence.symbols[sequence.examples + 1]
        areas = sizes[before] * sizes[after]
        blocks = _bounds(areas)
        self._kind = kind = np.repeat(np.arange(len(areas)), areas)
        self._widths = sizes[after][kind]
        row, column = np.divmod(np.arange(len(kind)) - blocks[kind], self._widths)
        self.source, self.target = self.first[before][kind] + row, self.first[after][kind] + column
        self.action = sequence.actions[sequence.examples][kind]
        self.chances, self.counts = np.zeros((2, len(kind)))

        count = len(self.symbol)
        self._rows = self.source * (sequence.choices + 1) + self.action  # each one's chances add up to 1
        links, self._link = np.unique(self.source * count + self.target, return_inverse=True)
        # For each link, a number that it shares with the others from its state to the same message.
        self._fan = np.unique(links - links % count + self.symbol[links % count], return_inverse=True)[1]
        places = _bounds(sizes[sequence.symbols])
        self._trellis = Trellis(
            first=places,
            blocks=blocks[sequence.kinds],
            chances=self.chances,
            rng=Rng(state=search.random.integers(2**63)),
            forward=np.zeros(places[-1]),
            backward=np.zeros(places[-1]),
            counts=self.counts,
            drawn=np.zeros(len(sequence.symbols), np.int64),
        )

    @classmethod
    def labelled(cls, search: Search, labels: Numbers) -> "HiddenModel":
        """Steps with the same message and label begin in the same hidden state."""
        symbols, span = search.sequence.symbols, int(labels.max()) + 1
        used = np.bincount(symbols * span + labels, minlength=search.sequence.symbol_count * span) > 0
        ranks = used.reshape(-1, span).cumsum(axis=1)
        model, within = cls(search, ranks[:, -1]), ranks[symbols, labels] - 1
        entries = model._trellis.blocks + within[:-1] * model.sizes[symbols[1:]] + within[1:]
        model.counts[:] = np.bincount(entries, minlength=len(model.counts))
        model._fit()
        return model

    @classmethod
    def resumed(cls, search: Search, transitions: Numbers) -> "HiddenModel":
        """From the `transitions` of a model of other steps."""
        sizes = np.ones(search.sequence.symbol_count, np.int64)
        np.maximum.at(sizes, transitions[:, [0, 3]], transitions[:, [1, 4]] + 1)
        model = cls(search, sizes)
        counts = {tuple(row[:5]): row[5] for row in transitions.tolist()}
        model.counts[:] = [counts.get(tuple(row), 0) for row in model._described()[:, :5].tolist()]
        model._fit()
        return model

    @property
    def transitions(self) -> Numbers:
        """Those in use that tell states apart: a symbol, its state, an action, the next two, a count."""
        telling = self.misleads[self.symbol[self.source]] | self.misleads[self.symbol[self.target]]
        return np.ascontiguousarray(self._described()[telling & (self.counts > 0.5)])

    def _described(self) -> Numbers:
        before, after = self.symbol[self.source], self.symbol[self.target]
        states = self.source - self.first[before], self.target - self.first[after]
        return np.column_stack(
            [before, states[0], self.action, after, states[1], self.counts.round().astype(np.int64)]
        )

    def _fit(self) -> None:
        doubt, before = _FIRST_DOUBT, -np.inf
        for _ in range(_MOST_ROUNDS if self.misleads.any() else 1):
            self._improve(doubt)
            if self._trellis.log_likelihood - before < 0.5 + _SETTLED * len(self.sequence):
                break
            doubt, before = max(doubt / 4, _LAST_DOUBT), self._trellis.log_likelihood
        self._trellis.last_pass = True
        self._improve(_LAST_DOUBT)
        self.states = self.first[self.sequence.symbols] + self._trellis.drawn
        self.search.work_left -= self._trellis.work

    def _improve(self, doubt: float) -> None:
        links = np.bincount(self._link, self.counts)
        usual = links / (np.bincount(self._fan, links)[self._fan] + 1)
        weights = self.counts + doubt * (1 / self._widths + _BORROWING * usual[self._link])
        self.chances[:] = weights / np.bincount(self._rows, weights)[self._rows]
        self.counts[:] = 0
        infer(self._trellis)

    @cached_property
    def score(self) -> float:
        """How well it explains the experience, less a charge for each transition that it needs."""
        transitions, links = (
            np.minimum(uses, 1).sum() for uses in (self.counts, np.bincount(self._link, self.counts))
        )
        return float(
            self._trellis.log_likelihood - _COST_OF_A_TRANSITION * transitions - _COST_OF_A_LINK * links
        )

    @cached_property
    def visits(self) -> NDArray[np.float64]:
        return np.bincount(self.source, self.counts, len(self.symbol)).astype(np.float64)

    @cached_property
    def _in_use(self) -> Numbers:
        return np.flatnonzero(self.counts > 0.5)

    def gains_of_merging(self, symbol: int) -> NDArray[np.float64]:
        """About how much the score would rise if two of a message's states were one, for each pair.

        Each step is judged as if the two were merged there alone, as Petrov and others do for grammars.
        A pair that cannot gain has −inf.
        """
        begin, end = self.first[symbol : symbol + 2]
        places = self._trellis.first[self.sequence.times_of[symbol]] + np.arange(end - begin)[:, None]
        forward, backward = self._trellis.forward[places], self._trellis.backward[places]
        visits, gains = self.visits[begin:end] + 1e-9, np.full((end - begin, end - begin), -np.inf)
        saved = self._savings(begin, end)
        present, shares = forward > 1e-3, visits[:, None] / (visits[:, None] + visits)
        # As log(1 + x) ≤ x, this bounds what the steps add. It rules out most pairs.
        crossed = np.einsum("it,jt", forward, backward)  # `@` would start threads, and take far longer
        half = shares.T * (crossed - (forward * backward * present).sum(axis=1)[:, None])
        for one, other in np.argwhere(np.triu(saved + half + half.T > -1e-3, 1)).tolist():
            at, share = np.flatnonzero(present[one] | present[other]), shares[one, other]
            moved = forward[other, at] * share - forward[one, at] * (1 - share)
            change = moved * (backward[one, at] - backward[other, at])
            loss = -np.log(np.maximum(1 + change, 1e-9)).sum()
            gains[one, other] = saved[one, other] - loss
        return gains

    def _savings(self, begin: int, end: int) -> NDArray[np.float64]:
        """For each two of these states, the charges for the transitions and links that they both have."""
        saved = np.full((end - begin, end - begin), _COST_OF_A_LINK)
        for near, far in ((self.source, self.target), (self.target, self.source)):
            used = self._in_use[(begin <= (ends := near[self._in_use])) & (ends < end)]
            for cost, kinds in ((_COST_OF_A_TRANSITION, self._kind[used]), (_COST_OF_A_LINK, 0)):
                ways, way = np.unique(kinds * len(self.symbol) + far[used], return_inverse=True)
                uses = np.zeros((end - begin, len(ways)))
                uses[near[used] - begin, way] = 1
                saved += cost * uses @ uses.T
        return saved
