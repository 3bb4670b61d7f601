#!/usr/bin/env bats
# The C unit tests in tests/unit.

load common
