"""The shape of the project: imports, the public surface, and the manual's code."""

import ast
import graphlib
import importlib
import inspect
import re
import tomllib

import pytest

from helpers import ROOT, python
from ludo_env import Record

# Each part may import from itself and from the parts after it.
PARTS = [
    *(f"ludo_cli.{name}" for name in ("__main__", "main", "commands", "screen", "plain", "coach")),
    *("ludo_cli.session", "ludo_cli"),
    *("ludo_train", "ludo_train.workers"),
    *(f"ludo_agents{name}" for name in ("", ".tournament", ".players", ".solver", ".value")),
    "ludo_agents.storage",
    *(f"ludo_env{name}" for name in ("", ".envs", ".drawing", ".engine", ".support", ".errors")),
]
SETUP = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["tool"]["setuptools"]
MODULES = {
    ".".join([package, *path.relative_to(ROOT / folder).with_suffix("").parts]).removesuffix(
        ".__init__"
    ): path
    for package, folder in SETUP["package-dir"].items()
    for path in (ROOT / folder).rglob("*.py")
}
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"))


def imports(module):
    """Every module that one imports, inside its functions too."""
    found = set()
    for node in ast.walk(ast.parse(MODULES[module].read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            found |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            assert not node.level
            names = (f"{node.module}.{alias.name}" for alias in node.names)
            found |= {name if name in MODULES else node.module for name in names}
    return found


def depth(module):
    owners = [part for part in PARTS if f"{module}.".startswith(f"{part}.")]
    return PARTS.index(max(owners, key=len))


def test_imports_run_one_way_and_in_no_circle():
    graph = {module: imports(module) & MODULES.keys() for module in MODULES}
    assert len(list(graphlib.TopologicalSorter(graph).static_order())) == len(MODULES) > 100
    upward = [(one, other) for one in graph for other in graph[one] if depth(other) < depth(one)]
    assert upward == []


def test_only_training_and_a_users_model_need_pytorch():
    users = {module for module in MODULES if "torch" in imports(module)}
    assert {name for name in users if not name.startswith("ludo_train")} == {
        "ludo_agents.value.modules"
    }


def test_the_wheel_has_every_package():
    packages = {module for module, path in MODULES.items() if path.stem == "__init__"}
    assert packages == set(SETUP["packages"])
    for package in ("ludo_env", "ludo_agents", "ludo_train", "ludo_cli"):
        assert MODULES[package].with_name("py.typed").exists()


def test_public_functions_show_their_arguments():
    for name in ("ludo_env", "ludo_env.ludo_v0", "ludo_env.batch", "ludo_agents", "ludo_train"):
        module = importlib.import_module(name)
        for thing in filter(callable, (getattr(module, key) for key in module.__all__)):
            if not (inspect.isclass(thing) and issubclass(thing, Exception)):
                assert "**" not in str(inspect.signature(thing)), thing


def test_imports_are_light():
    script = "import sys, {}; print(*sorted({{'numba', 'numpy', 'torch'}} & set(sys.modules)))"
    assert python("-c", script.format("ludo_env, ludo_agents, ludo_train")) == "numpy\n"
    assert python("-c", script.format("ludo_cli.main")) == "\n"


def test_the_reference_documents_exactly_the_public_names():
    sections = (ROOT / "docs/reference.md").read_text(encoding="utf-8").split("\n## ")[1:]
    assert len(sections) == 5
    for section in sections:
        module = importlib.import_module(section.split()[0])
        assert sorted(re.findall(r"(?m)^\| `(\w+)` \|", section)) == sorted(module.__all__)


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "python")], ids=lambda p: p.name)
@pytest.mark.slow
def test_the_manuals_code_runs(page, tmp_path, monkeypatch, size):
    monkeypatch.chdir(tmp_path)
    code = "\n".join(blocks(page, "python"))
    fewer = re.sub(r"\bgames=([\d_]+0)\b", lambda found: f"games={min(int(found[1]), 20)}", code)
    exec(compile(size(fewer, long=code), page, "exec"), {})


def test_the_manuals_record_is_one():
    (text,) = blocks(ROOT / "docs/formats.md", "text")
    assert str(Record.parse(text)) == text


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_manuals_links_lead_somewhere(page):
    for path, anchor in re.findall(
        r"\]\(([^):#]*)(?:#([^)]*))?\)", page.read_text(encoding="utf-8")
    ):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text(encoding="utf-8").lower())
            assert anchor.replace("-", " ") in headings


def test_the_shipped_weights_are_small():
    sizes = [path.stat().st_size for path in (ROOT / "checkpoints").glob("*.safetensors")]
    assert len(sizes) == 5
    assert sum(sizes) < 10**7
