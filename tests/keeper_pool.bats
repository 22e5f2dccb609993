#!/usr/bin/env bats
# A keeper that has finished one job is given the next, and must bring nothing of the first along.
# shellcheck disable=SC2016 # jobs expand their own variables

load helper

# Job 1 keeps the runner from leaving. Job 2's keeper is then the one spare, and is left in $one.
setup() {
	common_setup
	setting watchdog grace 1m
	errand run -- gate never
	await at_gate never
	errand run -w -- true
	await has_one spare
}

# served [OPTION...] -- CMD...: runs it, whatever its ending, and waits for its keeper to be spare.
served() {
	errand run -w "$@" >/dev/null 2>&1 || true
	await has_one spare
}

keeper_of_next_job() {
	errand run -w -- sh -c 'echo $PPID'
}

# shellcheck disable=SC2154 # has_one sets it
@test "one keeper serves jobs of every ending, and is left with no more descriptors" {
	local spare=$one before
	before=$(ls "/proc/$spare/fd")
	served -- no-such-program
	served -C nowhere -- true
	served -p unread -- sh -c 'echo out; echo err >&2; exit 3'
	served --timeout 50ms -- sleep 600
	served --max-output 1K -- yes
	served -- sh -c 'setsid sleep 600 & kill -KILL $$'
	assert_json_lines "$(errand jobs --all --json)" '[.[2:][].reason] ==
		["launch", "launch", "exit", "timeout", "output", "signal"]'
	assert_equal "$one" "$spare"
	assert_equal "$(ls "/proc/$spare/fd")" "$before"
	assert_equal "$(keeper_of_next_job)" "$spare"
}

@test "a job sees nothing of the environment, directory or umask of the one before" {
	mkdir first
	(umask 077 && SECRET=first served -C first -- true)
	run -0 errand run -w -- sh -c 'echo "$PPID ${SECRET-unset} $(umask) $(pwd -P) $ERRAND_JOB"'
	assert_output "$one unset 0022 $PWD 4"
}

@test "a spare keeper that is stopped or killed holds up no job" {
	suspend_process "$one"
	assert_equal "$(keeper_of_next_job)" "$one"
	await has_one spare
	kill -KILL "$one"
	await dead "$one"
	run -0 errand run -w -- echo served
	assert_output served
}

@test "a changed setting reaches the next job, though a keeper was spare" {
	setting watchdog grace 50ms
	errand run -- sh -c 'trap "" TERM; gate deaf'
	await at_gate deaf
	timeout 20 errand cancel 3
	assert_ending 3 cancelled cancel
}

@test "a spare keeper does not outlive its runner" {
	local spare=$one
	kill_runner
	await dead "$spare"
	run -0 errand run -w -- echo served
	assert_output served
}

has_two_spares() {
	[[ $(errand_pids spare | wc -l) == 2 ]]
}

@test "after a burst of jobs, only two keepers stay" {
	seq 8 | errand run --each -- gate burst true
	await at_gate burst 8
	open_gate burst
	errand wait {3..10}
	await has_two_spares
}

@test "more jobs run at once than the runner has descriptors, and it still pushes" {
	errand shutdown
	(ulimit -n 64 && errand limit 0 && errand run -- gate never)
	seq 70 | errand run --each -- sh -c 'echo $$ >>"$GATES/many.reached"; exec sleep 600'
	await at_gate many 70
	errand run --notify 'cat >pushed' -- true
	await test -s pushed
	errand cancel --all
	assert_json "$(errand status --json)" '.running == 0'
}
