PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
PIP := $(BIN)/python -m pip install --quiet
CPU_TORCH := torch==2.13.0+cpu

.PHONY: install demo test lint reference

install: $(VENV)/.installed

demo: install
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

# PyPI's torch for Linux brings several GB of CUDA, so a machine without a GPU gets the CPU build:
# from pip's own sources if they have it, else from PyTorch's.
$(VENV)/.installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	if [ "$$(uname)" = Linux ] && ! nvidia-smi -L >/dev/null 2>&1; then \
		$(PIP) $(CPU_TORCH) 2>/dev/null || \
		$(PIP) $(CPU_TORCH) --index-url https://download.pytorch.org/whl/cpu; \
	fi
	$(PIP) --editable '.[dev]'
	touch $@
