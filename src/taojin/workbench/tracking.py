"""One MLflow run per variant, in a SQLite file at the workbench's root."""

import json
import logging
import os
import time

from filelock import FileLock

from taojin.hashing import hash_values
from taojin.stages.base import SCORES
from taojin.stages.section import flatten
from taojin.store.run import Run
from taojin.text.excerpt import excerpt
from taojin.workbench.bench import Workbench

EXPERIMENT = "taojin"
_VALUE_CHARS = 2000


def log_run(bench: Workbench, run: Run) -> None:
    os.environ["MLFLOW_DISABLE_TELEMETRY"] = "true"
    from mlflow import MlflowClient
    from mlflow.entities import Metric, Param

    for noisy in ("mlflow", "alembic"):
        logging.getLogger(noisy).setLevel(logging.WARNING)
    version = run.manifest.version
    with FileLock(bench.home / "mlflow.db.lock"):  # queued experiments may finish together
        client = MlflowClient(f"sqlite:///{bench.home / 'mlflow.db'}")
        found = client.get_experiment_by_name(EXPERIMENT)
        experiment = (
            found.experiment_id
            if found
            else client.create_experiment(EXPERIMENT, (bench.home / "mlartifacts").as_uri())
        )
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
