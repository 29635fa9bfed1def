import os

# numba checks no bounds unless asked, and must be asked before it is imported.
os.environ["NUMBA_BOUNDSCHECK"] = "1"

import pytest
from helpers import SAMPLE
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=150, database=None)
settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    """The longest file goes first, so that the other worker has something to do meanwhile."""
    items.sort(key=lambda item: item.path.name != "test_workbench.py")


@pytest.fixture(scope="session")
def sample_run(tmp_path_factory):
    import taojin

    return taojin.clean(SAMPLE, tmp_path_factory.mktemp("sample") / "run")
