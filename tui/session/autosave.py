"""Keep a workbench's work on disk, so that it can be recovered after a crash.

Each workbench writes STEM.run.json, STEM.world.json, STEM.extras.json and a STEM.earlier-*.json for each
replaced run. Its claim is STEM.lock. A clean exit removes that, so a lapsed claim marks work to recover.
"""

import glob
import secrets
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from itertools import count
from pathlib import Path
from threading import Lock
from time import monotonic

from tui.session.document import modified_at
from tui.session.extras import Extras, ExtrasWriter
from tui.session.replaced import ReplacedRun
from tui.session.session import Session
from worlds.io.files import save_world
from worlds.model import World
from worlds.support.claims import NameClaim
from worlds.support.errors import InputError
from worlds.support.storage import SAVES, read_bytes, write_atomically
from worlds.support.text import file_stem

FOLDER = SAVES / "autosave"
INTERVAL = 3.0  # seconds between looks at what has changed
RUN_INTERVAL = 20.0  # and between saves of a moving run
KEPT_RUNS = 5  # so many workbenches that ended cleanly keep their runs


@dataclass
class AutosaveSlot:
    """One workbench's files."""

    lock: Path
    _held: NameClaim | None = None

    @property
    def run(self) -> Path:
        return self.lock.with_suffix(".run.json")

    @property
    def world(self) -> Path:
        return self.lock.with_suffix(".world.json")

    @property
    def extras(self) -> Path:
        return self.lock.with_suffix(".extras.json")

    @property
    def earlier(self) -> list[Path]:
        return sorted(self.lock.parent.glob(f"{glob.escape(self.lock.stem)}.earlier-*.json"))

    @property
    def files(self) -> list[Path]:
        return [path for path in (self.run, self.world, *self.earlier, self.extras) if path.exists()]

    def claim(self) -> None:
        self._held = self._held or NameClaim(self.lock, FOLDER)

    def release(self, *remove: Path) -> None:
        _remove(*remove)
        if self._held:
            self._held.release(keep_file=True)
            self._held = None


def _remove(*paths: Path) -> None:
    for path in paths:
        with suppress(OSError):
            path.unlink()


def claim_orphan() -> AutosaveSlot | None:
    """The newest work whose workbench is gone."""
    for lock in sorted(FOLDER.glob("*.lock"), reverse=True):
        slot = AutosaveSlot(lock)
        with suppress(InputError, OSError):
            if slot.files:
                slot.claim()
                return slot
    return None


class Autosave:
    def __init__(self, session: Session) -> None:
        self.session = session
        self.slot = AutosaveSlot(FOLDER / f"{datetime.now():%Y%m%d-%H%M%S}-{secrets.token_hex(3)}.lock")
        self.failed = False
        self._world: World | None = None
        self._moves = 0  # the runner's count, when the run was last written
        self._serial = 0  # and which run that was
        self._extras, self._extras_writer = Extras(), ExtrasWriter()
        self._earlier_numbers = count(1)
        self._written_at = monotonic()
        self._writing = Lock()

    async def tick(self) -> None:
        """Write what has changed. A failure is reported once, until a write succeeds again."""
        session = self.session
        run_is_due = not session.playback.running or monotonic() - self._written_at >= RUN_INTERVAL
        run_is_due |= session.runner.serial != self._serial
        changed = self._draft() is not self._world or Extras.of(session) != self._extras
        if self._writing.locked() or not (changed or (run_is_due and self._has_moved())):
            return
        try:
            await session.bus.aside(lambda: self.write(with_run=run_is_due))
        except InputError as error:
            if not self.failed:
                session.bus.report(InputError(f"Autosave failed. {error}"))
            self.failed = True
        else:
            self.failed = False

    def _draft(self) -> World | None:
        return self.session.world if self.session.document.unsaved else None

    def _has_moved(self) -> bool:
        return self.session.runner.moves != self._moves

    def _snapshot(self) -> tuple[int, int, tuple[ReplacedRun, ...], Iterator[bytes] | None]:
        """Keys wait for this, so it only copies. The text is made on the thread that writes it."""
        runner = self.session.runner
        snapshot = runner.timeline.json_pieces() if runner.timeline and runner.holds_work else None
        return runner.moves, runner.serial, runner.replaced, snapshot

    def write(self, with_run: bool = True, with_world: bool = True) -> None:
        """This waits for the disk, so it is not for the interface's thread."""
        with self._writing:
            if with_world and (draft := self._draft()) is not self._world:
                if draft:
                    self.slot.claim()
                    save_world(draft, self.slot.world)
                else:
                    _remove(self.slot.world)
                self._world = draft
            if with_run and self._has_moved():
                self._write_runs()
            if with_world and (extras := Extras.of(self.session)) != self._extras:
                if extras == Extras():
                    _remove(self.slot.extras)
                else:
                    self.slot.claim()
                    write_atomically(self.slot.extras, self._extras_writer.encode(extras))
                self._extras = extras

    def _write_runs(self) -> None:
        """In this order, each run is in some file at every moment."""
        self._written_at = monotonic()
        moves, serial, replaced, snapshot = self.session.runner.submit(self._snapshot).result()
        for earlier in replaced:
            self._write_earlier(earlier)
        if snapshot:
            self.slot.claim()
            write_atomically(self.slot.run, snapshot)
        elif serial != self._serial:
            _remove(self.slot.run)
        _remove(*set(self.slot.earlier) - {earlier.file for earlier in replaced})
        for earlier in replaced[:-1]:
            earlier.run = earlier.world = None  # its file stands for it, so memory does not fill up
        self._moves, self._serial = moves, serial

    def _write_earlier(self, earlier: ReplacedRun) -> None:
        stem = self.slot.lock.stem
        if earlier.file and earlier.file.name.startswith(stem):
            return
        self.slot.claim()
        file = FOLDER / f"{stem}.earlier-{next(self._earlier_numbers):04}-{file_stem(earlier.label)}.json"
        if earlier.file:  # of a workbench whose work is being recovered
            write_atomically(file, read_bytes(earlier.file, any_size=True))
        else:
            earlier.load().save(file)
        earlier.file = file

    def finish(self, clean: bool) -> list[Path]:
        """Write for the last time, and return the files that are left."""
        slot = self.slot
        try:
            self.write(with_world=not clean)
        finally:
            slot.release(*((slot.world, slot.extras, slot.lock) if clean else ()))
        _remove_old_runs()
        return slot.files


def _remove_old_runs() -> None:
    """Those of workbenches that ended cleanly, but for the latest."""
    runs = [*FOLDER.glob("*.run.json"), *FOLDER.glob("*.earlier-*.json")]
    runs.sort(key=lambda path: modified_at(path) or 0, reverse=True)
    locks = dict.fromkeys(FOLDER / f"{run.name.partition('.')[0]}.lock" for run in runs)
    for lock in [lock for lock in locks if not lock.exists()][KEPT_RUNS:]:
        _remove(*AutosaveSlot(lock).files)
