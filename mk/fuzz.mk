# `make fuzz`: libFuzzer on the ClassAd reader and evaluator, each for FUZZ_SECONDS.
# `make fuzz-reader` and `make fuzz-evaluator` run one.
# A failing input is left in build/fuzz, and `build/fuzz/bin/evaluator FILE` replays it.

FUZZ_SECONDS ?= 60
FUZZ := $(BUILD)/fuzz
FUZZ_TARGETS := $(patsubst tests/fuzz/%.c,fuzz-%,$(wildcard tests/fuzz/*.c))
FUZZ_FLAGS := -g -O1 -fsanitize=address,undefined -fno-sanitize-recover=all -DARENA_UNPOOLED
FUZZ_OBJECTS := $(patsubst %.c,$(FUZZ)/obj/%.o,$(wildcard common/base/*.c common/classad/*.c))

.PHONY: fuzz fuzz-seeds $(FUZZ_TARGETS)

fuzz:
	@mk/deps build fuzz
	@$(MAKE) $(PARALLEL) $(FUZZ_TARGETS)

$(FUZZ)/obj/%.o: %.c mk/fuzz.mk
	@mkdir -p $(@D)
	@echo "  CC  $<"
	@clang $(LANGUAGE) $(FUZZ_FLAGS) -fsanitize=fuzzer-no-link -MMD -MP -c -o $@ $<

$(FUZZ)/bin/%: $(FUZZ)/obj/tests/fuzz/%.o $(FUZZ_OBJECTS)
	@mkdir -p $(@D)
	@clang $(FUZZ_FLAGS) -fsanitize=fuzzer -o $@ $^ $(LIBRARIES)

fuzz-seeds: $(BUILD)/tests/lib/classad-random
	@mkdir -p $(FUZZ)/corpus/reader $(FUZZ)/corpus/evaluator
	@cp tests/live/differential/*.ads $(FUZZ)/corpus/reader
	@$< 1 500 | split -l 1 - $(FUZZ)/corpus/evaluator/seed-

# An input that crashes, leaks or takes more than 5 s is left in $(FUZZ), and fails the target.
$(FUZZ_TARGETS): fuzz-%: $(FUZZ)/bin/% fuzz-seeds
	$< -max_total_time=$(FUZZ_SECONDS) -max_len=4096 -timeout=5 -verbosity=0 -print_final_stats=1 \
		-dict=tests/fuzz/classad.dict -artifact_prefix=$(FUZZ)/$*- $(FUZZ)/corpus/$*

-include $(wildcard $(FUZZ)/obj/*/*/*.d)
