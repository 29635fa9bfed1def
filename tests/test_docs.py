"""The manual names only links, commands, parameters and files that exist."""

import contextlib
import pkgutil
import re
import shlex
import tomllib

import pytest
from helpers import ROOT

from taojin.cli import main
from taojin.hashing import PACKAGE
from taojin.stages.params import Parameters, load, parse_settings, parse_yaml
from taojin.stages.section import flatten

MANUAL = sorted(ROOT.glob("docs/*.md"))
READMES = [ROOT / "README.md", ROOT / "README.zh.md"]
DEFAULTS = dict(flatten(Parameters().model_dump(), branches=True))
FENCE = re.compile(r"^```(\w*)\n(.*?)^```", re.M | re.S)

every_page = pytest.mark.parametrize("page", [*sorted(ROOT.glob("*.md")), *MANUAL], ids=lambda page: page.name)


def prose(page):
    return FENCE.sub("", page.read_text())


def blocks(page, *kinds):
    return [body for kind, body in FENCE.findall(page.read_text()) if kind in kinds]


def quoted(page):
    return re.findall(r"`([^`\n]+)`", prose(page))


def commands(page):
    """Each quoted phrase, and each line of a shell block without its comment."""
    lines = [line for body in blocks(page, "", "sh") for line in body.replace("\\\n", " ").splitlines()]
    return [re.sub(r"(^|\s+)#.*", "", line) for line in lines] + quoted(page)


def links(page):
    return [target for target in re.findall(r"\]\(([^)\s]+)\)", prose(page)) if "://" not in target]


def anchors(page):
    headings = re.findall(r"^#+ (.+)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@every_page
def test_links_lead_somewhere(page):
    for link in links(page):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


@every_page
def test_parameters_exist_and_have_the_stated_defaults(page):
    sections = "|".join(Parameters.model_fields)
    for phrase in quoted(page):
        found = re.fullmatch(rf"((?:{sections})(?:\.[a-z_0-9]+)+)(: .+)?", phrase)
        if found and not phrase.endswith((".ftz", ".html", ".py")):
            assert found[1] in DEFAULTS
    for key, number in re.findall(rf"`((?:{sections})\.[\w.]+)`\s\(([\d,.]+)\)", prose(page)):
        assert DEFAULTS[key] == float(number.replace(",", "")), key
    for body in blocks(page, "yaml"):
        load(parse_yaml(body, page.name))
    for command in commands(page):
        for key in re.findall(r"(?:--set '?|-S '?|taojin sweep \S+ )([a-z][\w.]+)", command):
            assert key in DEFAULTS
        if command.startswith("taojin clean") and "KEY=" not in command:
            words = shlex.split(command)
            load(parse_settings(words[at + 1] for at, word in enumerate(words) if word == "--set"))


@every_page
def test_commands_and_their_options_exist(page, capsys):
    targets = re.findall(r"^([\w-]+):", (ROOT / "Makefile").read_text(), re.M)
    extras = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["optional-dependencies"]
    for command in commands(page):
        if found := re.match(r"taojin ([a-z]+)", command):
            with contextlib.suppress(SystemExit):
                main([found[1], "--help"])
            usage = capsys.readouterr().out
            assert usage and set(re.findall(r"--[\w-]+", command)) <= set(re.findall(r"--[\w-]+", usage)), command
        elif found := re.match(r"make ([\w-]+)", command):
            assert found[1] in targets
        elif found := re.match(r"python (?:-m )?((?:benchmarks|training)\S*)", command):
            script = ROOT / found[1].removesuffix(".py").replace(".", "/")
            assert script.with_suffix(".py").exists() or (script / "__main__.py").exists(), command
        elif found := re.match(r"pip install .*\[(\w+)\]", command):
            assert found[1] in extras


@every_page
def test_files_and_python_names_exist(page):
    for phrase in quoted(page):
        if re.fullmatch(r"(src|tests|docs|benchmarks|notebooks)/[a-z_0-9/.-]*", phrase):
            assert (ROOT / phrase).exists(), phrase
    for code in (*quoted(page), *blocks(page, "python")):
        for name in re.findall(r"(?<![\w/.])taojin(?:\.\w+)+", code):
            pkgutil.resolve_name(name)


def test_the_readmes_say_the_same_and_list_every_page():
    english, chinese = ([link for link in links(page) if not re.search("README|png", link)] for page in READMES)
    assert english == chinese
    assert {f"docs/{page.name}" for page in MANUAL} <= set(english)
    english, chinese = (sorted(re.findall(r"\d[\d.]*\d|\d", prose(page))) for page in READMES)
    assert english == chinese
    english, chinese = ([line for line in commands(page) if "explain" not in line] for page in READMES)
    assert sorted(english) == sorted(chinese)


def test_every_model_and_training_set_is_accounted_for():
    notice, page = (ROOT / "NOTICE").read_text(), (ROOT / "docs/models.md").read_text()
    for model in (PACKAGE / "models").iterdir():
        assert model.name in notice and model.name in page
    scripts = "".join(path.read_text() for path in (ROOT / "training").rglob("*.py"))
    named = set(re.findall(r'["/]((?:zh|en|ja|ko|html|harm|language|machine|names)(?:-[a-z0-9]+)+)"', scripts))
    assert named - {"en-news"} == set(re.findall(r"^\| `(?:corpora|training)/([\w-]+)`", page, re.M))
