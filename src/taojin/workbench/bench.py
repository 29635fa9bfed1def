"""A workbench on disk."""

import os
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from typing import Any

from taojin.errors import TaojinError
from taojin.stages import params
from taojin.stages.pipeline import STAGES
from taojin.store.folder import WORKBENCH_RUN, RunFolder

UNDER_RUNNER = "TAOJIN_NOTEBOOK_RUNNER"
"""Set for a notebook that papermill is executing."""


@dataclass(frozen=True)
class Workbench:
    root: Path

    @classmethod
    def find(cls) -> Workbench:
        here = Path.cwd()
        for folder in (here, *here.parents):
            if (folder / "dvc.yaml").exists() and (folder / "params.yaml").exists():
                return cls(folder)
        raise TaojinError(f"{here} is not in a workbench. Make one with `taojin init DIR`.")

    @property
    def home(self) -> Path:
        """Where lasting things go. A queued experiment runs in a copy that DVC deletes afterwards."""
        return Path(os.environ.get("DVC_ROOT", self.root))

    @property
    def report(self) -> Path:
        return self.root / "reports" / "report.html"

    @property
    def metrics(self) -> Path:
        return self.root / "reports" / "metrics.json"

    @property
    def database(self) -> Path:
        return self.home / "mlflow.db"

    @property
    def artifacts(self) -> Path:
        return self.home / "mlartifacts"

    def folder(self, name: str = WORKBENCH_RUN) -> RunFolder:
        return RunFolder(self.root / name, shared=self.home / name)

    def params(self, overrides: dict[str, Any] | None = None) -> params.Parameters:
        return params.load(_read(self.root / "params.yaml"), overrides or {})

    def stages(self) -> list[str]:
        """Those with a notebook that dvc.yaml has, in the order in which they run."""
        return [name for name in (*STAGES, "report") if name in self._dvc_stages()]

    def check_order(self) -> None:
        """A stage that does not depend on the one before it would go stale unnoticed."""
        for earlier, later in pairwise(self.stages()):
            manifest, needs = self.folder().manifest(earlier), self._dvc_stages()[later].get("deps", [])
            if not any(manifest.is_relative_to(self.root / path) for path in needs):
                raise TaojinError(f"In dvc.yaml, add {manifest.relative_to(self.root)} to the deps of {later}.")

    def _dvc_stages(self) -> dict[str, Any]:
        return _read(self.root / "dvc.yaml")["stages"]

    def notebook(self, stage: str) -> Path:
        found = sorted((self.root / "notebooks").glob(f"[0-9][0-9]_{stage}.ipynb"))
        if len(found) != 1:
            raise TaojinError(f"The stage {stage} needs one notebook named notebooks/NN_{stage}.ipynb.")
        return found[0]

    def unread_raw_data(self) -> str | None:
        """A notice for someone who added their own files and is still cleaning the sample."""
        paths = {(self.root / path).resolve() for path in self.params().input.paths}
        has_files = any(not path.name.startswith(".") for path in (self.home / WORKBENCH_RUN / "raw").glob("*"))
        if has_files and paths == {(self.root / WORKBENCH_RUN / "sample").resolve()}:
            return "data/raw holds files, but this run cleaned the sample. Set input.path to data/raw in params.yaml."
        return None


def _read(path: Path) -> dict[str, Any]:
    """Every stage needs both YAML files, and they are slow to parse."""
    return _parsed(path, path.read_bytes())


@lru_cache(maxsize=4)
def _parsed(path: Path, _content: bytes) -> dict[str, Any]:
    return params.read_file(path)
