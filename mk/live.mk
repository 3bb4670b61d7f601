# make bench-live   elbowroom beside the real condor_defrag, on live pools; 21 minutes for each of SEEDS

SEEDS ?= 101 102 103

.PHONY: bench bench-live

bench: bench-live

bench-live: all
	@tests/live/prepare
	@ELBOWROOM_BUILD='$(abspath $(BUILD))' tests/bench/live/run '$(abspath $(BUILD))/bench-live' $(SEEDS)
