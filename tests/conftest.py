import os

# numba checks no bounds unless asked, and must be asked before it is imported.
os.environ["NUMBA_BOUNDSCHECK"] = "1"

import pytest
from helpers import SAMPLE
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=150, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def sample_run(tmp_path_factory):
    import taojin

    return taojin.clean(SAMPLE, tmp_path_factory.mktemp("sample") / "run")
