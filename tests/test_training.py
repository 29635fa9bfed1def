"""The training scripts need data that tests lack, so this only holds them to the package's names."""

import subprocess
import sys
from importlib.util import find_spec

from helpers import ROOT


def test_the_scripts_import():
    scripts = ["harm.__main__", "language", "mojibake", "names.__main__", "quality.__main__", "webpage.variants"]
    scripts += ["webpage.__main__"] if find_spec("lightgbm") else []
    subprocess.run(
        [sys.executable, "-c", "import " + ", ".join(f"training.{s}" for s in scripts)], cwd=ROOT, check=True
    )
