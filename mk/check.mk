# `make check`, `make deps` and `make bench`.

# The suites with the longest tests start first.
SLOW_TESTS := $(patsubst %,tests/%.bats,project/install apply-drain/apply-drain $(addprefix live/,install \
	faults kinds quotas odd-jobs backfill bookings execute first-day why site no-harm-claims no-harm \
	no-harm-others defrag claims methods upgrade slots))
TESTS ?= $(SLOW_TESTS) $(filter-out $(SLOW_TESTS),$(sort $(wildcard tests/*/*.bats)))
# For a make that starts once its packages are there: on every core, unless -j was given.
PARALLEL = --no-print-directory $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))

.PHONY: check list-tests deps bench

check:
	@mk/deps build test deb rpm
	@echo 'check: building in $(BUILD)'
	@$(MAKE) $(PARALLEL) all test-programs
	@ELBOWROOM_BUILD='$(abspath $(BUILD))' MAKEFLAGS= tests/run $(TESTS)

list-tests:
	@echo $(TESTS)

deps:
	@mk/deps build test lint deb rpm

# Each benchmark adds itself with `bench: bench-NAME`.
bench:
