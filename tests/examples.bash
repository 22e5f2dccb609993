# shellcheck shell=bash
# Takes the examples out of the manual, and runs them.

TOP=$TESTS_DIR/..

# Undoes the escapes that a literal block of a man page needs.
unescape() {
	sed 's/^\\&//; s/\\e/\\/g'
}

# example PAGE N: the page's Nth literal block.
example() {
	awk -v wanted="$2" '/^\.Ed/ { within = 0 }
		within && count == wanted
		/^\.Bd -literal/ { within = 1; count++ }' "$TOP/man/$1" | unescape
}

# examples_under PAGE HEADING: all the literal blocks of that section.
examples_under() {
	awk -v heading=".Sh $2" '/^\.Sh/ { in_section = $0 == heading }
		/^\.Ed/ { within = 0 }
		within && in_section
		/^\.Bd -literal/ { within = 1 }' "$TOP/man/$1" | unescape
}

# output_is COMMAND EXPECTED: the command succeeds, and prints EXPECTED unless that is empty.
output_is() {
	local actual
	actual=$(bash -o pipefail -c "$1" </dev/null 3>&-) || fail "failed: $1" || return
	[[ -z $2 ]] || assert_equal "$actual" "$2"
}

# replay_session [CHECK]: reads a shell session, in which a command begins with "$ " and may be
# continued by a backslash. Calls CHECK (output_is) with each command and the lines below it.
replay_session() {
	local check=${1:-output_is} line command='' expected=''
	while IFS= read -r line; do
		if [[ $command == *\\ ]]; then
			command+=$'\n'$line
		elif [[ $line != '$ '* ]]; then
			expected+=${expected:+$'\n'}$line
		else
			[[ -z $command ]] || "$check" "$command" "$expected" || return
			command=${line#'$ '} expected=''
		fi
	done < <(cat && echo '$ ')
}
