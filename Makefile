PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
# For example: make conformance ARGS="--job jobset --only 'adapter.*'"
ARGS ?=

.PHONY: conformance all-kinds test test-unit test-nightly test-programs lint docs bench mutants recall snapshots soak histories reproductions try-reproductions corpus shard-times

# For a first look, so a host that forbids some tests does not fail it. A gate calls `conformance run`.
conformance: $(VENV)/.installed
	$(BIN)/conformance run --allow-host-skips $(ARGS)

# Every requirement for every job kind, and Kubernetes' own gangs. `make docs` then rewrites the README's table.
all-kinds: $(VENV)/.installed
	$(BIN)/python -m tools.kinds $(ARGS)

# Two lanes, as tests/lanes.py describes. The tests start Python hundreds of times, so it must keep its bytecode.
IN_LANES := PYTHONDONTWRITEBYTECODE= $(BIN)/pytest -n 2 --dist loadgroup --no-loadscope-reorder

test: $(VENV)/.installed-dev $(if $(ARGS),,test-programs)
	$(IN_LANES) -m "not nightly" $(ARGS)

test-nightly: $(VENV)/.installed-dev $(if $(ARGS),,test-programs)
	$(if $(ARGS),,$(BIN)/conformance prepare --job=raycluster)
	$(IN_LANES) -m nightly $(ARGS)

# A test builds what it lacks, but that build would starve the stack in the other lane.
test-programs: $(VENV)/.installed-dev
	$(BIN)/conformance prepare --job=mpijob --job=tfjob --job=jobset --job=trainjob
	$(BIN)/conformance prepare --use=kueue=v0.17.0 --use=mpi-operator=v0.6.0
	$(BIN)/conformance prepare --stack=examples/sweepjob/sweepjob.stack.yaml

test-unit: $(VENV)/.installed-dev
	$(IN_LANES) -m "not e2e" $(ARGS)

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

# Rewrites the files that are generated from the code. A test fails while they are out of date.
docs: $(VENV)/.installed-dev
	$(BIN)/python -m tools.generate

bench: $(VENV)/.installed
	$(BIN)/python -m benchmarks $(ARGS)

mutants: $(VENV)/.installed
	$(BIN)/python -m mutants $(ARGS)

# Which of the fixes between two releases of Kueue the suites tell apart.
recall: $(VENV)/.installed
	$(BIN)/python -m tools.recall $(ARGS)

# Whether `check` restores snapshots of drawn trees so that Kueue decides as on the stack that they are of.
snapshots: $(VENV)/.installed
	$(BIN)/python -m tools.snapshots $(ARGS)

soak: $(VENV)/.installed
	$(BIN)/python tools/soak.py $(ARGS)

# Records again the histories that the unit tests replay.
histories: $(VENV)/.installed
	$(BIN)/python -m tools.record_histories $(ARGS)

# Records again the requests from which `conformance explain --out` makes its scripts.
reproductions: $(VENV)/.installed
	$(BIN)/python -m tools.record_reproductions $(ARGS)

# Runs those scripts against `conformance up`.
try-reproductions: $(VENV)/.installed
	$(BIN)/python -m tools.try_reproductions $(ARGS)

# Chooses again the drawn scripts that a run plays as tests.
corpus: $(VENV)/.installed
	$(BIN)/python -m tools.corpus $(ARGS)

# Records again the times by which `--shard` divides a run.
shard-times: $(VENV)/.installed
	$(BIN)/conformance run --out=reports/latest $(ARGS)
	$(BIN)/python -m tools.shard_times reports/latest

include kind.mk

# Debian and Ubuntu ship Python without ensurepip. There, pip comes from PyPI.
$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or newer is needed: make PYTHON=...")'
	$(PYTHON) -m venv $(VENV) >/dev/null || { $(PYTHON) -m venv --clear --without-pip $(VENV) && $(BIN)/python tools/get_pip.py; }

$(VENV)/.installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check --editable .
	@touch $@

$(VENV)/.installed-dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[dev]'
	@touch $@ $(VENV)/.installed
