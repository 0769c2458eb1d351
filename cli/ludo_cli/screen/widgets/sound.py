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
    """Never fails: without audio, it is silent. `player` is None where that is known."""

    def __init__(self) -> None:
        self._players = (
            ["winsound"] if sys.platform == "win32" else [*filter(shutil.which, PLAYERS)]
        )
        self._folder: tempfile.TemporaryDirectory[str] | None = None
        self._playing: list[tuple[str, subprocess.Popen[bytes]]] = []

    @property
    def player(self) -> str | None:
        # A player fails where it finds no device or server.
        failed = {player for player, process in self._playing if process.poll()}
        self._players = [player for player in self._players if player not in failed]
        return next(iter(self._players), None)

    def play(self, name: str) -> None:
        """It does not wait."""
        if not (player := self.player):
            return
        try:
            self._folder = self._folder or tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
            path = Path(self._folder.name) / f"{name}.wav"
            if not path.exists():
                write_tune(name, path)
            if sys.platform == "win32":
                import winsound

                winsound.PlaySound(str(path), winsound.SND_FILENAME | winsound.SND_ASYNC)
                return
            self._playing = [own for own in self._playing if own[1].poll() is None]
            if len(self._playing) < 3:
                quiet = subprocess.DEVNULL
                process = subprocess.Popen([player, path], stdin=quiet, stdout=quiet, stderr=quiet)
                self._playing.append((player, process))
        except (OSError, RuntimeError):
            self._players.remove(player)

    def works(self) -> bool:
        """Play a sound through each player until one does not fail. This may take a second."""
        while player := self.player:
            self.play("move")
            for _, process in self._playing:
                with suppress(subprocess.TimeoutExpired):
                    process.wait(1)
            if self.player == player:
                return True
        return False

    def close(self) -> None:
        for _, process in self._playing:
            process.kill()
            process.wait()
        if self._folder:
            self._folder.cleanup()
