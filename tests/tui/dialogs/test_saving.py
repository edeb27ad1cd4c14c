"""Opening, saving, quitting and recovering: nothing is lost, and nothing is replaced unasked."""

import errno
import os
from pathlib import Path
from xml.etree import ElementTree

import pytest
from msgspec.structs import replace

from tests.tui.driving import answer, screen_text, settle, workbench
from tui.session.autosave import FOLDER, KEPT_RUNS, claim_orphan
from worlds import load_world, save_world
from worlds.support.claims import NameClaim
from xcs_core import Breakpoints, Run
from xcs_core.snapshots.text import encode

NASTY = "[bold]x[/]\x1b[2J../y"


def rename(session, name):
    session.edit(replace(session.world, name=name))


def notes(app):
    return [note.message for note in app._notifications]


async def test_a_snapshot_is_saved_and_opened_again():
    async with workbench(trials=30) as pilot:
        session = pilot.app.session
        rules = list(session.run.view.rules)
        await pilot.press("w", "s", "enter")
        await settle(pilot)
        assert list(Run.load("saves/corridor-5-trial-30.json").rules()) == rules

        await pilot.press("o")
        await answer(pilot, "corridor:1")
        assert (session.world.name, session.run.trials) == ("corridor:1", 0)
        Path("broken.json").write_text('{"format": "xcsw-snapshot"')
        await pilot.press("o")
        await answer(pilot, "broken")
        assert session.world.name == "corridor:1" and "broken.json" in notes(pilot.app)[-1]
        await pilot.press("o")
        await answer(pilot, "trial-30")
        assert (session.world.name, list(session.run.view.rules)) == ("corridor:5", rules)


async def test_no_file_is_replaced_unasked(tmp_path):
    path = tmp_path / "mine.json"
    save_world(load_world("corridor:2"), path)
    async with workbench(path, folder=tmp_path) as pilot:
        session = pilot.app.session
        rename(session, "second")
        await pilot.press("w", "enter")
        await settle(pilot)
        assert load_world(path).name == "second" and not session.document.unsaved

        path.write_text("someone else's")
        os.utime(path, (1, 1))
        rename(session, "third")
        await pilot.press("w", "enter")
        assert "has changed" in screen_text(pilot.app)
        await pilot.press("n")
        await answer(pilot, "./mine")
        await pilot.press("enter")  # the cursor starts on keeping it
        await settle(pilot)
        assert path.read_text() == "someone else's" and session.document.unsaved

        await pilot.press("q")
        assert "Unsaved world" in screen_text(pilot.app)
        await pilot.press("escape")
        assert not pilot.app.quit_by_user
        await pilot.press("q", "d")
        assert pilot.app.quit_by_user


async def test_a_full_disk_is_reported_and_harms_nothing(monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    async with workbench(trials=5) as pilot:
        app, slot = pilot.app, pilot.app.autosave.slot
        await app.autosave.tick()
        monkeypatch.setattr(os, "fsync", full)
        rename(app.session, "edited")
        app.session.playback.run_trials(5)
        await settle(pilot)
        await app.autosave.tick()
        await app.autosave.tick()
        await pilot.press("q", "s", "enter")
        await settle(pilot)
        assert ["No space left" in note for note in notes(app)] == [True, True]
        assert not app.quit_by_user and app.session.document.unsaved
        assert Run.load(slot.run).trials == 5

        monkeypatch.undo()
        await app.autosave.tick()
        assert (Run.load(slot.run).trials, load_world(slot.world).name) == (10, "edited")


async def test_the_engine_is_free_while_an_autosave_is_put_into_text(monkeypatch):
    def encode_later(snapshot):
        runner = pilot.app.session.runner
        runner.submit(lambda: runner.move(lambda timeline: timeline.go_to_trial(2))).result(timeout=5)
        yield from encode(snapshot)

    async with workbench(trials=5) as pilot:
        autosave, rules = pilot.app.autosave, list(pilot.app.session.run.view.rules)
        with monkeypatch.context() as patch:
            patch.setattr("xcs_core.run.encode", encode_later)
            await autosave.tick()
        assert list(Run.load(autosave.slot.run).rules()) == rules
        await autosave.tick()
        assert Run.load(autosave.slot.run).trials == 2


async def test_a_folder_that_cannot_be_written_is_reported(tmp_path):
    (tmp_path / "saves").write_text("a file in the way")
    async with workbench(trials=5, folder=tmp_path) as pilot:
        await pilot.app.autosave.tick()
        await pilot.press("w", "s", "enter")
        assert "Autosave failed" in notes(pilot.app)[0] and "not a folder" in screen_text(pilot.app)
        await answer(pilot, "./here")
        assert Run.load("here.json").trials == 5


async def test_work_is_offered_back_only_once_its_workbench_is_gone(tmp_path):
    async with workbench("corridor:3", trials=20, folder=tmp_path) as pilot:
        draft = replace(pilot.app.session.world, name="draft", edges=())
        pilot.app.session.edit(draft)
        await pilot.app.autosave.tick()
        assert claim_orphan() is None
    async with workbench(folder=tmp_path) as pilot:
        session = pilot.app.session
        assert "It left a run and an" in screen_text(pilot.app)
        await pilot.press("r")
        await settle(pilot)
        assert (session.world, session.document.unsaved) == (draft, True)
        assert (session.run.world.name, session.run.trials) == ("corridor:3", 20)
        assert sorted(FOLDER.glob("*.json")) == sorted(pilot.app.autosave.slot.files)

        for old in range(KEPT_RUNS + 2):
            (FOLDER / f"{old}.run.json").touch()
            os.utime(FOLDER / f"{old}.run.json", (old, old))
        [kept] = pilot.app.autosave.finish(clean=True)
        assert Run.load(kept).trials == 20 and claim_orphan() is None
        assert len(list(FOLDER.iterdir())) == KEPT_RUNS


async def test_a_crash_leaves_the_work_to_be_offered_back(tmp_path):
    with pytest.raises(ZeroDivisionError):
        async with workbench(trials=7, folder=tmp_path) as pilot:
            rename(pilot.app.session, "edited")
            await pilot.app.session.open_run(lambda: 1 / 0)
            await pilot.app._exception_event.wait()
            pilot.app.autosave.finish(clean=pilot.app.quit_by_user)
            slot = claim_orphan()
            kept = Run.load(slot.run).trials, load_world(slot.world).name
            slot.release()
    assert kept == (7, "edited")


async def test_names_stay_text_on_screen_and_in_files():
    async with workbench(size=(160, 48)) as pilot:
        rename(pilot.app.session, NASTY)
        pilot.app.notify(NASTY)
        await settle(pilot)
        assert screen_text(pilot.app).count("[bold]x[/]") >= 2 and "\x1b" not in screen_text(pilot.app)
        await pilot.press("W", "p", "enter")
        await settle(pilot)
        [picture] = Path("saves").iterdir()
        assert picture.name == "bold-x-2J-y.svg"
        assert "[bold]x[/]" in "".join(ElementTree.parse(picture).getroot().itertext())


async def test_the_example_snapshot_opens_by_name():
    async with workbench() as pilot:
        await pilot.press("o")
        await answer(pilot, "example:collapsed")
        assert (pilot.app.session.world.name, pilot.app.session.run.trials) == ("corridor:20", 300)


async def run_in_turn(pilot, *worlds):
    for trials, world in enumerate(worlds, 11):
        await pilot.press("o")
        await answer(pilot, world)
        pilot.app.session.playback.run_trials(trials)
        await settle(pilot)


async def test_every_replaced_run_is_kept_and_offered_again(tmp_path):
    async with workbench("corridor:3", trials=10, folder=tmp_path) as pilot:
        session, autosave = pilot.app.session, pilot.app.autosave
        rules = list(session.run.view.rules)
        await run_in_turn(pilot, "corridor:4", "corridor:6")
        assert "Kept corridor:4 barry seed 0, trial 11" in notes(pilot.app)[-1]
        await autosave.tick()
        assert [bool(each.run) for each in session.replaced] == [False, True]
        await pilot.press("o")
        assert "corridor:3 barry seed 0, trial 10" in screen_text(pilot.app)
        await answer(pilot, "earlier run 2")
        assert (session.world.name, list(session.run.view.rules)) == ("corridor:3", rules)
        await pilot.press("ctrl+r")
        await settle(pilot)
        assert session.run.trials == 12
        await pilot.press("R")
        await settle(pilot)
        assert [Run.load(file).trials for file in autosave.finish(clean=True)] == [11, 10, 12]


async def test_recovery_brings_back_all_that_the_workbench_held_even_without_flock(tmp_path, monkeypatch):
    monkeypatch.delattr("fcntl.flock")

    def held(session):
        curves = [(each.label, each.curve.steps.tolist(), each.optimal_steps) for each in session.kept]
        earlier = [(each.label, list(each.load().rules())) for each in session.replaced]
        document = session.document
        return session.playback.breakpoints, curves, earlier, document.done, document.world, document.undone

    async with workbench("corridor:3", trials=10, folder=tmp_path) as pilot:
        session = pilot.app.session
        await run_in_turn(pilot, "corridor:4", "maze4")
        session.keep_curve()
        session.playback.breakpoints = Breakpoints(state=4, pattern="1#", born=True)
        editor = pilot.app.main_screen.panes["editor"].editor
        for name in "ab":
            editor.apply(
                replace(editor.world, name=name, edges=editor.world.edges[:5] + editor.world.edges[6:])
            )
        editor.undo()
        await pilot.app.autosave.tick()
        before = held(session)
        assert all(before) and not notes(pilot.app)[-1].startswith("Autosave")
    for _ in range(2):  # the second workbench is cut off too
        async with workbench(folder=tmp_path) as pilot:
            await pilot.press("r")
            await settle(pilot)
            assert held(pilot.app.session) == before and pilot.app.session.run.trials == 12
            pilot.app.main_screen.panes["editor"].editor.undo()
            assert pilot.app.session.world == load_world("maze4")


async def test_a_name_that_a_command_has_claimed_is_refused():
    async with workbench(trials=5) as pilot:
        with NameClaim.on("a.json"):
            await pilot.press("w", "s")
            await answer(pilot, "./a")
        assert "in use by process" in screen_text(pilot.app) and not Path("a.json").exists()
