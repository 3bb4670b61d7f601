# make bench-scale   the pipeline on a made-up pool of 10,000 machines; see docs/benchmarks.md.
#                    PARTS='pipeline' picks some of: pipeline, groups, shapes, books, bookings, full, reading, live

.PHONY: bench bench-scale
bench: bench-scale

bench-scale: all
	@mk/deps timing
	@ELBOWROOM_BUILD='$(abspath $(BUILD))' tests/bench/scale $(PARTS)
