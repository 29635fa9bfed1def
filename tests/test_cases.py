"""Small inputs with a known right result, through the whole job."""

import pytest
from helpers import CASES, rows, texts
from ruamel.yaml import YAML

import taojin


@pytest.mark.parametrize("case", YAML(typ="safe").load(CASES / "pipeline.yaml"), ids=lambda case: case["name"])
def test_case(case):
    run = taojin.clean(case["input"], only=case["only"] or None, params=case.get("set"))
    if "output" in case:
        assert list(texts(run).values()) == case["output"]
    for column, values in case.get("ledger", {}).items():
        assert [row[column] for row in rows(run, "ledger")] == values
