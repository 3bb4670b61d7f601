# Each file's check leaves a stamp, so `make -j lint` runs in parallel and repeats only what changed.

SOURCES := $(wildcard common/*/*.c cmd/*/*.c)
C_FILES := $(SOURCES) $(wildcard tests/*/*.c)
HEADERS := $(wildcard common/*/*.h cmd/*/*.h tests/*/*.h)
SCRIPTS = $(shell grep -rlE '^(\#!.*(sh|bats)$$|\# shellcheck shell=)' .ci cmd cron etc mk tests)
STRICT := -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wstrict-prototypes \
	-Wmissing-prototypes -Wold-style-definition -Wcast-qual -Wwrite-strings -Wformat=2 -Wvla \
	-Wundef -Werror

.PHONY: lint lint-all lint-format lint-shell lint-man format

lint:
	@mk/deps build lint
	@$(MAKE) $(PARALLEL) lint-all

lint-all: lint-format lint-shell lint-man $(SOURCES:%=$(BUILD)/lint/%.strict) \
	$(C_FILES:%=$(BUILD)/lint/%.tidy)
	@echo "lint: clean"

lint-format:
	@clang-format --dry-run --Werror $(C_FILES) $(HEADERS)

lint-shell:
	@shellcheck -x $(SCRIPTS)

lint-man:
	@for page in $(MAN_PAGES); do mandoc -T lint -W warning $$page || exit 1; done

$(BUILD)/lint/%.strict: %
	@mkdir -p $(@D)
	@$(CC) $(LANGUAGE) $(STRICT) -fsyntax-only -MMD -MP -MF $@.d -MT $@ -MT $(@:.strict=.tidy) $<
	@touch $@

$(BUILD)/lint/%.tidy: % .clang-tidy
	@mkdir -p $(@D)
	@clang-tidy --quiet $< -- $(LANGUAGE) >$@.log 2>&1 || { cat $@.log; exit 1; }
	@touch $@

format:
	clang-format -i $(C_FILES) $(HEADERS)

-include $(wildcard $(BUILD)/lint/*/*/*.d)
