"""Watching a hierarchy find its subgoals, and being told when they came from the exact answer."""

import pytest

from tests.tui.driving import screen_text, settle, workbench
from tests.xcs_core.discovery.drawn import line
from xcs_core.analysis.diagnosis.health import Health, HealthSummary
from xcs_core.editing.edits import Ban
from xcs_core.spec import RunSpec


async def do(pilot, *keys):
    await pilot.press(*keys)
    await settle(pilot)
    return screen_text(pilot.app)


async def test_a_discovery_is_stopped_at_explained_undone_and_copied():
    async with workbench("corridor:12,subgoals=0", (160, 48), RunSpec(agent="feudal")) as pilot:
        session = pilot.app.session
        assert "Knows 0 of 25 states; 0 segments" in await do(pilot, "1")
        await do(pilot, "B", "s", "enter")
        screen = await do(pilot, "space")
        assert "A first end" in screen
        assert "24: it is the best end known" in screen
        found = session.run.territory.segments
        assert "0 segments" in await do(pilot, "b", "1")
        await do(pilot, "s")
        await do(pilot, "1", "K")
        assert session.world.segments == found != ()
        await do(pilot, "u")
        assert session.world.segments == ()


async def test_suggested_segments_are_labelled_and_leave_the_world_alone():
    setup = RunSpec.of(agent="feudal", segments="suggested")
    async with workbench("corridor:12,subgoals=4", (160, 48), setup) as pilot:
        screen = await do(pilot, "s", "1")
        assert "exact-answer segments" in screen
        assert "is from the exact answer" in await do(pilot, "s")
        assert pilot.app.session.world.segments[0].subgoals == ("4",)


async def test_a_managers_step_says_that_the_map_has_chosen():
    setup = RunSpec.of(agent="feudal", segments="suggested")
    async with workbench("corridor:25", (80, 24), setup) as pilot:
        screen = await do(pilot, "4", "s")
        assert "is a null call" in screen
        assert "The map gives this state to segment 1, so no call changes the route." in screen
        assert "after a null call" in await do(pilot, "s")
        assert "The map gives" not in await do(pilot, "s")


async def test_a_fork_is_marked_and_explained_and_its_turn_is_copied():
    async with workbench(line(600, 1000, start=7, length=16), (160, 48), RunSpec(agent="feudal")) as pilot:
        session = pilot.app.session
        session.playback.move(lambda timeline: timeline.advance(43))
        screen = await do(pilot, "s", "1")
        assert "7◇" in screen
        # The editor says it of the cursor's state, and the step view of the top's.
        assert screen.count("A fork. The rival route by 8 to 16 keeps 84.02% of its worth.") == 2
        await do(pilot, "K")
        assert session.world.segments[-1].subgoals == ("8",)


@pytest.mark.filterwarnings("ignore:.*dropped populations")
async def test_the_run_stops_where_a_discovery_drops_a_ban():
    async with workbench("corridor:12,subgoals=0", (80, 24), RunSpec(agent="feudal")) as pilot:
        await do(pilot, "s")
        pilot.app.session.playback.move(lambda timeline: timeline.edit(Ban("000000")))
        await settle(pilot)
        assert "Dropped populations held 1 ban." in await do(pilot, "space")
        await do(pilot, "b")
        assert len(pilot.app.session.run.bans) == 1


async def test_no_alarm_is_raised_for_a_collapsed_population_that_makes_no_move():
    async with workbench("corridor:12,subgoals=0", (80, 24), RunSpec(agent="feudal")) as pilot:
        session = pilot.app.session
        session.playback.move(lambda timeline: timeline.advance(10))
        await do(pilot, "1")
        for name, alarms in (("elsewhere", 0), ("top", 0), ("segment 1", 1)):
            session.analyst.findings = [HealthSummary(name, Health.COLLAPSED, "", costly=True)]
            pilot.app.screen._offer_long_chain()
            await pilot.pause()
            assert len(pilot.app._notifications) == alarms
