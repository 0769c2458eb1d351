import errno
import functools
import gc
import io
import os
import shutil

import filelock
import pytest
from hypothesis import HealthCheck, settings

from ludo_agents import solve
from ludo_agents.solver import iteration
from ludo_agents.tournament import driver
from ludo_agents.tournament.interview import questions_from
from ludo_cli.main import main
from ludo_env.support import jit


def pytest_addoption(parser):
    parser.addoption("--long", action="store_true", help="run the long tests, at full size")


def pytest_configure(config):
    # Idle threads would spin in each worker and each child, while the others need the cores.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")
    os.environ.setdefault("OMP_WAIT_POLICY", "passive")
    jit.fixed_kernel.is_checked = True
    settings.register_profile(
        "seeded",
        max_examples=1000 if config.option.long else 100,
        derandomize=True,
        deadline=None,
        database=None,
        suppress_health_check=list(HealthCheck),
    )
    settings.load_profile("seeded")


def _is_compiled(test):
    slow = test.get_closest_marker("slow")
    return slow is not None and slow.kwargs.get("compiled", True)


def pytest_collection_modifyitems(config, items):
    def is_wanted(test):
        if test.get_closest_marker("long"):
            return config.option.long
        return "size" in test.fixturenames or not config.option.long

    config.hook.pytest_deselected(items=[test for test in items if not is_wanted(test)])
    # The first worker then compiles the kernels, while the others run tests that need none.
    items[:] = sorted(filter(is_wanted, items), key=_is_compiled, reverse=True)


def pytest_collection_finish():
    """Sweeping PyTorch's objects again and again would take a tenth of the tests' time."""
    gc.freeze()
    gc.set_threshold(50_000)


@pytest.fixture
def size(request):
    """`size(200, long=4000)` is the first in the quick suite, and the second under `--long`."""
    return lambda quick, *, long: long if request.config.option.long else quick


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No test touches the user's saves or cache."""
    monkeypatch.setenv("LUDO_HOME", str(tmp_path / "home"))
    monkeypatch.delenv("NO_COLOR", raising=False)
    return tmp_path / "home"


@pytest.fixture(autouse=True)
def no_wait_for_the_disk(monkeypatch):
    """Only a power cut could tell, and a game saves at every roll."""
    monkeypatch.setattr(os, "fsync", lambda descriptor: None)


@pytest.fixture(autouse=True)
def tier(request):
    """Quick tests run interpreted, as single games do; slow ones compiled, as batches do."""
    with jit.force(compiled=_is_compiled(request.node)):
        yield


@pytest.fixture
def solved(home, tmp_path_factory, monkeypatch, size):
    """The two-pawn game, solved once for all workers, in this test's cache."""
    folder = tmp_path_factory.getbasetemp()
    folder = folder.parent if "PYTEST_XDIST_WORKER" in os.environ else folder
    with monkeypatch.context() as patch, filelock.FileLock(folder / "solved.lock"):
        patch.setenv("LUDO_HOME", str(folder / "solved"))
        # The last two digits take a third of the sweeps.
        patch.setattr(iteration, "RESIDUAL", size(1e-6, long=iteration.RESIDUAL))
        solution = solve("classic,pawns=2")
    shutil.copytree(folder / "solved", home)
    return solution


@pytest.fixture
def no_findings(monkeypatch):
    """The coach does not play moves out, which needs the compiler."""
    monkeypatch.setattr("ludo_cli.coach.trial.findings", lambda *_: [])


@pytest.fixture
def no_word_on_luck(monkeypatch):
    """A plain game ends without weighing every die, which takes longer than to play it."""
    monkeypatch.setattr("ludo_cli.plain.game.luck", lambda *_: "")


@pytest.fixture
def fill_disk(monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    return lambda: monkeypatch.setattr(os, "fsync", full)


@pytest.fixture
def ludo(capsys, monkeypatch):
    """Run the command. Returns its status, its output and its errors."""

    def run(*arguments, typed=""):
        monkeypatch.setattr("sys.stdin", io.StringIO(typed))
        try:
            status = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            status = stop.code
        return status, *capsys.readouterr()

    return run


@pytest.fixture
def few_questions(monkeypatch):
    """An entrant that fails the fixed questions is started again for each, which takes long."""
    monkeypatch.setattr(driver, "questions_from", functools.partial(questions_from, count=4))
