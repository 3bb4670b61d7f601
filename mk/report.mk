# `make bench-report`: the ledger's size, and the report's time and memory. See docs/report.md.

.PHONY: bench-report
bench: bench-report

bench-report: all $(BUILD)/tests/tools/busy-ledger
	@mk/deps timing
	@PATH='$(abspath $(BUILD))/bin:$(abspath $(BUILD))/tests/tools':"$$PATH" tests/bench/report
