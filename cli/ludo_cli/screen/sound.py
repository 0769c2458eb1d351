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

RATE = 22_050
PLAYERS = ("afplay", "pw-play", "paplay", "aplay")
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
    note: Array = tone * np.exp(-(5 if pitch else 12) * time / seconds)
    return note


def write_tune(name: str, path: Path) -> None:
    samples = np.concatenate([_note(*note) for note in TUNES[name]])
    with path.open("wb") as raw, wave.open(raw, "wb") as file:
        file.setparams((1, 2, RATE, 0, "NONE", ""))
        file.writeframes((samples * 12_000).astype("<i2").tobytes())


class Speaker:
    """Never waits and never fails: without audio, it is silent."""

    def __init__(self) -> None:
        self._folder: tempfile.TemporaryDirectory[str] | None = None
        self._playing: list[subprocess.Popen[bytes]] = []

    def play(self, name: str) -> None:
        with suppress(OSError, RuntimeError):
            self._folder = self._folder or tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
            path = Path(self._folder.name) / f"{name}.wav"
            if not path.exists():
                write_tune(name, path)
            if sys.platform == "win32":
                import winsound

                winsound.PlaySound(str(path), winsound.SND_FILENAME | winsound.SND_ASYNC)
                return
            self._playing = [process for process in self._playing if process.poll() is None]
            player = next(filter(None, map(shutil.which, PLAYERS)), None)
            if player and len(self._playing) < 3:
                quiet = subprocess.DEVNULL
                self._playing.append(
                    subprocess.Popen([player, path], stdin=quiet, stdout=quiet, stderr=quiet)
                )

    def close(self) -> None:
        for process in self._playing:
            process.kill()
            process.wait()
        if self._folder:
            self._folder.cleanup()
