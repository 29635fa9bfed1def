"""DVC cannot follow globs, lists of files or installed code, so each stage depends on a file of their hashes."""

import json

from taojin.hashing import PACKAGE, hash_source
from taojin.paths import replacing
from taojin.stages.pipeline import STAGES, build
from taojin.store import cache
from taojin.store.folder import WORKBENCH_RUN
from taojin.workbench.bench import Workbench

_DISPLAY_CODE = ("analysis", "workbench/notebook.py", "workbench/kernel.py", "text/pii", "text/names")


def write_fingerprints(bench: Workbench) -> None:
    params = bench.params()
    bench.check_order()
    for name in STAGES.keys() - {"export"}:  # after `dvc pull`, only outputs that DVC may now delete hold the work
        cache.recall(bench.folder(), name)
    # An executed notebook also depends on the code that draws it, and on whether its excerpts hide names.
    code = hash_source(PACKAGE / part for part in _DISPLAY_CODE)
    display = {"display_code": code, "names": [params.safety.pii.names, params.safety.pii.names_model]}
    for name in (*STAGES, "report"):
        fingerprint = {}
        if name in STAGES:
            # With the parameters, because each stage depends on only its own part of `sources`.
            step = build(name, params).plan("")
            fingerprint = step.fingerprint.model_dump() | {"parameters": step.parameters}
        with replacing(bench.root / WORKBENCH_RUN / "fingerprints" / f"{name}.json") as partial:
            partial.write_text(json.dumps(fingerprint | display, indent=1) + "\n")
