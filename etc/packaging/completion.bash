# shellcheck shell=bash
# Completion for bash. Commands, flags and choices are read from --help, so they cannot go stale.

_elbowroom() {
	local program=${1/#\~/$HOME} word=$2 previous=$3 verb='' help value choices='' i
	# bash splits --flag=value into three words.
	[ "$previous" != = ] || previous=${COMP_WORDS[COMP_CWORD - 2]}
	for ((i = 1; i < COMP_CWORD; i++)); do
		case ${COMP_WORDS[i]} in
		--config | =) [ "${COMP_WORDS[i + 1]}" = = ] || ((i += 1)) ;;
		-* | help) ;;
		*) verb=${COMP_WORDS[i]} && break ;;
		esac
	done
	help=$("$program" ${verb:+"$verb"} --help 2>/dev/null)$'\n  --config FILE\n  --help\n  --version'
	value=$(awk -v flag="$previous" '/^  --/ && $1 == flag && /^  [^ ]+ [^ ]/ { print $2; exit }' <<<"$help")
	if [[ $value == *'|'* ]]; then
		choices=${value//|/ }
	elif [ -n "$value" ]; then
		return 0 # bash offers file names
	elif [[ $word == -* ]]; then
		choices=$(awk '/^  --/ && !seen[$1]++ { print $1 }' <<<"$help")
	elif [ -z "$verb" ]; then
		choices=$(awk '/^  [a-z]/ { print $1 }' <<<"$help")
	fi
	mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

complete -o default -F _elbowroom elbowroom
