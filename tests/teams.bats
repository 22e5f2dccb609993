#!/usr/bin/env bats
# A lead's jobs steer each other, and the lead hears once when they have all gone quiet.
# shellcheck disable=SC2154 # spawn_asleep sets $waiter

load helper
load notices

setup() {
	common_setup
	export ERRAND_OWNER=lead
}

@test "a team that goes quiet wakes its lead once, and again only after new work" {
	errand owner open --team --notify 'cat >>got'
	errand run -- gate go
	errand run -p a -- cat
	await_delivery 2 delivered
	round_trip
	assert_gives .kind result cat got
	open_gate go
	await has_lines got 3
	round_trip
	errand wait
	round_trip
	assert_gives .kind 'result result quiescent' cat got
	errand resume 2 b
	await has_lines got 5
	await idle
	assert_gives .kind 'result result quiescent result quiescent' cat got
	assert_json_lines "$(<got)" 'map(select(.kind == "quiescent")) | .[0].notice != .[1].notice and
		all((.notice | test("^q[0-9]+$")) and .remaining == 0 and .reply)'
}

@test "a team is not quiet while a result is unread" {
	errand owner open --team
	errand run -- true
	errand run -- false
	errand wait 1
	await_settled 2
	round_trip
	assert_gives .notice 2.1 errand inbox --peek --json
	run -1 errand wait 2
	await gives .kind quiescent errand inbox --peek --json
	run -0 errand inbox --format markdown
	assert_line '## Team'
	round_trip
	assert_prints '' errand inbox --json
}

@test "a team that has done nothing is not quiet, and an owner that is no lead never is" {
	errand owner open --team
	as ann errand owner open
	as ann errand run -w -- true
	round_trip
	assert_prints '' errand inbox --json
	assert_prints '' as ann errand inbox --json
}

@test "a team is not quiet while its lead is in a wait" {
	errand owner open --team --notify 'cat >>got'
	as ann errand run -- gate other
	errand run -- gate go
	spawn_asleep out wait -A 1
	open_gate go
	await_delivery 2 delivered
	round_trip
	assert_gives .kind result cat got
	open_gate other
	await has_lines got 2
	assert_gives .kind 'result quiescent' cat got
}

@test "a team is not quiet while a member's child runs" {
	errand owner open --team --notify 'cat >>got'
	errand run -- errand run -- gate go
	await_delivery 1 delivered
	round_trip
	assert_gives .kind result cat got
	open_gate go
	await has_lines got 3
	assert_gives .kind 'result result quiescent' cat got
}

@test "a quiescent notice is retried like any other, under one id, across a runner's death" {
	setting delivery backoff 20ms
	setting delivery max_backoff 80ms
	errand owner open --team --notify 'cat >>tried; test -e up'
	errand run -w -- true
	await has_lines tried 2
	kill -KILL "$(runner_pid)"
	await has_lines tried 4
	touch up
	await idle
	assert_json_lines "$(<tried)" 'all(.kind == "quiescent") and (unique_by(.notice) | length) == 1'
	assert_prints '' errand inbox --json
}

@test "a quiescent notice is no job" {
	errand owner open --team
	errand run -w -- true
	await gives .kind quiescent errand inbox --peek --json
	assert_gives .id 1 errand jobs --all --json
	assert_gives .id 1 errand history --json
}

@test "a member steers a running member by name" {
	errand owner open --team
	errand run --name writer -p draft -- gate go cat
	await at_gate go
	errand run -w -- errand steer writer revised
	open_gate go
	assert_gives '.notice, .result' '1.1 revised' errand wait --json writer
}

@test "a member wakes a settled member, whose answer goes to the lead" {
	errand owner open --team
	errand run -w --name writer -p draft -- cat
	errand run -- sh -c 'errand steer writer revised >&2; gate go errand inbox'
	await at_gate go
	await job_is 1 '.turn == 2 and .state == "completed"'
	open_gate go
	assert_gives 'select(.kind == "result") | .owner + ":" + .result' 'lead:revised lead:' \
		errand wait --json
}

@test "a member can neither cancel another nor take its result" {
	errand owner open --team
	errand run -- gate never
	errand run -- echo private
	await_settled 2
	run errand run -w -- sh -c 'errand cancel 1; errand wait 2; errand rm 2'
	assert_job 1 '.state == "running"'
	assert_job 2 '.delivery.state == "pending"'
}

@test "jobs steer each other only within a team" {
	errand owner open --team
	errand run -p a -- gate never
	as ann errand run -w -p a -- cat
	run -125 as ann errand run -w -- errand steer 2 b
	run -125 as ann errand run -w -- errand steer 1 b
	run -125 errand run -w -- errand steer 2 b
	assert_job 1 '.waiting_messages == 0'
	assert_job 2 '.turn == 1'
}
