"""The last DVC stage: one MLflow run per variant, in a SQLite file at the workbench's root."""

import json
import logging
import os
import time

os.environ["MLFLOW_DISABLE_TELEMETRY"] = "true"

from filelock import FileLock
from mlflow import MlflowClient
from mlflow.entities import Metric, Param
from mlflow.store.tracking.sqlalchemy_store import SqlAlchemyStore

from taojin.analysis.summary import summary
from taojin.hashing import hash_values
from taojin.paths import replacing
from taojin.stages.base import SCORES
from taojin.stages.section import flatten
from taojin.store.run import Run
from taojin.text.excerpt import excerpt
from taojin.workbench.bench import Workbench

EXPERIMENT = "taojin"
_VALUE_CHARS = 2000

for _noisy in ("mlflow", "alembic"):
    logging.getLogger(_noisy).setLevel(logging.WARNING)


def finish(bench: Workbench) -> None:
    """A stage that DVC restores from its cache runs no code, so logging waits for this step, which always runs."""
    run = Run(bench.folder())
    log_run(bench, run)
    print(f"\n{summary(run, bench.report)}\n")
    if notice := bench.unread_raw_data():
        print(f"NOTE: {notice}\n")


def create_database(bench: Workbench) -> None:
    """MLflow takes seconds to make its tables, and cannot open a database whose making was cut short."""
    with _lock(bench):
        if not bench.database.exists():
            with replacing(bench.database) as partial:
                SqlAlchemyStore(f"sqlite:///{partial}", bench.artifacts.as_uri()).engine.dispose()


def _lock(bench: Workbench) -> FileLock:
    """Queued experiments may finish together."""
    return FileLock(f"{bench.database}.lock")


def log_run(bench: Workbench, run: Run) -> None:
    create_database(bench)
    version = run.manifest.version
    with _lock(bench):
        client = MlflowClient(f"sqlite:///{bench.database}")
        found = client.get_experiment_by_name(EXPERIMENT)
        experiment = found.experiment_id if found else client.create_experiment(EXPERIMENT, bench.artifacts.as_uri())
        if found and found.lifecycle_stage == "deleted":
            client.restore_experiment(experiment)
        for earlier in client.search_runs([experiment], f"tags.version = '{version}'"):
            if earlier.info.status == "FINISHED":
                return
            client.delete_run(earlier.info.run_id)  # a kill cut its logging short

        name = os.environ.get("DVC_EXP_NAME") or version[:8]
        logged = client.create_run(experiment, tags=_hashes(run), run_name=name).info.run_id
        now = int(time.time() * 1000)
        client.log_batch(
            logged,
            metrics=[Metric(key, value, now, 0) for key, value in _numbers(bench, run).items()],
            params=[Param(key, value) for key, value in _parameters(run).items()],
        )
        for path in (bench.report, bench.metrics):
            client.log_artifact(logged, path)
        client.set_terminated(logged)


def _hashes(run: Run) -> dict[str, str]:
    steps = run.manifest.steps
    tags = {"version": run.manifest.version, "input_hash": hash_values(steps[0].fingerprint.files)}
    return tags | {f"version.{step.stage}": step.version for step in steps}


def _numbers(bench: Workbench, run: Run) -> dict[str, float]:
    costs = {f"{step.stage}.cpu_seconds": cost.cpu_seconds for step in run.manifest.steps if (cost := run.cost(step))}
    scores = {name: run.folder.stage(name) / SCORES for name in run.stages}
    held_out = {f"{name}.held_out": json.loads(path.read_bytes()) for name, path in scores.items() if path.exists()}
    return dict(flatten(json.loads(bench.metrics.read_bytes()) | held_out)) | costs


def _parameters(run: Run) -> dict[str, str]:
    used = (item for step in run.manifest.steps for item in flatten(step.parameters))
    return {
        key: excerpt(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False), _VALUE_CHARS)
        for key, value in used
    }
