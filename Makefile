PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check
CPU_TORCH := torch==2.13.0+cpu
DEPENDENCIES := import tomllib; \
	print(*tomllib.load(open("pyproject.toml", "rb"))["project"]["dependencies"], sep="\n")

.PHONY: demo torch install test lint reference

install: $(VENV)/.installed

torch: $(VENV)/.torch

demo: $(VENV)/.demo
	$(BIN)/interleave run tasks:all --out runs/tasks --limit 40
	$(BIN)/interleave render runs/tasks
	$(BIN)/interleave show runs/tasks
	@echo "To page through them with their pictures: $(BIN)/interleave review runs/tasks --open"

test: install
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

reference: install
	$(BIN)/python docs/write_reference.py

# The demo loads no model, so it leaves out the libraries that run one.
$(VENV)/.demo: pyproject.toml
	@echo "Installing into $(VENV), without PyTorch. This takes about a minute."
	@$(PYTHON) -m venv $(VENV)
	@$(BIN)/python -c '$(DEPENDENCIES)' | grep -Ev '^(torch|transformers|llguidance)>' >$@.txt
	@$(PIP) --no-warn-conflicts --requirement $@.txt
	@$(PIP) --no-deps --editable .
	@mv $@.txt $@

# PyPI's torch for Linux brings several GB of CUDA, so a machine without a GPU gets the CPU build:
# from pip's own sources if they have it, else from PyTorch's.
$(VENV)/.torch: $(VENV)/.demo
	if [ "$$(uname)" = Linux ] && ! nvidia-smi -L >/dev/null 2>&1; then \
		$(PIP) --no-warn-conflicts $(CPU_TORCH) 2>/dev/null || \
		$(PIP) --no-warn-conflicts $(CPU_TORCH) --index-url https://download.pytorch.org/whl/cpu; \
	fi
	$(PIP) --editable '.[train]'
	touch $@

$(VENV)/.installed: $(VENV)/.torch
	$(PIP) --editable '.[dev]'
	touch $@
