# Puts the owners of the made-up pool in 500 accounting groups. It copies a file of ads with
# AccountingGroup added; or, with part=accounting, prints the negotiator's ads of those groups and
# of 5,000 submitters, with the usage that a file of dynamic slots shows.

function group_name(number) {
	return "group" (number % TOPS) (number < TOPS ? "" : ".sub" number)
}

function group_of(owner,    digits) {
	digits = owner
	gsub(/[^0-9]/, "", digits)
	return TOPS + digits % (GROUPS - TOPS)
}

function ad(name, parent, is_group, used) {
	printf "AccountingGroup = \"%s\"\nIsAccountingGroup = %s\nLastUpdate = %s\nName = \"%s\"\n", parent, is_group, now, name
	printf "NegotiatorName = \"cm\"\nPriority = %.3f\nWeightedResourcesUsed = %d\n", 500 + used, used
	printf "DaemonLastReconfigTime = 1\n"
}

function group_ad(name, parent, own, subtree, policy, used) {
	ad(name, parent, "true", used)
	printf "ConfigQuota = %f\nEffectiveQuota = %f\nSubtreeQuota = %f\nRequested = %d\n", subtree, own, subtree, used
	printf "GroupSortKey = %f\nSurplusPolicy = \"%s\"\n\n", used / subtree, policy
}

BEGIN { TOPS = 25; GROUPS = 500; SUBMITTERS = 5000 }
part != "accounting" { print }
$1 == "Cpus" { cpus = $3 }
$1 == "Owner" || $1 == "RemoteOwner" {
	owner = $3
	gsub(/"|@.*/, "", owner)
	if (part != "accounting")
		printf "AccountingGroup = \"%s.%s\"\n", group_name(group_of(owner)), owner
}
NF == 0 { by_owner[owner] += cpus; by_group[group_of(owner)] += cpus; total += cpus; cpus = 0 }
END {
	if (part != "accounting")
		exit
	group_ad("<none>", "<none>", 0, total, "byquota", 0)
	for (i = 0; i < TOPS; i++)
		group_ad(group_name(i), "<none>", 0, total / TOPS, i % 2 ? "no" : "byquota", 0)
	for (; i < GROUPS; i++)
		group_ad(group_name(i), group_name(i % TOPS), total / (GROUPS - TOPS), total / (GROUPS - TOPS),
			i % 3 ? "byquota" : "no", by_group[i])
	for (i = length(by_owner); i < SUBMITTERS; i++)
		by_owner["other" i] = 0
	for (owner in by_owner) {
		ad(group_name(group_of(owner)) "." owner "@example.org", group_name(group_of(owner)), "false", by_owner[owner])
		printf "Ceiling = -1\nFloor = 0\n\n"
	}
}
