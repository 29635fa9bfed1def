"""The training scripts need data that tests lack, so this only holds them to the package's interfaces."""

import subprocess
import sys
from importlib.util import find_spec

from helpers import ROOT

SMALL_INPUTS = """
import random
from training.language import examples
from training.quality.sets import furniture

lines = list(examples({"en": ["Good morning."]}, random.Random(0)))
assert [line.lower().split() for line in lines] == [["__label__en", "good", "morning"]], lines
assert list(furniture([{"html": "<p>A story</p><li>Home</li>", "gold": "A story"}])) == ["Home"]
"""


def test_the_scripts_import_and_make_examples():
    scripts = ["harm.__main__", "mojibake", "names.__main__", "quality.__main__", "webpage.variants"]
    scripts += ["webpage.__main__"] if find_spec("lightgbm") else []
    imports = "".join(f"import training.{script}\n" for script in scripts)
    subprocess.run([sys.executable, "-c", imports + SMALL_INPUTS], cwd=ROOT, check=True)
