# Runs one stage of dvc.yaml with this workbench's own environment and code.

# So that .venv need not be active. In a queued experiment, DVC_ROOT is the real workbench.
export PATH="${DVC_ROOT:-$PWD}/.venv/bin:$PATH"
# A queued experiment has its own copy of src, which an editable install would pass over.
if [ -d src/taojin ]; then export PYTHONPATH="$PWD/src${PYTHONPATH:+:$PYTHONPATH}"; fi

command -v taojin >/dev/null || { echo "taojin is not on the path. Activate the environment that has it." >&2; exit 1; }
exec taojin stage "$1"
