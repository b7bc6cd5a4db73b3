# Every target installs what it needs on Debian 12, and elsewhere says what to install.
# All use the release profile, so that LLVM's bindings are built once.

LLVM_PREFIX ?= /usr/lib/llvm-22
PREFIX ?= /usr/local
FHOIST = target/release/fhoist
GCC_TESTS ?= $(HOME)/.cache/fhoist/gcc-tests
TOOLS = target/tools/bin
PYTHON_SCRIPTS = scripts/math-coefficients scripts/measure-processor
DEMO_PROGRAM = spec-kernels/programs/moist_columns
DEMO_KERNEL = spec-kernels/models/material_tables.f90

export LLVM_PREFIX
export MLIR_SYS_220_PREFIX = $(LLVM_PREFIX)
export TABLEGEN_220_PREFIX = $(LLVM_PREFIX)
export LLVM_SYS_221_PREFIX = $(LLVM_PREFIX)
export PATH := $(PATH):$(HOME)/.cargo/bin

.PHONY: build demo test test-long lint package install clean

build:
	@scripts/install-tools build
	cargo build --release --locked

demo: build
	@scripts/install-tools demo
	$(FHOIST) bench $(DEMO_PROGRAM) -flto
	$(FHOIST) explain $(DEMO_PROGRAM)/1_physics.f90 -O3 -march=native -Jtarget | tail -n 22
	$(FHOIST) compare $(DEMO_KERNEL) -O3 -march=native

test:
	@scripts/install-tools build demo test package
	cargo test --release --locked --workspace --no-fail-fast

test-long:
	@scripts/install-tools build demo test lint
	scripts/download-gcc-tests "$(GCC_TESTS)/sources"
	GCC_TESTS="$(GCC_TESTS)" cargo test --release --locked --test main gcc:: -- --ignored --nocapture
	cargo test --release --locked --test main math:: -- --ignored --nocapture
	$(TOOLS)/python scripts/math-coefficients | cmp - lowering/src/math/coefficients.txt

lint:
	@scripts/install-tools build lint
	cargo fmt --all --check
	cargo clippy --release --locked --workspace --all-targets -- -D warnings
	$(TOOLS)/ruff check --no-cache --line-length 120 $(PYTHON_SCRIPTS)
	$(TOOLS)/ruff format --no-cache --line-length 120 --check $(PYTHON_SCRIPTS)
	$(TOOLS)/mypy --strict --scripts-are-modules --cache-dir target/mypy $(PYTHON_SCRIPTS)

package: build
	@scripts/install-tools package
	scripts/package $(FHOIST) target/package

install: build
	install -D $(FHOIST) "$(DESTDIR)$(PREFIX)/bin/fhoist"
	ln -sf fhoist "$(DESTDIR)$(PREFIX)/bin/fhoist-gfortran"

clean:
	rm -rf target
