"""Drive a headless workbench."""

from contextlib import asynccontextmanager, chdir
from pathlib import Path
from tempfile import TemporaryDirectory

from tui.app import Workbench
from tui.session import Session
from tui.settings import Settings
from worlds import load_world


@asynccontextmanager
async def workbench(world="corridor:5", size=(80, 24), setup=None, folder=None, settings=None, **options):
    """A Pilot of a workbench whose run is ready. It works in `folder`, or else in a scratch one."""
    path = world.absolute() if isinstance(world, Path) else None
    session = Session(load_world(world) if isinstance(world, str | Path) else world, setup, path)
    with TemporaryDirectory() as scratch, chdir(folder or scratch):
        app = Workbench(session, settings or Settings(theme="dark"), **options)
        try:
            async with app.run_test(size=size, notifications=True) as pilot:
                await settle(pilot)
                yield pilot
        finally:
            app.autosave.slot.release()
            session.close()


async def settle(pilot):
    """Wait until all that was asked for is done and painted. The run must be paused, or have an end."""
    session = pilot.app.session
    while True:
        await session.settled()
        await pilot.pause(0)
        await pilot.pause(0)
        if not session.busy:
            return


async def answer(pilot, text):
    """Replace what the focused field holds, and press Enter."""
    await pilot.pause(0)
    pilot.app.focused.value = text
    await pilot.pause(0)
    await pilot.press("enter")
    await settle(pilot)


def screen_text(app):
    update = app.screen._compositor.render_update(full=True, screen_stack=app._background_screens)
    return "\n".join("".join(strip.text for strip in line) for line in update.strips)
