# shellcheck shell=bash
# For suites that install or pack the project.

# project_make ARGUMENT...: on the build under test, which other tests are using: never rebuilt.
project_make() {
	MAKEFLAGS='' make -s -C "$ROOT" BUILD="$BUILD" PARALLEL=--old-file=all --old-file=all "$@"
}
