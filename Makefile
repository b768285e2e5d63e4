# A thin wrapper around CMake and the scripts in tools/. docs/install.md describes each target.

BUILD ?= $(or $(NEVERC_BUILD_DIR),build)
JOBS ?= $(shell nproc)
# Debian's Python, which sees the python3-* packages.
PYTHON ?= /usr/bin/python3
PYTEST = NEVERC_BUILD_DIR="$(abspath $(BUILD))" $(PYTHON) -m pytest

.PHONY: all configure demo test campaign lint format generate bench figures install tuned package
.NOTPARALLEL:

all: configure
	@[ ! -f "$(BUILD)/untested-llvm" ] || tools/install-packages conformance
	@cmake --build "$(BUILD)" --parallel $(JOBS)

configure:
	@tools/install-packages build
	@[ -f "$(BUILD)/build.ninja" ] && [ -z "$(CMAKE_FLAGS)" ] || \
	  cmake -S llvm -B "$(BUILD)" -G Ninja -C neverc/cmake/caches/NeverC.cmake $(CMAKE_FLAGS)

install: all
	cmake --install "$(BUILD)" $(if $(PREFIX),--prefix "$(PREFIX)")

demo: all
	@$(PYTHON) -m tools.demo "$(BUILD)"

test: all
	@tools/install-packages test
	$(PYTEST) --numprocesses $(JOBS) --dist loadscope $(ARGS)

campaign: all
	@tools/install-packages test campaign tuned
	$(PYTEST) -m campaign $(ARGS)

lint: all
	@tools/install-packages lint
	$(PYTHON) -m tools.lint --build-dir "$(BUILD)" $(FILES)

format:
	@tools/install-packages lint
	$(PYTHON) -m tools.lint --format $(FILES)

generate:
	@tools/install-packages build
	$(PYTHON) -m tools.generate --refresh

bench: all
	@tools/install-packages bench
	$(PYTHON) -m bench --build-dir "$(BUILD)" $(ARGS)

tuned:
	@tools/install-packages tuned
	@$(MAKE) --no-print-directory BUILD=build-tuned CMAKE_FLAGS="-DNEVERC_TUNED=ON $(CMAKE_FLAGS)"

package: tuned
	$(PYTHON) -m tools.package build-tuned build

figures: tuned
	@tools/install-packages bench figures
	$(PYTHON) -m bench.figures build-tuned $(ARGS)
