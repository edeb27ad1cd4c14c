"""The bounds that spare a review most of its tests must never rule out one that would have counted."""

import numpy as np
import pytest

from xcs_core.memory.model import HiddenModel, Search
from xcs_core.memory.sequence import StepSequence
from xcs_core.memory.splitting import _log_chance, _UncertainSteps


@pytest.fixture(params=range(3))
def model(request):
    """Of a walk round a ring of 12 places with 4 messages, whose places are sometimes split in two."""
    generator = np.random.default_rng(request.param)
    actions = generator.integers(2, size=2001)
    places = np.cumsum(np.append(0, np.where(generator.random(2001) < 0.1, 0, 2 * actions - 1))) % 12
    symbols = generator.permutation(12)[places] % 4 + 1
    symbols[[0, -1]], actions[[0, -1]] = 0, 2
    labels = (2 * places + (places % 3 == 0) * generator.integers(2, size=len(places))) * (symbols > 0)
    return HiddenModel.labelled(
        Search(StepSequence(symbols, actions, np.zeros(2001), 2), generator, 0), labels
    )


def test_no_two_sides_differ_more_than_the_bound_and_two_pasts_meet_it(model):
    uncertain, history = _UncertainSteps(model), np.roll(model.states[:-1], 1)
    for sides in (history % 2 == 0, history > np.median(history)):
        bounds, exact = uncertain.least_log_chances(history), uncertain.least_log_chances(sides)
        for state in np.unique(model.states[uncertain.steps]):
            steps, actions, outcomes = uncertain.of(state)
            chance = _log_chance(sides[steps], actions, outcomes)
            assert bounds[state] <= chance == pytest.approx(exact[state], abs=0.01)


def test_only_pairs_that_would_lose_are_left_untried(model, monkeypatch):
    symbols, savings = np.flatnonzero(model.misleads), model._savings
    found = np.concatenate([model.gains_of_merging(symbol).ravel() for symbol in symbols])
    monkeypatch.setattr(model, "_savings", lambda *states: savings(*states) + 1e6)
    every = np.concatenate([model.gains_of_merging(symbol).ravel() for symbol in symbols]) - 1e6
    assert (every > 0).any() and np.isfinite(found).sum() < np.isfinite(every).sum()
    assert np.maximum(found, 0) == pytest.approx(np.maximum(every, 0), abs=1e-6)
