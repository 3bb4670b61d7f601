# make bench-apply   200 actions on a live pool; see docs/benchmarks.md

.PHONY: bench-apply

bench: bench-apply

bench-apply: all
	@mk/deps test
	@ELBOWROOM_BUILD='$(abspath $(BUILD))' tests/bench/apply
