# shellcheck shell=bash
# For the tests of simulate.

# job SUBMITTED SECONDS CORES [LIMIT [USER [MEMORY]]]: one record of an SWF trace.
job() {
	echo "1 $1 0 $2 $3 -1 -1 $3 ${4:--1} ${6:--1} 1 ${5:-1} 1 -1 1 1 -1 -1"
}

# figures COLUMNS FLAG...: those columns of each row, joined by spaces.
figures() {
	simulate --format csv "${@:2}" | mlr --icsv --onidx --infer-none cut -o -f "$1"
}
