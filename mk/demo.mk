# `make demo`. The build keeps its own copy of the example pool, as an installed tree does.

EXAMPLE := $(wildcard etc/example/*)

all: $(EXAMPLE:etc/%=$(BUILD)/%)

$(BUILD)/example/%: etc/example/%
	@install -D -m 644 $< $@

.PHONY: demo

demo:
	@mk/deps build
	@$(MAKE) $(PARALLEL) all
	@rm -rf '$(BUILD)/demo'
	@'$(BUILD)/bin/elbowroom' demo '$(BUILD)/demo'
