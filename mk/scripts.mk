# The commands that are scripts lie beside the programs, in the build as in an installed tree.

SCRIPT_SOURCES := $(wildcard cron/cycle cron/daily-report cmd/elbowroom/demo)
BUILT_SCRIPTS := $(addprefix $(BUILD)/bin/,$(notdir $(SCRIPT_SOURCES)))

all: $(BUILT_SCRIPTS)
$(BUILD)/bin/elbowroom: | $(BUILT_SCRIPTS)

$(BUILT_SCRIPTS): $(BUILD)/bin/%: $$(wildcard cron/$$* cmd/elbowroom/$$*)
	@install -D -m 755 $< $@
