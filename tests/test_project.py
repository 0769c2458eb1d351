"""The shape of the project: imports, the public surface, and the manual's code."""

import ast
import functools
import graphlib
import importlib
import inspect
import re
import shlex
import tomllib

import pytest

from helpers import ROOT, python
from ludo_cli.main import COMMANDS, parser_of
from ludo_env import Record

# Each part may import from itself and from the parts after it.
LAYERS = {
    "ludo_cli": ".__main__ .main .commands .screen .screen.pages .screen.widgets .screen.board "
    ".screen.background .plain .coach .session .",
    "ludo_train": ". .runs .experience .learning .workers .settings",
    "ludo_agents": ". .serving .exporting .measures .stats .tournament .reports .catalog "
    ".outside .players .solver .value .value.features .storage",
    "ludo_host": ".",
    "ludo_env": ". .envs .bots .step .arrays .drawing .engine .support .errors",
}
PARTS = [package + part.rstrip(".") for package in LAYERS for part in LAYERS[package].split()]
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


@functools.cache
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
        "ludo_agents.value.module_state",
        "ludo_agents.value.modules",
    }


def test_the_wheel_has_every_package():
    packages = {module for module, path in MODULES.items() if path.stem == "__init__"}
    assert packages == set(SETUP["packages"])
    for package in LAYERS:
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
    script = "import sys, ludo_host.host; print({'ludo_env', 'ludo_agents'} & set(sys.modules))"
    assert python("-c", script) == "set()\n"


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
    fewer = re.sub(
        r"\bSettings\((?!.*eval_games)", r"\g<0>eval_games=2, parallel_games=16, ", fewer
    )
    fewer = re.sub(r"\brange\(\d{3,}\)", "range(10)", fewer)
    exec(compile(size(fewer, long=code), page, "exec"), {})


@pytest.mark.parametrize("name", COMMANDS)
def test_the_examples_of_a_commands_help_and_of_the_manual_are_understood(name):
    parser = parser_of(name)
    examples = re.findall(rf"(?m)^  ludo {name}\b(.*)", parser.format_help())
    assert examples
    for text in (block.replace("\\\n", "") for page in PAGES for block in blocks(page, "sh")):
        examples += re.findall(rf"(?m)^ludo {name}\b(.*)", text)
    for example in examples:
        parser.parse_args(shlex.split(example, comments=True))


def test_the_citation_has_the_packages_version():
    version = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"][
        "version"
    ]
    assert f"\nversion: {version}\n" in (ROOT / "CITATION.cff").read_text(encoding="utf-8")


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
            assert anchor in [re.sub(r"[^\w -]", "", text).replace(" ", "-") for text in headings]


def test_the_shipped_weights_are_small():
    sizes = [path.stat().st_size for path in (ROOT / "checkpoints").glob("*.safetensors")]
    assert 0 < sum(sizes) < 15 * 10**6


def test_private_names_stay_in_their_package():
    def private(module):
        """The names with one underscore that a module defines, and those that it uses."""
        nodes = list(ast.walk(ast.parse(MODULES[module].read_bytes())))
        attributes = [node for node in nodes if isinstance(node, ast.Attribute)]
        defined = {node.name for node in nodes if isinstance(node, ast.FunctionDef | ast.ClassDef)}
        defined |= {node.attr for node in attributes if isinstance(node.ctx, ast.Store)}
        defined |= {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
        used = {node.attr for node in attributes if ast.unparse(node.value) != "self"}
        used |= {node.name for node in nodes if isinstance(node, ast.alias)}
        return [{name for name in own if re.match("_[a-zA-Z]", name)} for own in (defined, used)]

    found = {module: private(module) for module in MODULES}
    for package in LAYERS:
        inside = [found[module] for module in MODULES if module.startswith(package)]
        others = set().union(*(found[m][0] for m in MODULES if not m.startswith(package)))
        own, used = (set().union(*sets) for sets in zip(*inside, strict=True))
        assert (used - own) & others == set(), package


def test_the_environments_know_no_players_name():
    for module in (module for module in MODULES if module.startswith("ludo_env")):
        tree = ast.parse(MODULES[module].read_text(encoding="utf-8"))
        constants = {node.value for node in ast.walk(tree) if isinstance(node, ast.Constant)}
        assert not constants & {"easy", "normal", "hard", "expert"}, module
