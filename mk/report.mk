# `make bench-report`: the ledger's size, and the report's time and memory. See docs/benchmarks.md.

.PHONY: bench-report
bench: bench-report

bench-report: all $(BUILD)/tests/lib/busy-ledger
	@mk/deps timing
	@PATH='$(abspath $(BUILD))/bin:$(abspath $(BUILD))/tests/lib':"$$PATH" tests/bench/report
