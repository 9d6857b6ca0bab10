import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]


def names(requirements):
    return {re.match(r"[\w.-]+", one)[0].lower().replace("_", "-") for one in requirements}


def imported():
    """The distributions that could give each module that the source imports."""
    nodes = (node for path in ROOT.glob("src/**/*.py") for node in ast.walk(ast.parse(path.read_bytes())))
    modules = {
        (node.module if isinstance(node, ast.ImportFrom) else alias.name).partition(".")[0]
        for node in nodes
        if isinstance(node, ast.Import | ast.ImportFrom)
        for alias in node.names
    }
    known = packages_distributions()
    return {
        name: names(known.get(name, [name])) for name in modules - sys.stdlib_module_names - {"lesionkit"}
    }


def test_what_is_imported_is_declared_and_the_core_is_used():
    core, extras, used = names(PROJECT["dependencies"]), PROJECT["optional-dependencies"], imported()
    declared = core.union(*(names(one) for extra, one in extras.items() if extra != "dev"))
    assert [module for module, sources in used.items() if not sources & declared] == []
    assert core - set().union(*used.values()) == set()


def test_one_version_of_python_everywhere():
    version = (ROOT / ".python-version").read_text().strip()
    assert PROJECT["requires-python"] == f">={version}"
    for name in ("Dockerfile", "README.md"):
        assert set(re.findall(r"(?i)python[ :]?(3\.\d+)", (ROOT / name).read_text(encoding="utf-8"))) == {
            version
        }
