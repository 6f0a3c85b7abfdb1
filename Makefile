# PYTHON must be 3.11 or newer. ARGS goes to Snakemake: make paper ARGS="--cores 4 train"
PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed

.PHONY: demo paper smoke test lint test-library test-workflow benchmark compare reference

demo paper smoke: $(INSTALLED)
	$(BIN)/snakemake $(ARGS) --configfile config/$@.yaml

# The three parts run side by side. The workflow's tests include the smoke workflow.
test: $(INSTALLED)
	$(MAKE) --jobs=3 --output-sync=target lint test-library test-workflow

lint: $(INSTALLED)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy

test-library: $(INSTALLED)
	$(BIN)/pytest --ignore=tests/workflow

test-workflow: $(INSTALLED)
	$(BIN)/pytest tests/workflow

benchmark: $(INSTALLED)
	$(BIN)/python -m pip install --quiet --requirement benchmarks/requirements.txt
	$(BIN)/python -m benchmarks $(ARGS)

RUN ?= results/paper

compare: $(INSTALLED)
	$(BIN)/python workflow/reference.py compare "$(RUN)"

reference: $(INSTALLED)
	$(BIN)/python workflow/reference.py publish "$(RUN)"

$(INSTALLED): requirements.txt pyproject.toml
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip --version || $(BIN)/python -m ensurepip
	$(BIN)/python -m pip install --quiet --requirement requirements.txt --editable .
	touch $@
