# shellcheck shell=bash
# Plans written by hand, for apply-drain.

# write_plan ACTION...: prints a plan made at $NOW. An action is "column=value|column=value...".
write_plan() {
	{
		echo "kind=pool|stream=plan|version=1|time=$NOW|host=here"
		[ $# -eq 0 ] || printf 'kind=action|%s\n' "$@"
		echo kind=end
	} | mlr --idkvp --ifs '|' --ocsv --infer-none --no-dedupe-field-names unsparsify
}

# action VERB SLOT [COLUMN=VALUE...]: its clearing is for 8 cores and began at $NOW.
action() {
	local IFS='|'
	echo "action=$1|machine=$2|demand=d1|cpus=8|memory_mb=1024|since=$NOW|host=here${3:+|${*:3}}"
}
