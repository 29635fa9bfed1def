"""How each shipped model was trained. Run a script from the repository's root, as docs/models.md says."""

import sys
from pathlib import Path

# The benchmarks read the same data sets, and score extracted text.
sys.path.append(str(Path(__file__).parents[1] / "benchmarks"))
