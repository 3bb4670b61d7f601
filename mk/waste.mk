# make bench-waste        simulated idle core-hours against the peers, with the stored settings
# make bench-waste-quick  reserve alone on the tuning runs; FLAGS='--set wait_cost=4' go to simulate
# make bench-waste-tune   searches for every policy's best settings again; slow

.PHONY: bench bench-waste bench-waste-quick bench-waste-tune

WASTE := ELBOWROOM_BUILD=$(abspath $(BUILD)) tests/bench/waste

bench: bench-waste

bench-waste: $(BUILD)/bin/simulate
	@$(WASTE)

bench-waste-quick: $(BUILD)/bin/simulate
	@$(WASTE) --quick $(FLAGS)

bench-waste-tune: $(BUILD)/bin/simulate
	@$(WASTE)-tune peers
	@$(WASTE)-tune methods
