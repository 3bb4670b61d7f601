#!/usr/bin/env bats
# The ClassAd evaluator against HTCondor's own. Its tools read saved ads, so no daemon is started.
# DIFFERENTIAL_SEED and DIFFERENTIAL_COUNT pick other random expressions.
# They are compared with ENABLE_CLASSAD_CACHING off: see the known difference in docs/limits.md.
# If $PUBLIC_DATA holds ospool-machines.ads.gz, its slots are compared too. That sample comes from
# PelicanPlatform/classad (Apache-2.0), and is no part of this project.

load ../lib/common

setup() {
	if ! "$ROOT/tests/live/pool" usable; then
		[ -z "${CI:-}" ] || fail "HTCondor cannot run, and CI never skips it"
		skip "no HTCondor here: it needs root, namespaces and 'tests/live/pool install'"
	fi
	GIVEN=$BATS_TEST_DIRNAME/differential
	WORK=$("$ROOT/tests/live/pool" dir "differential$BASHPID")
	TOOLS=/usr
	mkdir -p "$WORK"
	chmod 1777 "$WORK"
	cd "$WORK" || return
	printf '%s\n' 'NETWORK_INTERFACE = 127.0.0.1' 'NETWORK_HOSTNAME = pool.test' 'ENABLE_IPV6 = false' \
		'FILESYSTEM_DOMAIN = pool.test' >condor_config
}

teardown() {
	[ -z "${WORK:-}" ] || rm -rf "$WORK"
}

use_newer_tools() {
	TOOLS=/pools/htcondor-25
	[ -x "$WORK/../htcondor-25/bin/condor_q" ] || skip "the tools of HTCondor 25 are not installed"
}

# htcondor TOOL ARGUMENT...: with loopback alone. With no address at all, it would wait a minute.
htcondor() {
	unshare -n chroot "$WORK/../.." sh -c 'ip link set lo up && exec "$@"' sh \
		setpriv --reuid nobody --regid nogroup --clear-groups env -C "/pools/${WORK##*/}" \
		CONDOR_CONFIG=condor_config LD_LIBRARY_PATH="$TOOLS/lib" "$TOOLS/bin/$1" "${@:2}"
}

# The evaluator reads ?: as the release in the ads does, so they must name the one being asked.
version_line() {
	echo "CondorVersion = \"$(htcondor condor_version | sed -n 1p)\""
}

# ads_with ATTRIBUTE: for each line of input, the ad my.ads with that line as the attribute.
ads_with() {
	COMMON=$(cat "$GIVEN/my.ads" && version_line) awk -v attribute="$1" '
		BEGIN { common = ENVIRON["COMMON"]; sub(/\nName = [^\n]*/, "", common) }
		{ printf "%s\nName = \"slot1@%06d@host\"\n%s = %s\n\n", common, NR, attribute, $0 }'
}

# HTCondor prints lists and ads unevaluated, and reals to too few digits to read back.
SHOWN='isList(X) ? strcat("list of ", size(X)) : isClassAd(X) ? "ad" : isReal(X) ? strcat("real ", X) : X'

# With its cache on, HTCondor finds no attribute from a list or an ad that is written inside a
# larger expression: {Cpus}[0] is undefined. The tests of matches leave the cache on.
random_expressions() {
	echo 'ENABLE_CLASSAD_CACHING = false' >>condor_config
	sed '/^#/d; s/ => .*//' "$GIVEN/values.txt" >expressions
	classad-random "${DIFFERENTIAL_SEED:-1}$1" "${DIFFERENTIAL_COUNT:-4000}" >>expressions
}

# agree LABELS OURS THEIRS: three files of as many lines.
agree() {
	assert [ -s "$1" ]
	assert_equal "$(wc -l <"$2") $(wc -l <"$3")" "$(wc -l <"$1") $(wc -l <"$1")"
	run awk -F '\t' '$2 "" != $3 "" { print $1 "\n    ours: " $2 "\n    HTCondor: " $3 }' <(paste "$@")
	assert_output ""
}

# So that agreement is not merely on error and undefined.
results_are_varied() {
	local kind
	for kind in '^true$' '^false$' '^-?[0-9]+$' '^"real ' '^"[a-qs-z]' '^undefined$' '^error$'; do
		assert [ "$(grep -cE "$kind" ours)" -ge "$(($(wc -l <ours) / 50))" ]
	done
}

one_ad_agrees() {
	random_expressions 1
	ads_with X <expressions >machines.ads
	classad-eval machines.ads <<<"$SHOWN" >ours
	htcondor condor_status -ads machines.ads -af:V "$SHOWN" >theirs
	agree expressions ours theirs
	results_are_varied
}

# analyze JOB_FILE [JOB_ID]: for each of machines.ads by name, whether each side's Requirements hold.
analyze() {
	htcondor condor_q "${@:2}" -jobads "$1" -slotads machines.ads -allusers -wide \
		-analyze:summary,reverse | awk '/@/ { print $1, $(NF - 2), $(NF - 1) }' | LC_ALL=C sort
}

# Only a match gives HTCondor's tools a TARGET, so each machine requires that X has our value.
two_ads_agree() {
	random_expressions 2
	{ cat "$GIVEN/target.ads" && version_line; } >job.ads
	ads_with X <expressions >unasked.ads
	classad-eval unasked.ads job.ads <<<"$SHOWN" >ours
	results_are_varied
	# The last claim is wrong, to show that a wrong one is noticed.
	sed -e 's/^unknown.*/"unknown"/' -e '$s/.*/"wrong"/' ours >claims
	SHOWN=$SHOWN awk 'NF == 0 { getline claim <"claims"; print "Requirements = (" ENVIRON["SHOWN"] ") =?= " claim } 1' \
		unasked.ads >machines.ads
	analyze job.ads | paste -d ' ' - claims | sed -E 's/^[^ ]+ 1 . //; t; s/.*/something else/' >theirs
	sed -i '$s/.*/something else/' ours
	agree expressions ours theirs
}

# Each line of jobs.txt, as condor_submit would queue it, in job-N.ads.
submit_jobs() {
	local line n=0
	while IFS= read -r line; do
		n=$((n + 1))
		printf '%s\n' 'executable = /bin/sleep' '+ProjectName = "test"' "${line// ;; /$'\n'}" queue |
			htcondor condor_submit -dry-run "job-$n.ads" - >/dev/null
	done < <(grep -v '^#' "$GIVEN/jobs.txt")
}

# The machines as they are, and each partitionable one again as if empty. Pilots have long retired.
prepare_machines() {
	VERSION=$(version_line) awk -v RS= -v ORS='\n\n' '
		{ sub(/\nCondorVersion = [^\n]*/, ""); $0 = $0 "\n" ENVIRON["VERSION"] }
		{ $0 = $0 "\nGLIDEIN_ToRetire = time() + 7200\nGLIDEIN_ToDie = time() + " (NR % 2 ? 9000 : 200000); print }
		/\nPartitionableSlot = true/ {
			print $0 "\nName = \"empty@" NR "\"\nCpus = TotalSlotCpus\nMemory = TotalSlotMemory\nDisk = TotalSlotDisk"
		}' >machines.ads
}

matches_agree() {
	local job holds='(Requirements ? 1 : 0) =?= 1 ? 1 : 0'
	submit_jobs
	classad-eval machines.ads <<<Name | tr -d '"' >names
	for job in job-*.ads; do
		paste -d ' ' names <(classad-eval machines.ads "$job" <<<"$holds") \
			<(classad-eval "$job" machines.ads <<<"$holds") | LC_ALL=C sort >>ours
		analyze "$job" >>theirs
		sed "s/.*/$job/" names >>labels
	done
	agree labels ours theirs
	assert_equal "$(cut -d ' ' -f 2- ours | sort -u | paste -sd ,)" "0 0,0 1,1 0,1 1"
	echo "# $(wc -l <ours) pairs" >&3
}

pilots_agree() {
	grep -v '^#' "$GIVEN/pilots.ads" |
		awk -v RS= -v ORS='\n\n' 'NR == 1 { common = $0; next } { print common "\n" $0 }' |
		prepare_machines
	matches_agree
}

ospool_agrees() {
	[ -e "$PUBLIC_DATA/ospool-machines.ads.gz" ] || skip "no public data in $PUBLIC_DATA"
	gzip -dc "$PUBLIC_DATA/ospool-machines.ads.gz" | prepare_machines
	matches_agree
}

@test "random expressions in one ad have HTCondor's values" {
	one_ad_agrees
}

@test "random expressions across two ads have HTCondor's values" {
	two_ads_agree
}

@test "varied jobs match the recorded machines as in HTCondor, both ways" {
	prepare_machines <"$(recorded machines.ads)"
	matches_agree
}

@test "varied jobs match made-up pilots, some with GPUs, as in HTCondor, both ways" {
	pilots_agree
}

@test "varied jobs match the Open Science Pool's machines as in HTCondor, both ways" {
	ospool_agrees
}

@test "HTCondor 25: random expressions in one ad" {
	use_newer_tools
	one_ad_agrees
}

@test "HTCondor 25: random expressions across two ads" {
	use_newer_tools
	two_ads_agree
}

@test "HTCondor 25: varied jobs and the Open Science Pool's machines" {
	use_newer_tools
	ospool_agrees
}

@test "HTCondor reads a quoted string back byte for byte" {
	local string
	# shellcheck disable=SC1003,SC2016
	for string in plain '' 'a"b' '"' 'a\b' 'ends in \' '\"' '\\"\\' $'two\nlines\t\001' 'café' \
		'$(MACRO) $ENV(HOME) $$(X)' '") || true || ("'; do
		printf 'Name = "m"\nX = %s\n' "$(classad-quote "$string")" >machine.ads
		assert_equal "$(htcondor condor_status -ads machine.ads -af 'strcat("<", X, ">")')" "<$string>"
		printf 'KNOB = %s\n' "$(classad-quote --config "$string")" >>condor_config
		printf 'Name = "m"\nX = %s\n' "$(htcondor condor_config_val KNOB)" >machine.ads
		assert_equal "$(htcondor condor_status -ads machine.ads -af 'strcat("<", X, ">")')" "<$string>"
	done
}
