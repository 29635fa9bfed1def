import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions

from helpers import ROOT

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]


def names(requirements):
    return {re.sub(r"[-_.]+", "-", re.match(r"[\w.-]+", line)[0]).lower() for line in requirements}


def test_every_library_that_the_source_imports_is_declared():
    nodes = [node for path in (ROOT / "src").rglob("*.py") for node in ast.walk(ast.parse(path.read_bytes()))]
    modules = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    modules += [node.module for node in nodes if isinstance(node, ast.ImportFrom)]
    imported = {module.partition(".")[0] for module in modules} - {"taojin", *sys.stdlib_module_names}
    extras = (lines for extra, lines in PROJECT["optional-dependencies"].items() if extra not in ("dev", "training"))
    declared, installed = names(PROJECT["dependencies"]).union(*map(names, extras)), packages_distributions()
    # An extra that is not installed can only be known by its name, as faiss is by faiss-cpu.
    providers = {module: names(installed.get(module, [module, f"{module}-cpu"])) for module in imported}
    assert {module for module in imported if not providers[module] & declared} == set()


def test_every_dependency_is_pinned():
    assert names(PROJECT["dependencies"]) <= names((ROOT / "requirements.txt").read_text().splitlines())
