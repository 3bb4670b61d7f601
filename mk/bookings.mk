# make bench-bookings   simulated maintenance and bookings against condor_drain; see docs/benchmarks.md

.PHONY: bench bench-bookings

bench: bench-bookings

bench-bookings: $(BUILD)/bin/simulate
	@ELBOWROOM_BUILD='$(abspath $(BUILD))' tests/bench/bookings
