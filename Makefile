PYTHON_VERSION := $(shell cat .python-version)
PYTHON ?= $(or $(shell command -v python$(PYTHON_VERSION)),python3)
BIN := .venv/bin
INSTALLED := .venv/.installed
WEED := $(or $(shell command -v weed),.venv/seaweedfs/bin/weed)

.PHONY: run test test-cluster lint lab mlflow params requirements

run: $(INSTALLED)  ## run the pipeline, redoing only what changed
	@test -e .git || git init --quiet
	@mkdir -p data/raw
	$(BIN)/dvc repro

test: lint  ## lint, types, pytest and nbval
	$(BIN)/pytest -q -n 2 --dist loadfile --no-loadscope-reorder

# Ray and SeaweedFS start in namespaces of their own: they reach only loopback, and end with the tests.
test-cluster: $(INSTALLED) $(WEED)  ## the slower tests, on a real S3 server and a Ray cluster; needs Linux
	$(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python --constraints requirements.txt --editable '.[ray]'
	PATH="$$(realpath $(dir $(WEED))):$$PATH" unshare --map-root-user --net --pid --fork --kill-child --mount-proc \
		sh -c 'ip link set lo up && $(BIN)/pytest -q tests/cluster'

.venv/seaweedfs/bin/weed:
	micromamba create --quiet --yes --prefix "$(CURDIR)/.venv/seaweedfs" --channel conda-forge seaweedfs

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

lab: $(INSTALLED)  ## open the notebooks
	$(BIN)/jupyter lab notebooks

mlflow: $(INSTALLED)  ## browse the variants
	MLFLOW_DISABLE_TELEMETRY=true $(BIN)/mlflow ui --backend-store-uri sqlite:///mlflow.db

params: $(INSTALLED)  ## put params.yaml back to the defaults
	$(BIN)/taojin params > params.yaml

requirements: $(INSTALLED)  ## pin the latest releases that pyproject.toml allows
	$(BIN)/uv pip compile --quiet --upgrade --universal --python-version $(PYTHON_VERSION) --extra dev --extra s3 \
		--no-header --no-annotate pyproject.toml --output-file requirements.txt

$(INSTALLED): requirements.txt pyproject.toml
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check $$(grep '^uv==' requirements.txt)
	$(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python --requirements requirements.txt --editable .
	$(BIN)/python -m compileall -q src
	touch $@
