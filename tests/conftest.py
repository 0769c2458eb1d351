import pytest
from hypothesis import HealthCheck, settings

from ludo_cli.main import main
from ludo_env import jit

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No test touches the user's saves or cache."""
    monkeypatch.setenv("LUDO_HOME", str(tmp_path / "home"))
    monkeypatch.delenv("NO_COLOR", raising=False)
    return tmp_path / "home"


@pytest.fixture(autouse=True)
def compiled():
    """Tests run compiled unless they ask otherwise, so that their order does not matter."""
    with jit.force(compiled=True):
        yield


@pytest.fixture
def ludo(capsys, monkeypatch):
    """Run the command. Returns its status, its output and its errors."""
    import io

    def run(*arguments, typed=""):
        monkeypatch.setattr("sys.stdin", io.StringIO(typed))
        try:
            status = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            status = stop.code
        return status, *capsys.readouterr()

    return run
