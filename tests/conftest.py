import pytest
from hypothesis import HealthCheck, settings

from ludo_agents import solve
from ludo_cli.main import main
from ludo_env.support import jit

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
def tier(request):
    """Quick tests run interpreted, as single games do; slow ones compiled, as batches do."""
    slow = request.node.get_closest_marker("slow")
    with jit.force(compiled=slow is not None and slow.kwargs.get("compiled", True)):
        yield


@pytest.fixture(scope="session")
def shared_home(tmp_path_factory):
    return tmp_path_factory.mktemp("solved")


@pytest.fixture
def solved(shared_home, monkeypatch):
    monkeypatch.setenv("LUDO_HOME", str(shared_home))
    return solve("classic,pawns=2")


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
