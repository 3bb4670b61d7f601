#!/usr/bin/env bats
# A clearing for a custom resource, after the plan: in the ledger, and for condor_defrag.

load ../lib/common
load ../lib/scene

short_of_licenses() {
	unlimited "$1"
	machine a 8 2x1 'MachineResources="Cpus Memory Licenses"' TotalSlotLicenses=4 Licenses=2
	idle ann 1x4 RequestLicenses=3
	begins 'a ann 1'
}

@test "the ledger keeps a job's custom resources, and the report shows them" {
	short_of_licenses reserve
	obey
	advertise a 'ElbowroomCustom="licenses=3"'
	later 60
	plan
	apply-drain --dry-run --ledger ledger <plan.csv >/dev/null
	local table
	for table in clearings wide; do
		report --ledger ledger --day 2026-03-02 --format csv --table "$table" >table.csv
		assert_equal "$(mlr --icsv --onidx cut -f custom table.csv)" licenses=3
	done
}
