PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo run test test-outside chaos bench bench-search bench-incidents lint requirements

demo: .venv/.run ## Try it, with no account or key
	@$(BIN)/deskhand demo

run: .venv/.run ## Start `deskhand serve`
	@$(BIN)/deskhand serve

test: .venv/.dev ## The tests that need only Python
	PYTHONDONTWRITEBYTECODE= $(BIN)/pytest -q -n 4 --dist worksteal -m "not outside"

test-outside: .venv/.bench ## The tests that need more: see CONTRIBUTING.md
	$(BIN)/pytest -q -m outside

chaos: .venv/.dev ## Kills, pauses and faults, judged from outside
	$(BIN)/python -m tests.chaos $(ARGS)

bench: .venv/.bench ## Side by side with a Bolt and openai-agents bot
	$(BIN)/python -m benchmarks.speed $(ARGS)

bench-search: .venv/.dev ## Search quality
	$(BIN)/python -m benchmarks.search $(ARGS)

bench-incidents: .venv/.dev ## 150 people ask about one outage
	$(BIN)/python -m benchmarks.incidents $(ARGS)

lint: .venv/.dev ## ruff, strict mypy and the import rules
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

requirements: .venv/.dev ## Pin again after changing pyproject.toml
	$(BIN)/uv pip compile -q --universal --python-version 3.11 --no-header --no-annotate pyproject.toml -o requirements.txt
	$(BIN)/uv pip compile -q --universal --python-version 3.11 --no-header --no-annotate pyproject.toml --extra dev \
		-c requirements.txt -o requirements-dev.txt

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null || { \
		echo "Deskhand needs Python 3.11 or newer. Install it, then name it: make PYTHON=python3.12 $(MAKECMDGOALS)"; exit 1; }
	@$(PYTHON) -m venv .venv >/dev/null 2>&1 || { rm -rf .venv; \
		echo "$(PYTHON) cannot make a virtual environment. On Debian or Ubuntu: sudo apt install python3-venv"; exit 1; }

.venv/.run: pyproject.toml requirements.txt | $(BIN)/pip
	@echo "Installing Deskhand into .venv (about a minute, once)..." >&2
	@$(BIN)/pip install -q --disable-pip-version-check -r requirements.txt -e . >&2
	@touch $@

.venv/.dev: pyproject.toml requirements-dev.txt | $(BIN)/pip
	$(BIN)/pip install -q --disable-pip-version-check -r requirements-dev.txt -e .
	@touch $@ .venv/.run

.venv/.bench: .venv/.dev benchmarks/requirements.txt
	$(BIN)/pip install -q --disable-pip-version-check -c requirements-dev.txt -r benchmarks/requirements.txt
	@touch $@
