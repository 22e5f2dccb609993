# shellcheck shell=bash
# For the tests of delivery, owners and scheduling. Load it after helper.

# as OWNER CMD...: runs CMD as that owner; '' is nobody.
as() {
	ERRAND_OWNER=$1 "${@:2}"
}

# asleep PID: that errand command has looked at the spool, and sleeps until it changes.
asleep() {
	has_open "$1" "$ERRAND_SPOOL/bells/*" &&
		[[ $(<"/proc/$1/stat") == *') S '* && $(<"/proc/$1/wchan") != *lock* ]]
}

# spawn_asleep FILE ARG...: starts `errand ARG... >FILE`, and returns once it sleeps. Sets $waiter.
spawn_asleep() {
	spawn errand "${@:2}" >"$1"
	waiter=$!
	await asleep "$waiter"
}

# await_delivery ID STATE
await_delivery() {
	await job_is "$1" ".delivery.state == \"$2\"" || fail "$(errand show -A --json "$1")"
}

# No errand process is left, so nothing more can happen.
idle() {
	[[ -z $(errand_pids) ]]
}

# Every job has settled, and no notice of one is pending. Unlike idle, this comes at once.
drained() {
	! errand jobs -A --json | grep -E '"delivery": ?\{ ?"state": ?"(none|pending)"' >/dev/null
}

# Sends a job and its push through the runner, which has then acted on all that came before.
round_trip() {
	rm -f "$TEST_DIR/round-trip"
	errand run --owner round-trip --notify "touch '$TEST_DIR/round-trip'" -- true >/dev/null
	await test -e "$TEST_DIR/round-trip"
}

# has_lines FILE N: at least N.
has_lines() {
	[[ -e $1 ]] && (($(wc -l <"$1") >= $2))
}

# gives FILTER TEXT CMD...: CMD's JSON lines, each through jq's FILTER and joined by spaces, are TEXT.
gives() {
	[[ $("${@:3}" | jq -r "$1" | paste -sd' ') == "$2" ]]
}

# assert_gives FILTER TEXT CMD...: the same, and CMD exits 0 or as some job did.
assert_gives() {
	local lines code=0
	lines=$("${@:3}") || code=$?
	((code != 125)) || fail "refused: ${*:3}" || return
	assert_equal "$(jq -r "$1" <<<"$lines" | paste -sd' ')" "$2"
}

# assert_prints TEXT CMD...: CMD exits 0 with TEXT on stdout.
assert_prints() {
	local text
	text=$("${@:2}") || fail "status $? from: ${*:2}" || return
	assert_equal "$text" "$1"
}

# Adds the agent `parrot`, whose answer is its prompt.
install_parrot() {
	mkdir -p "$HOME/.config/errand/drivers"
	cat >"$HOME/.config/errand/drivers/parrot.yaml" <<-'END'
		program: jq
		command: [{args: [-Rsc, '{said: .}']}]
		events: [{when: said, session: perch, text: $said, final: yes}]
	END
}
