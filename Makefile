# make            the programs, in build/bin
# make demo       the pipeline on a recorded pool; needs no HTCondor
# make check      every test; TESTS=tests/plan/starts.bats picks some
# make lint       format, static analysis and strict warnings
# SANITIZE=1      with any of these: AddressSanitizer and UBSan, in build-sanitize/

VERSION := 0.3.0
BUILD ?= $(if $(SANITIZE),build-sanitize,build)
CFLAGS ?= -O3 -g -fno-plt

# Before `make deps`, a function of libbsd would be taken to return int, and make would keep the object.
WARNINGS := -Wall -Wextra -Werror=implicit-function-declaration $(if $(CI),-Werror)
# libbsd's overlay is spelled out because pkg-config cannot answer before `make deps` has run.
INCLUDES := -Icommon -isystem /usr/include/iniparser -DLIBBSD_OVERLAY \
	-isystem $(firstword $(wildcard /usr/include/bsd /usr/include/$(shell uname -m)-*/bsd \
	/usr/include/*/bsd) /usr/include/bsd)
LANGUAGE := -std=c11 -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -D_TIME_BITS=64 \
	-DELBOWROOM_VERSION='"$(VERSION)"' $(INCLUDES)
LIBRARIES := -lbsd -liniparser -lcsv -lpcre2-8 -lm
ifdef SANITIZE
INSTRUMENT := -O1 -fsanitize=address,undefined -fno-sanitize-recover=all -DARENA_UNPOOLED
endif

objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard $(1)))
LIBRARY := $(BUILD)/libelbowroom.a
PROGRAMS := $(patsubst cmd/%/main.c,$(BUILD)/bin/%,$(wildcard cmd/*/main.c))
# Each C file of the tests is a program of its own: a tool in tests/lib, and elsewhere a unit test.
TEST_PROGRAMS := $(patsubst %.c,$(BUILD)/%,$(filter-out tests/fuzz/%,$(wildcard tests/*/*.c)))
LINK = mkdir -p $(@D) && $(CC) $(CFLAGS) $(INSTRUMENT) $(LDFLAGS) -o $@ $^ $(LIBRARIES) $(LDLIBS)

.PHONY: all test-programs clean
.DELETE_ON_ERROR:
.SECONDARY:
.SECONDEXPANSION:

all: $(PROGRAMS)

test-programs: $(TEST_PROGRAMS)

$(BUILD)/obj/%.o: %.c Makefile
	@mkdir -p $(@D)
	@echo "  CC  $<"
	@$(CC) $(LANGUAGE) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) $(INSTRUMENT) -MMD -MP -c -o $@ $<

$(LIBRARY): $(call objects,common/*/*.c)
	@rm -f $@
	@$(AR) rcs $@ $^

$(PROGRAMS): $(BUILD)/bin/%: $$(call objects,cmd/$$*/*.c) $(LIBRARY)
	@$(LINK)

$(TEST_PROGRAMS): $(BUILD)/%: $(BUILD)/obj/%.o $(LIBRARY)
	@$(LINK)

clean:
	rm -rf build build-*

include $(wildcard mk/*.mk)
-include $(wildcard $(BUILD)/obj/*/*/*.d)
