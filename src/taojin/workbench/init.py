"""`taojin init`: a new workbench."""

import shlex
import shutil
import subprocess
from pathlib import Path

from taojin.errors import TaojinError
from taojin.hashing import PACKAGE
from taojin.stages.params import default_yaml

PARTS = (
    ".dvc/config",
    ".dvcignore",
    ".gitignore",
    "data/sample",
    "data/sample-tests",
    "dvc.yaml",
    "notebooks",
    "stage.sh",
)
"""What a workbench takes from the project's own. pyproject.toml packs the same list into the wheel."""


def init(folder: Path) -> str:
    """Make the workbench, and return what to do next."""
    if folder.exists() and not folder.is_dir():
        raise TaojinError(f"{folder} is a file. Name a new folder.")
    if taken := [part for part in (*PARTS, "params.yaml") if (folder / part).exists()]:
        raise TaojinError(f"{folder} already holds {taken[0]}. Name a new folder.")
    if not shutil.which("git"):
        raise TaojinError("A workbench needs git, which is not installed. `taojin clean` works without it.")
    template = _template()
    for part in PARTS:
        (folder / part).parent.mkdir(parents=True, exist_ok=True)
        if (template / part).is_dir():
            shutil.copytree(template / part, folder / part, ignore=shutil.ignore_patterns(".*"))
        else:
            shutil.copyfile(template / part, folder / part)
    (folder / "params.yaml").write_text(default_yaml(), encoding="utf-8")
    (folder / "data" / "raw").mkdir(exist_ok=True)
    steps = [f"cd {shlex.quote(str(folder))}", "dvc repro"]
    if not _commit(folder):
        steps.insert(1, 'git commit -m "Start a workbench"    # DVC experiments need a commit')
    if not str(folder.absolute()).isascii():
        steps.insert(1, "dvc cache dir --local ~/dvc-cache    # DVC's queue needs its cache on an ASCII path")
    return "\n  ".join([f"Made a workbench in {folder}. To clean the sample:", *steps]) + (
        "\nThen put your files in data/raw, and set input.path in params.yaml to data/raw."
    )


def _template() -> Path:
    """Inside the package when it was installed from a wheel, and otherwise the checkout."""
    packed = PACKAGE / "workbench" / "template"
    return packed if packed.exists() else PACKAGE.parents[1]


def _commit(folder: Path) -> bool:
    """Whether the first commit was made. It needs a git identity, and a repository that is ours."""

    def git(*arguments: str) -> bool:
        return subprocess.run(["git", *arguments], cwd=folder, capture_output=True, check=False).returncode == 0

    is_new = not (folder / ".git").exists()
    if is_new and not git("init", "--quiet"):
        raise TaojinError(f"`git init` failed in {folder}.")
    return git("add", *PARTS, "params.yaml") and is_new and git("commit", "--quiet", "--message", "Start a workbench")
