# docs/running.md describes the targets. ARGS goes to Snakemake: make paper ARGS="--cores 4 train"
# This file must work with GNU make 3.81, which macOS ships.
BIN := .venv/bin
RUNS := demo smoke paper chapter priors leaderboard all
STUDY ?= paper
RUN ?= results/$(STUDY)
GROUPED := $(if $(filter output-sync,$(.FEATURES)),--output-sync=target)

.PHONY: $(RUNS) venv test lint test-library test-mrf test-baselines test-workflow benchmark compare reference

# With exec, no shell stands between make's SIGTERM and the run.
$(RUNS): venv
	@exec $(BIN)/mrf reproduce $@ $(ARGS)

venv:
	@sh scripts/make-venv.sh

# The parts run side by side. The workflow's tests include the smoke workflow.
test: venv
	$(MAKE) --jobs=4 $(GROUPED) lint test-library test-workflow

lint: venv
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy

test-library: test-mrf test-baselines

# The other parts need the cores on which BLAS's threads would wait.
test-mrf: venv
	OMP_NUM_THREADS=1 $(BIN)/pytest --ignore=tests/workflow --ignore=tests/baselines tests mrf

test-baselines: venv
	OMP_NUM_THREADS=1 $(BIN)/pytest tests/baselines baselines

test-workflow: venv
	$(BIN)/pytest tests/workflow

benchmark: venv
	$(BIN)/python -m pip install --quiet --requirement benchmarks/requirements.txt
	PYTHONPATH=workflow $(BIN)/python -m benchmarks $(ARGS)

compare: venv
	PYTHONPATH=workflow $(BIN)/python -m mrf_workflow.reference compare "$(RUN)"

reference: venv
	PYTHONPATH=workflow $(BIN)/python -m mrf_workflow.reference publish "$(RUN)"
