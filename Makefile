PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin

.PHONY: demo test test-lowest lint bench simulate clean

demo: $(VENV)/installed
	@mkdir -p build
	$(BIN)/python examples/breast_cancer.py build/breast_cancer.csv
	$(BIN)/rocwise evaluate build/breast_cancer.csv --label diagnosis --positive malignant \
		--score logistic --score bayes --score tree -o build/report.html
	@echo "The report is in build/report.html"

test: $(VENV)/installed-test
	$(BIN)/pytest

# Each dependency at the version that pyproject.toml declares as its least.
test-lowest:
	$(PYTHON) -m venv --clear build/lowest
	sed -nE 's/.*"([a-z0-9-]+)(\[.*\])?>=([0-9.]+)".*/\1==\3/p' pyproject.toml > build/lowest.txt
	build/lowest/bin/pip install --quiet "pip>=25.1"
	build/lowest/bin/pip install --quiet --constraint build/lowest.txt --group test .
	build/lowest/bin/pytest tests

lint: $(VENV)/installed-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(VENV)/installed-bench
	$(BIN)/python -m benchmarks.speed
	$(BIN)/python -m benchmarks.scale
	$(BIN)/python -m benchmarks.sweep

simulate: $(VENV)/installed
	$(BIN)/python -m benchmarks.auc_simulation
	$(BIN)/python -m benchmarks.coverage_simulation
	$(BIN)/python -m benchmarks.band_simulation
	$(BIN)/python -m benchmarks.task_simulation
	$(BIN)/python -m benchmarks.promise_simulation
	$(BIN)/python -m benchmarks.gate_simulation
	$(BIN)/python -m benchmarks.experiment_simulation

clean:
	rm -rf $(VENV) build

# Dependency groups need pip 25.1.
$(VENV)/installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet "pip>=25.1"
	$(BIN)/python -m pip install --quiet --editable .
	@touch $@

$(VENV)/installed-%: $(VENV)/installed
	$(BIN)/python -m pip install --quiet --group $*
	@touch $@
