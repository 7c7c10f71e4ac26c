PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready
# The code that runs is this copy's, even if .venv was copied with it from another.
export PYTHONPATH := $(CURDIR)
export PATH := $(CURDIR)/$(BIN):$(PATH)

.PHONY: book serve test journeys lab lint bench refresh

book: $(READY)  ## Build the book into _build/html; CHAPTERS="2 7" SOLUTIONS=2 makes a course
	$(BIN)/jupyter-book build . --warningiserror --keep-going

serve: book  ## Serve the book on this computer, so that its code runs; PORT=8001 picks another port
	$(BIN)/python -m tools.serve $(PORT)

test: book  ## Run the tests, with every notebook under nbval and the solutions twice
	OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -q --nbval -n 2 --dist loadscope -m "not journey"
	OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -q --nbval -n 2 --dist loadscope exercises/solutions

journeys: book  ## Run the slow tests, which go from end to end as a reader, a student and a lecturer
	OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -q -n 2 --dist worksteal -m journey tests

lab: $(READY)  ## Open JupyterLab in work/, a folder of your own
	$(BIN)/python -m tools.workspace
	cd work && ../$(BIN)/python -m jupyterlab --notebook-dir=. chapters/index.ipynb

lint: $(READY) node_modules/.package-lock.json  ## Check style and types; this needs npm
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	npx eslint --max-warnings 0 .

bench: book  ## Measure; ONLY="planner gittins" picks parts, CHOICES=file.csv adds real data
	$(BIN)/python -m pip install -q -c requirements.txt -e ".[peers]"
	$(BIN)/python -m benchmarks $(ONLY) $(if $(CHOICES),--choices "$(CHOICES)")

refresh: $(READY)  ## Store every notebook's outputs, and remake the student copies
	$(BIN)/python -m tools.refresh

node_modules/.package-lock.json: package-lock.json
	npm ci --ignore-scripts --no-audit --no-fund

$(READY): requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit("Python 3.11 or newer is needed; name one with PYTHON=..." if sys.version_info < (3, 11) else 0)'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install -q -r requirements.txt -e .
	touch $@
