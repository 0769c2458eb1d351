"""The shape of the project: imports, the public surface, and the manual's code."""

import ast
import importlib
import re

import pytest

from helpers import ROOT, python
from ludo_env import Record

LAYERS = ["ludo_env", "agents/ludo_agents", "train/ludo_train", "cli/ludo_cli"]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", page.read_text())


@pytest.mark.parametrize("depth", range(len(LAYERS)))
def test_imports_run_one_way(depth):
    imported = set()
    for path in (ROOT / LAYERS[depth]).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import):
                imported |= {alias.name.split(".")[0] for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                imported.add(node.module.split(".")[0])
    assert "ludo_env" in imported
    assert not imported & {layer.split("/")[-1] for layer in LAYERS[depth + 1 :]}
    assert ("torch" in imported) == (depth == 2)
    assert (ROOT / LAYERS[depth] / "py.typed").exists()


def test_imports_are_light():
    script = "import sys, {}; print(*sorted({{'numba', 'numpy', 'torch'}} & set(sys.modules)))"
    assert python("-c", script.format("ludo_env, ludo_agents, ludo_train")) == "numpy\n"
    assert python("-c", script.format("ludo_cli.main")) == "\n"


def test_the_reference_documents_exactly_the_public_names():
    sections = (ROOT / "docs/reference.md").read_text().split("\n## ")[1:]
    assert len(sections) == 5
    for section in sections:
        module = importlib.import_module(section.split()[0])
        assert sorted(re.findall(r"(?m)^\| `(\w+)` \|", section)) == sorted(module.__all__)


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "python")], ids=lambda p: p.name)
def test_the_manuals_code_runs(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(compile("\n".join(blocks(page, "python")), page, "exec"), {})


def test_the_manuals_record_is_one():
    (text,) = blocks(ROOT / "docs/formats.md", "text")
    assert str(Record.parse(text)) == text


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_manuals_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\(([^):#]*)(?:#([^)]*))?\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text().lower())
            assert anchor.replace("-", " ") in headings


def test_the_shipped_weights_are_small():
    sizes = [path.stat().st_size for path in (ROOT / "checkpoints").glob("*.safetensors")]
    assert len(sizes) == 3
    assert sum(sizes) < 10**7
