# Each target sets up what it needs. PYTHON=... picks the interpreter of a new environment.

BIN := .venv/bin
BENCH_BIN := benchmarks/.venv/bin
# As an ordinary install does. Where Python may write no bytecode, each start would compile again.
COMPILE := python -m compileall -q core worker backend

.PHONY: help run test lint bench

help:
	@echo 'make run     Serve metrofit. ARGS="--port 8001" goes to metrofit serve'
	@echo 'make test    Run every test. ARGS goes to pytest'
	@echo 'make lint    Check style, types and the direction of imports (needs Node.js)'
	@echo 'make bench   Measure the speed targets and every feature. ARGS=--help lists the rest'

# With exec, a signal that make passes on reaches the server rather than a shell.
run: .venv/runtime.stamp
	@exec $(BIN)/metrofit serve $(ARGS)

test: .venv/dev.stamp
	@sh scripts/ensure-chromium.sh $(BIN)/python
	$(BIN)/python -m pytest --numprocesses 2 --dist loadfile $(ARGS)

lint: .venv/dev.stamp node_modules/.package-lock.json
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	npx tsc -p .

bench: benchmarks/.venv/peers.stamp
	@$(BENCH_BIN)/python -m benchmarks $(ARGS)

$(BIN)/pip $(BENCH_BIN)/pip:
	@PYTHON="$(PYTHON)" sh scripts/create-venv.sh $(@:/bin/pip=)

.venv/runtime.stamp: pyproject.toml constraints.txt | $(BIN)/pip
	@echo "Installing metrofit's dependencies in .venv"
	@$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable .
	@$(BIN)/$(COMPILE)
	@touch $@

.venv/dev.stamp: pyproject.toml constraints.txt | $(BIN)/pip
	@echo "Installing metrofit's dependencies and development tools in .venv"
	@$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[dev]'
	@$(BIN)/$(COMPILE)
	@touch $@ .venv/runtime.stamp

# Without constraints.txt, since numba lags behind the numpy that it pins for newer Pythons.
benchmarks/.venv/peers.stamp: pyproject.toml benchmarks/requirements.txt | $(BENCH_BIN)/pip
	@echo "Installing metrofit and its peers in benchmarks/.venv"
	@$(BENCH_BIN)/python -m pip install --quiet --requirement benchmarks/requirements.txt --editable .
	@$(BENCH_BIN)/$(COMPILE)
	@touch $@

node_modules/.package-lock.json: package.json
	npm install --no-audit --no-fund
	@touch $@
