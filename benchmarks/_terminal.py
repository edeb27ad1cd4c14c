"""Whole commands, and the real workbench on a pseudo-terminal with a record of every byte that it sends."""

import fcntl
import os
import pty
import struct
import subprocess
import sys
import termios
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from select import select
from time import monotonic

import pyte

ROOT = Path(__file__).parent.parent


def command_usage(command: str, folder: Path) -> tuple[float, int]:
    """The CPU seconds that `xcsw COMMAND` takes, and the most megabytes that it holds."""
    line, environment = (
        [sys.executable, "-m", "tui", *command.split()],
        os.environ | {"PYTHONPATH": str(ROOT)},
    )
    quiet = subprocess.DEVNULL
    _, status, used = os.wait4(
        subprocess.Popen(line, cwd=folder, env=environment, stdout=quiet, stderr=quiet).pid, 0
    )
    if status:
        raise subprocess.CalledProcessError(status, line)
    return used.ru_utime + used.ru_stime, used.ru_maxrss // 1024


class Display:
    """What a terminal would show."""

    def __init__(self, size: tuple[int, int]) -> None:
        self.screen = pyte.Screen(*size)
        self._stream = pyte.ByteStream(self.screen)

    def feed(self, data: bytes) -> None:
        self._stream.feed(data)

    def line(self, y: int) -> str:
        row = self.screen.buffer[y]
        return "".join(row[x].data for x in range(self.screen.columns))

    def __str__(self) -> str:
        return "\n".join(map(self.line, range(self.screen.lines)))


class Terminal:
    """With `hang_up_signal` false it is not the controlling terminal, so closing it sends no SIGHUP."""

    def __init__(
        self,
        folder: Path,
        *arguments: str,
        size: tuple[int, int] = (120, 40),
        hang_up_signal: bool = True,
        redirect: str = "",
    ) -> None:
        self.size, self.display = size, Display(size)
        self.record: list[tuple[float, bytes]] = []
        self._shown = 0
        self._line, far_end = pty.openpty()
        fcntl.ioctl(far_end, termios.TIOCSWINSZ, struct.pack("4H", size[1], size[0], 0, 0))
        unset = ("COLORTERM", "NO_COLOR", "COLUMNS", "LINES")
        environment = {name: value for name, value in os.environ.items() if name not in unset}
        environment |= {"TERM": "xterm-256color", "PYTHONPATH": str(ROOT), "XDG_CONFIG_HOME": str(folder)}
        self.began = monotonic()
        self.process = subprocess.Popen(
            ["sh", "-c", f'exec "$@" {redirect}', "sh", sys.executable, "-m", "tui", *arguments],
            stdin=far_end,
            stdout=far_end,
            stderr=far_end,
            cwd=folder,
            env=environment,
            start_new_session=True,
            preexec_fn=(lambda: fcntl.ioctl(0, termios.TIOCSCTTY)) if hang_up_signal else None,  # type: ignore[call-overload]
        )
        os.close(far_end)

    def __enter__(self) -> "Terminal":
        return self

    def __exit__(self, *error: object) -> None:
        self.process.kill()
        self.process.wait()
        self.hang_up()

    def hang_up(self) -> None:
        if self._line >= 0:
            os.close(self._line)
            self._line = -1

    def type(self, keys: str | bytes) -> float:
        """Returns when it was typed."""
        when = monotonic()
        os.write(self._line, keys.encode() if isinstance(keys, str) else keys)
        return when

    def listen(self, seconds: float) -> int:
        """Record for so long, at almost no cost to the workbench. Returns how many bytes came."""
        end, count = monotonic() + seconds, 0
        while (left := end - monotonic()) > 0:
            if select([self._line], [], [], left)[0]:
                with suppress(OSError):  # it has ended
                    self.record.append((monotonic(), data := os.read(self._line, 2**16)))
                    count += len(data)
        return count

    def replay(self) -> Iterator[tuple[int, Display]]:
        """The display after each piece of the record that it has not yet shown, with the piece's place."""
        while self._shown < len(self.record):
            self.display.feed(self.record[self._shown][1])
            self._shown += 1
            yield self._shown - 1, self.display

    def wait_for(self, sought: str | Callable[[Display], object], patience: float = 180) -> float:
        """Returns when the bytes came that put it on the screen."""
        has_come = (lambda display: sought in str(display)) if isinstance(sought, str) else sought
        end = monotonic() + patience
        if self.record and self._shown == len(self.record) and has_come(self.display):
            return self.record[-1][0]
        while monotonic() < end:
            ended = self.process.poll() is not None
            self.listen(0.05)
            for place, display in self.replay():
                if has_come(display):
                    return self.record[place][0]
            if ended:
                break
        raise TimeoutError(f"{sought} never came. The screen shows:\n{self.display}")
