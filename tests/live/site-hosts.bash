# shellcheck shell=bash
# shellcheck disable=SC2154 # the variables are those of `pool`, which this is a part of
# `pool site`: hosts as get_htcondor sets them up. Each has its own name, loopback address, master,
# /etc/condor, /var and /tmp. With no /tmp in common, only a token authenticates across hosts.

# What get_htcondor does for the role $1, and then what the init system does.
site_boot_script() {
	cat <<-'SCRIPT'
		set -e
		install -d -o condor -g condor /var/{lib,log,spool}/condor /var/lib/condor/execute /run/{,lock/}condor
		ln -s /run /run/lock /var/
		printf '%s\n' 'CONDOR_HOST = cm.test' "use role:get_htcondor_$1" >/etc/condor/config.d/01-role.config
		install -d -m 700 /etc/condor/{passwords,tokens}.d
		echo -n 'of the tests' | condor_store_cred add -c -i -
		(umask 077 && condor_token_create -identity condor@cm.test >/etc/condor/tokens.d/condor@cm.test)
		exec condor_master -f
	SCRIPT
}

# site_host HOST ROLE [CONFIG_LINE...]
site_host() {
	local host=$1 folder=$dir/hosts/$1 address join=(unshare -n)
	address=$(awk -v host="$host" '$3 == host { print $1 }' "$dir/etc/hosts")
	mkdir -p "$folder"/{etc/condor/config.d,var/log,run,tmp}
	chmod 1777 "$folder/tmp"
	ln -s "../hosts/$host/var/log/condor" "$dir/log/$host"
	cp "$root/etc/condor/condor_config" "$folder/etc/condor/"
	{
		cat "$here/pool.conf"
		printf '%s\n' "NETWORK_INTERFACE = $address" 'BIND_ALL_INTERFACES = false' "${@:3}"
		# A daemon takes any other on loopback for a child of its own master.
		echo 'SEC_USE_FAMILY_SESSION = false'
	} >"$folder/etc/condor/config.d/10-test.conf"
	[ ! -e "$extra/$2.conf" ] || cp "$extra/$2.conf" "$folder/etc/condor/config.d/50-extra.conf"
	[ "$host" = cm ] || join=(nsenter -t "$(<"$dir/pid")" -n)
	# shellcheck disable=SC2016
	setsid "${join[@]}" unshare -m -p -u -f bash -ec '
		mount -t proc proc "$0/proc"
		mount --rbind /dev "$0/dev"
		for path in etc/condor var run tmp; do mount --bind "$0$1/hosts/$2/$path" "$0/$path"; done
		for path in etc/{hosts,passwd,group}; do mount --bind "$0$1/$path" "$0/$path"; done
		hostname "$2.test"
		chroot "$0" sh -c "ip link set lo up && ip address add $3/8 dev lo"
		exec chroot "$0" env -i PATH=/usr/sbin:/usr/bin bash "$1/boot" "$4"' \
		"$root" "$home" "$host" "$address" "$2" </dev/null >"$dir/log/$host.out" 2>&1 &
	echo $! >"$dir/pid.$host"
}

site() {
	local cpus host n=0 hosts=(cm ap1 ap2)
	for cpus in ${nodes//,/ }; do hosts+=("ep$((n += 1))"); done
	new_folder
	mkdir "$dir/etc"
	cp "$root"/etc/{hosts,passwd,group} "$dir/etc/"
	echo 'carol:x:1100:1100::/home/carol:/bin/sh' >>"$dir/etc/passwd"
	echo 'carol:x:1100:' >>"$dir/etc/group"
	n=10
	for host in "${hosts[@]}"; do echo "127.0.0.$((n += 1)) $host.test $host"; done >>"$dir/etc/hosts"
	site_boot_script >"$dir/boot"
	ln -s /etc/condor/condor_config "$dir/condor_config"

	site_host cm central_manager
	cp "$dir/pid.cm" "$dir/pid"
	await test -e "$dir/log/cm/.collector_address"
	site_host ap1 submit
	site_host ap2 submit
	n=0
	for cpus in ${nodes//,/ }; do
		site_host "ep$((n += 1))" execute "NUM_CPUS = $cpus" "MEMORY = $((cpus * 2048))"
	done
	await_ads "$dir/log/cm" "$n" 2 "${#hosts[@]}"
}
