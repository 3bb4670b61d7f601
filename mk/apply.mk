.PHONY: bench-apply

bench: bench-apply

bench-apply: all
	@ELBOWROOM_BUILD='$(abspath $(BUILD))' tests/bench/apply
