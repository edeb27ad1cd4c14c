"""Two runs in the panes at once, and the curves that are kept."""

import re

import numpy as np
import pytest

from tests.tui.driving import answer, screen_text, settle, workbench
from tui.session.compared import ComparedRun
from worlds import InputError
from xcs_core import Run
from xcs_core.analysis import analyse, diff


async def do(pilot, *keys):
    for key in keys:
        await pilot.press(key)
        await settle(pilot)
    return screen_text(pilot.app)


async def test_a_snapshot_of_another_seed_is_beside_the_run_in_every_pane():
    a, b = Run("corridor:5", seed=1), Run("corridor:5")
    a.run(3), b.run(200)
    one, other = (analyse(run.populations[0].view()).coverage for run in (a, b))
    async with workbench("corridor:5", trials=200) as pilot:
        a.save("a.json")
        await do(pilot, "|", "s")
        await answer(pilot, "a.json")
        text = await do(pilot)
        assert re.search(rf"A a\.json +3 +\S+ +\S+ +{len(a.rules())} ", text)
        assert re.search(rf"B .*this run\) +200 +\S+ +\S+ +{len(b.rules())} ", text)

        only_b = (one.wrong | (one.greedy < 0)) & ~other.wrong & other.live
        assert len(re.findall("A[✗?]B✓", await do(pilot, "1"))) == only_b.sum() > 0

        assert f"A {one.right.sum()} of 20 right · B {other.right.sum()} of 20 right" in await do(pilot, "3")
        await do(pilot, "ctrl+y", "t")
        copied = [float(line.split(",")[-1] or "nan") for line in pilot.app.clipboard.splitlines()[1:]]
        np.testing.assert_allclose(copied, one.prediction[one.live].ravel())

        text = await do(pilot, "V", "V")
        assert "only in B" in text and "born" not in text
        assert "Nothing to compare with" in await do(pilot, "|", "x")


async def test_a_run_is_never_compared_with_itself_and_curves_stay_with_their_world():
    async with workbench("corridor:5", trials=20) as pilot:
        session = pilot.app.session
        await do(pilot, "L", "|", "b")
        first, second = session.compared.run.setup.preset, session.run.setup.preset
        await do(pilot, "ctrl+r")
        assert (session.run.setup.preset, session.compared.run.setup.preset) == (first, second)
        assert first != second and [second in kept.label for kept in session.kept] == [True]

        await do(pilot, "2", "c", "o")
        await answer(pilot, "corridor:6")
        assert session.compared is None and [first in kept.label for kept in session.kept] == [True]
        await do(pilot, "o")
        await answer(pilot, "woods1")
        assert session.kept == ()


def test_states_that_hold_a_memory_are_beside_the_look_alikes_of_a_run_with_none():
    plain, remembering = Run("woods101"), Run("woods101", "adaptive", memory="learnt")
    remembering.run(200)
    view = remembering.populations[0].view()
    rows = ComparedRun("A", plain).rows_beside(view)
    beside = {
        name: plain.world.states[row].id
        for name, row in zip(view.problem.index, rows, strict=True)
        if row >= 0
    }
    assert {beside[name] for name in view.problem.index if "[" in name} >= {"2,1", "4,1"}
    assert all(name.startswith(other) for name, other in beside.items())
    with pytest.raises(InputError, match="A memory adds bits"):
        diff(plain.inspect(), analyse(view))
