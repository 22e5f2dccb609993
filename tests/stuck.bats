#!/usr/bin/env bats
# Shortages, and processes of errand's that cannot go on. There is always a way out, and doctor
# says what is wrong.
# shellcheck disable=SC2154 # the helpers set them
# bats file_tags=slow

load helper

# doctor_finds STATUS CHECK PATTERN
doctor_finds() {
	PATH=$TEST_DIR/bin run "${own_errand:-$BUILD_DIR/errand}" doctor --json
	jq -se --arg status "$1" --arg check "$2" --arg pattern "$3" \
		'any(.status == $status and .check == $check and (.message | test($pattern)))' <<<"$output" &&
		[[ $1 != broken || $status == 1 ]]
}

# From here on errand runs as a user with no other process, since root has no limit on processes.
use_own_user() {
	local user=$((20000 + $$ % 40000)) become
	become="$(command -v setpriv) --reuid=$user --inh-caps=+dac_override --ambient-caps=+dac_override"
	$become true 2>/dev/null || skip 'cannot become another user'
	own_errand=$TEST_DIR/own/errand
	mkdir "$TEST_DIR/own"
	printf '#!/bin/sh\nexec %s "%s" "$@"\n' "$become" "$BUILD_DIR/errand" >"$own_errand"
	chmod +x "$own_errand"
	PATH=$TEST_DIR/own:$PATH ASAN_OPTIONS+=:detect_leaks=0
	as_user=$become
}

# limit_runner N: lowers the limit on processes of a runner that is already there.
limit_runner() {
	$as_user prlimit --pid "$(runner_pid)" --nproc="$1":
}

needs_address_limit() {
	ASAN_OPTIONS='' prlimit --as=153600000 errand --version >/dev/null 2>&1 ||
		skip 'a sanitizer needs more address space'
}

@test "thirty jobs drain under a limit of eight processes, and say what they wait for" {
	use_own_user
	prlimit --nproc=8 errand run -- gate go
	seq 29 | prlimit --nproc=8 errand run --each -- sh -c 'echo {} | cat' >/dev/null
	await job_is 30 '.waits_for | tostring | test("a free process")'
	doctor_finds warning queue 'a free process'
	open_gate go
	run -0 --separate-stderr errand wait
	assert_equal "$(sort -n <<<"$output")" "$(seq 29)"
}

@test "jobs drain when processes run short that the runner had counted on" {
	use_own_user
	errand run -- sleep 600
	await_state 1 running
	limit_runner 8
	seq 30 | errand run --each -- sleep 0.0{} >/dev/null
	errand wait {2..31}
}

@test "a runner that cannot fork is broken, and cancel and shutdown still work" {
	use_own_user
	errand run -- gate stay
	await at_gate stay
	limit_runner 1
	kill -KILL "$(field 1 .keeper_pid)"
	errand run -- true
	await job_is 2 '.waits_for | tostring | test("a free process")'
	doctor_finds broken queue 'no job can start.*a free process'
	errand cancel 1
	assert_ending 1 cancelled cancel
	dead "$(<"$GATES/stay.reached")"
	errand rm 1
	errand shutdown
	await no_errand_runs
}

@test "a job fails, and says why, if its output takes more memory than its keeper has" {
	needs_address_limit
	cat >"$TEST_DIR/bin/claude" <<-'END'
		#!/bin/sh
		printf '{"type":"result","result":"'
		head -c 100000000 /dev/zero | tr '\0' x
		echo '"}'
		exec sleep 600
	END
	chmod +x "$TEST_DIR/bin/claude"
	run prlimit --as=153600000 errand run -w -a claude --access full hello
	assert_failure
	assert_job 1 '.reason == "lost" and (.error | test("ran out of memory")) and (.attempts | length) == 1'
	errand rm 1
}

@test "a job fails if its keepers keep being killed" {
	local keeper=
	setting watchdog grace 1m
	errand run -- sh -c 'trap "" TERM; exec gate stay'
	await at_gate stay
	for _ in {1..5}; do
		await has_one keeper "$keeper"
		keeper=$one
		kill -KILL "$keeper"
	done
	await has_one keeper "$keeper"
	kill -KILL "$(<"$GATES/stay.reached")"
	await_settled 1
	assert_job 1 '.reason == "lost" and (.error | test("kept being killed"))'
}

@test "a stopped runner or keeper is broken, and cancel gets past both" {
	errand run -- gate stay
	await at_gate stay
	suspend_process "$(runner_pid)" "$(field 1 .keeper_pid)"
	doctor_finds broken queue 'the runner does not answer'
	assert_output --partial 'its keeper has been stopped'
	errand cancel 1
	assert_ending 1 cancelled cancel
}

@test "shutdown ends a runner that was stopped while it had only a push to make" {
	errand run --notify 'gate push' -- true
	await at_gate push
	await has_one courier
	suspend_process "$(runner_pid)" "$one"
	errand shutdown
	await no_errand_runs
}

@test "a spool that a suspended command keeps locked is broken" {
	errand run -w -- true
	spawn flock --no-fork "$ERRAND_SPOOL/next" gate locked
	await at_gate locked
	doctor_finds broken queue 'kept the spool locked'
	open_gate locked
}

@test "doctor, cancel and rm name a record that stays locked" {
	errand run -w -- true
	errand run -- gate stay
	await at_gate stay
	await_settled 1
	spawn flock --no-fork "$ERRAND_SPOOL/done/1" flock --no-fork "$ERRAND_SPOOL/live/2" gate locked
	await at_gate locked
	spawn errand cancel 2 2>cancel.said
	local cancel=$!
	spawn errand rm 1 2>rm.said
	local rm=$!
	doctor_finds broken job 'kept its record locked'
	await grep -q 'waiting for the lock on .*/live/2; .* continue it or kill it' cancel.said
	await grep -q 'waiting for the lock on .*/done/1' rm.said
	open_gate locked
	wait "$cancel"
	wait "$rm"
	assert_ending 2 cancelled cancel
	refused 'not found' errand show 1
}

@test "cancel continues a keeper that was stopped while it had the record locked" {
	errand run --group g --halt -- gate go false
	await at_gate go
	local keeper totals
	keeper=$(field 1 .keeper_pid)
	totals=$(echo "$ERRAND_SPOOL"/owners/*/group.g)
	totals=${totals%group.g}totals.g

	# A keeper notes a failure in the group's totals while it holds the record's lock.
	spawn flock --no-fork "$totals" gate locked
	await at_gate locked
	open_gate go
	await has_open "$keeper" '*/totals.g'
	suspend_process "$keeper"
	open_gate locked
	run -0 --separate-stderr errand cancel 1
	assert_output --partial already_completed
}
