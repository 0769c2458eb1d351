"""What a run was made with, so that a paper can say it and a reader can repeat it."""

import functools
import hashlib
import json
import platform
import subprocess
from contextlib import suppress
from importlib import metadata, resources
from pathlib import Path

from ludo_train.runs.checkpoint import Counters
from ludo_train.workers.group import WorkerGroup

PROJECT = "ludo-env"
PACKAGES = ("ludo_env", "ludo_host", "ludo_agents", "ludo_train")
DIGITS = 12  # of a commit or a hash


def _git(*words: str) -> str:
    command = ["git", "-C", str(Path(__file__).parent), *words]
    return subprocess.check_output(command, stderr=subprocess.DEVNULL, encoding="utf-8")


def _source_hash() -> str:
    digest = hashlib.sha256()
    for package in PACKAGES:
        folder = Path(str(resources.files(package)))
        for path in sorted(folder.rglob("*.py"), key=Path.as_posix):
            digest.update(path.read_text(encoding="utf-8").encode())
    return digest.hexdigest()


@functools.cache
def source_commit() -> str:
    """The commit of a checkout or of a git URL. Other copies know none, and give their hash."""
    with suppress(OSError, subprocess.CalledProcessError):
        # This fails for a copy that merely lies inside some other checkout.
        _git("ls-files", "--error-unmatch", Path(__file__).name)
        return _git("describe", "--always", "--dirty", f"--abbrev={DIGITS}").strip()
    read = metadata.distribution(PROJECT).read_text  # always as UTF-8
    origin = json.loads(read("direct_url.json") or "{}")
    if "vcs_info" in origin:
        return str(origin["vcs_info"]["commit_id"][:DIGITS])
    return f"source-{_source_hash()[:DIGITS]}"


def software() -> dict[str, str]:
    import torch
    from llvmlite.binding import get_host_cpu_name

    versions = {name: metadata.version(name) for name in (PROJECT, "numpy", "numba")}
    vectors = torch.backends.cpu.get_cpu_capability()
    return versions | {
        "torch": str(torch.__version__),
        "python": platform.python_version(),
        "system": platform.system(),
        "processor": f"{platform.machine()} {get_host_cpu_name()} {vectors}",
    }


def note(counters: Counters, group: WorkerGroup) -> None:
    """Add what every worker runs, unless the run has met that before."""
    for commit, used in group.gather_json([source_commit(), software()]):
        if commit not in counters.commits:
            counters.commits.append(commit)
        if used not in counters.software:
            counters.software.append(used)
