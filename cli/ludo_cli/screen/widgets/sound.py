"""The game's sounds, made from sine waves and noise, and played by whatever the system has."""

import shutil
import subprocess
import sys
import tempfile
import wave
from contextlib import suppress
from pathlib import Path

import numpy as np

from ludo_env.support.jit import Array

RATE = 22_050  # samples a second
VOLUME = 12_000  # the loudest sample, of 32,767
MOST_AT_ONCE = 3  # sounds. A further one is dropped.
PROGRAMS = ("afplay", "pw-play", "paplay", "aplay")
# Each note is a pitch in hertz, where 0 is a click of noise, and its seconds.
TUNES = {
    "roll": ((0, 0.05), (0, 0.04), (0, 0.07), (0, 0.1)),
    "move": ((520, 0.07),),
    "capture": ((660, 0.08), (440, 0.08), (220, 0.2)),
    "homecoming": ((523, 0.09), (659, 0.09), (784, 0.09), (1047, 0.25)),
}


def _note(pitch: int, seconds: float) -> Array:
    time = np.arange(int(RATE * seconds)) / RATE
    noise = np.random.default_rng(0).uniform(-1, 1, len(time))
    tone = np.sin(2 * np.pi * pitch * time) if pitch else noise
    decay = 5 if pitch else 12  # a click dies away sooner
    note: Array = tone * np.exp(-decay * time / seconds)
    return note


def write_tune(name: str, path: Path) -> None:
    samples = np.concatenate([_note(*note) for note in TUNES[name]])
    with path.open("wb") as raw, wave.open(raw, "wb") as file:
        file.setnchannels(1)
        file.setsampwidth(2)
        file.setframerate(RATE)
        file.writeframes((samples * VOLUME).astype("<i2").tobytes())


class Speaker:
    """Never fails: without audio, it is silent."""

    def __init__(self) -> None:
        if sys.platform == "win32":
            self._programs = ["winsound"]
        else:
            self._programs = [program for program in PROGRAMS if shutil.which(program)]
        self._folder: tempfile.TemporaryDirectory[str] | None = None
        self._playing: list[tuple[str, subprocess.Popen[bytes]]] = []  # each with its program

    @property
    def program(self) -> str | None:
        """The first that has not failed yet. One fails where it finds no device or server."""
        failed = {program for program, process in self._playing if process.poll()}
        self._programs = [program for program in self._programs if program not in failed]
        return next(iter(self._programs), None)

    def play(self, name: str) -> None:
        """It does not wait."""
        program = self.program
        if not program:
            return
        try:
            self._start(program, self._file(name))
        except (OSError, RuntimeError):
            self._programs.remove(program)

    def _file(self, name: str) -> Path:
        self._folder = self._folder or tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        path = Path(self._folder.name) / f"{name}.wav"
        if not path.exists():
            write_tune(name, path)
        return path

    def _start(self, program: str, path: Path) -> None:
        if sys.platform == "win32":
            import winsound

            winsound.PlaySound(str(path), winsound.SND_FILENAME | winsound.SND_ASYNC)
            return
        self._playing = [
            (started_by, process) for started_by, process in self._playing if process.poll() is None
        ]
        if len(self._playing) < MOST_AT_ONCE:
            quiet = subprocess.DEVNULL
            process = subprocess.Popen([program, path], stdin=quiet, stdout=quiet, stderr=quiet)
            self._playing.append((program, process))

    def works(self) -> bool:
        """Play a sound through each program until one does not fail. This may take a second."""
        while program := self.program:
            self.play("move")
            for _, process in self._playing:
                with suppress(subprocess.TimeoutExpired):
                    process.wait(1)
            if self.program == program:
                return True
        return False

    def close(self) -> None:
        for _, process in self._playing:
            process.kill()
            process.wait()
        if self._folder:
            self._folder.cleanup()
