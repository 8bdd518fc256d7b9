PYTHON ?= python3
BIN := .venv/bin
DEMO_MODEL := distilbert/distilbert-base-uncased-finetuned-sst-2-english

.PHONY: demo test lint

demo: .venv/.models
	$(BIN)/lexaudit audit $(DEMO_MODEL) --data examples/reviews.csv

test: .venv/.dev
	OMP_NUM_THREADS=1 $(BIN)/pytest -n 2 --dist loadfile

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "lexaudit needs Python 3.11 or newer; try make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/.models .venv/.dev: .venv/.%: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[$*]'
	@touch $@
