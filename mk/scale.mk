# make bench-scale   the pipeline on a made-up pool of 10,000 machines; see docs/scale.md.
#                    PARTS='pipeline' picks some of: pipeline, groups, shapes, books, bookings, full, reading, live
#                    OLDER=FOLDER also compares the pipeline with the programs in that folder

.PHONY: bench bench-scale
bench: bench-scale

bench-scale: all
	@mk/deps timing
	@ELBOWROOM_BUILD='$(abspath $(BUILD))' OLDER='$(abspath $(OLDER))' tests/bench/scale $(PARTS)
