"""A child process that can be watched, restarted and stopped with everything that it started."""

import json
import os
import select
import signal
import subprocess
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from metrofit_backend.launcher.child import PATIENCE_SECONDS, SETTINGS_VARIABLE


class Child:
    """A command. It is ready once `probe` passes or, without one, once it prints a line.

    `recover` tidies up after its death, and says whether it mended anything.
    """

    def __init__(
        self,
        name: str,
        command: Sequence[str],
        probe: Callable[[], bool] | None = None,
        recover: Callable[[], bool] = lambda: False,
        **options: Any,
    ) -> None:
        self.name, self._recover = name, recover
        self._command, self._probe, self._options = command, probe, options
        self._process = self._spawn()

    @classmethod
    def python(cls, role: str, settings: dict[str, Any], keep: Sequence[int] = ()) -> "Child":
        """Start `launcher.child` in a role, leaving the file descriptors `keep` open for it."""
        # -P keeps the current folder off the import path.
        command = [sys.executable, "-P", "-m", "metrofit_backend.launcher.child", role]
        added = {SETTINGS_VARIABLE: json.dumps(settings)}
        return cls(role, command, env=os.environ | added, pass_fds=keep)

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    @property
    def ready(self) -> bool:
        if self._probe:
            return self._probe()
        assert self._process.stdout is not None
        return bool(select.select([self._process.stdout], [], [], 0)[0]) and self.alive

    def restart(self) -> bool:
        """Start it again, and say whether something was mended first."""
        self.stop()
        mended = self._recover()
        self._process = self._spawn()
        return mended

    def ask_to_stop(self) -> None:
        self._process.terminate()

    def stop(self) -> None:
        """Wait a while for the process to end, then kill whatever is left of its group."""
        with self._process:
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(PATIENCE_SECONDS)
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._process.pid, signal.SIGKILL)

    def _spawn(self) -> subprocess.Popen[bytes]:
        # In a session of its own, Ctrl-C reaches only the launcher, which stops things in order.
        return subprocess.Popen(
            self._command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            start_new_session=True,
            **self._options,
        )
