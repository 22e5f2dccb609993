#!/usr/bin/env bats
# inbox --ack, as a plugin uses it: a notice is delivered only when its id comes back.
# shellcheck disable=SC2016,SC2154 # quoted scripts; spawn_asleep sets $waiter

load helper
load notices

setup() {
	common_setup
	export ERRAND_OWNER=plugin
}

# start_inbox ARG...: runs `errand inbox --ack ARG...`, which reads $acks and writes to out.
start_inbox() {
	mkfifo acks
	spawn sh -c 'exec errand inbox --ack "$@" <acks >out 2>err' sh "$@"
	inbox=$!
	exec {acks}>acks
}

ack() {
	printf '%s\n' "$@" >&"$acks"
}

settled_job() {
	await_settled "$(errand run -- "$@")"
}

@test "only the notices whose ids come back are delivered, in any order" {
	settled_job echo one
	start_inbox --follow --json
	settled_job echo two
	await has_lines out 2
	ack nonsense 7.1 $'2.1\r' 2.1
	await_delivery 2 delivered
	assert_job 1 '.delivery.state == "pending"'
	exec {acks}>&-
	reap "$inbox"
	assert_equal "$status" 0
	assert_equal "$(grep -c 'names no notice' err)" 3
	assert_gives .notice 1.1 errand inbox --json
}

@test "a notice that awaits its id goes to nobody else, until its reader is killed" {
	settled_job echo one
	start_inbox --follow --json
	await has_lines out 1
	assert_prints '' errand inbox --json
	kill -KILL "$inbox"
	reap "$inbox"
	assert_gives .notice 1.1 errand inbox --json
}

@test "a report comes with its ids, and the next only when they have come back" {
	local reports=0 ids=0
	seq 30 | errand run --each -- echo {} >/dev/null
	await_settled 30
	start_inbox --follow --until-done --format markdown --max-bytes 1K
	while ((ids < 30)); do
		await has_lines out $((++reports))
		ids=$(jq -s 'map(.ids[]) | length' out)
		assert_equal "$(wc -l <out)" "$reports"
		ack "$(tail -1 out | jq -r '.ids | join(" ")')"
	done
	reap "$inbox"
	assert_equal "$status" 0
	assert_json_lines "$(<out)" 'length > 1 and (map(.ids[]) | unique | length) == 30 and
		all(.text | utf8bytelength <= 1024)'
	assert_prints '' errand inbox --json
}

@test "a report says that it is errand's, and names tools" {
	settled_job seq 5000
	start_inbox --format markdown --max-bytes 2K
	await has_lines out 1
	assert_json "$(<out)" '.ids == ["1.1"] and (.text | startswith("From errand, not from the user")
		and contains("`result` with id 1.1 and offset"))'
	printf 1.1 >&"$acks"
	exec {acks}>&-
	reap "$inbox"
	assert_job 1 '.delivery.state == "delivered"'
}

@test "with nothing pending or unsettled, --ack and --until-done print nothing and end" {
	start_inbox --follow --until-done --format markdown
	reap "$inbox"
	assert_equal "$status $(<out)" '0 '
	assert_prints '' errand inbox --ack --format markdown </dev/null
}

@test "--until-done stays for a running job, and ends when it is cancelled" {
	errand run -- gate never
	start_inbox --follow --until-done --json
	await asleep "$inbox"
	errand cancel 1
	reap "$inbox"
	assert_equal "$status $(<out)" '0 '
}

@test "a result that the owner waits for reaches it there, and comes here if the wait dies" {
	errand run -- gate one echo one
	errand run -- gate two echo two
	errand run -- gate never
	start_inbox --follow --json
	spawn_asleep waited wait 1
	open_gate one
	reap "$waiter"
	spawn_asleep lost wait 3 2
	open_gate two
	await_settled 2
	assert_equal "$(<waited) $(<out)" 'one '
	kill -KILL "$waiter"
	await has_lines out 1
	assert_gives .notice 2.1 cat out
}

@test "a wait does not give a model the result that is on its way, nor keep a script from it" {
	settled_job expr 4000 + 321
	start_inbox --follow --format markdown
	await has_lines out 1
	run -0 errand wait --format markdown
	assert_output --regexp 'job 1 completed.*on its way'
	refute_output --partial 4321
	assert_job 1 '.delivery.state == "pending"'
	run -0 --separate-stderr timeout 15 errand wait
	assert_output 4321
}

@test "a later turn waits for the id of the earlier one, and a team's notice has an id too" {
	errand owner open --team
	await_settled "$(errand run -p one -- cat)"
	start_inbox --follow --until-done --json
	await has_lines out 1
	errand resume 1 two
	await job_is 1 '.turn == 2 and .state == "completed"'
	ack 1.1
	await has_lines out 2
	ack 1.2
	await has_lines out 3
	ack "$(tail -1 out | jq -r .notice)"
	reap "$inbox"
	assert_gives '.kind' 'result result quiescent' cat out
	assert_prints '' errand inbox --json
}

@test "--ack and --until-done are refused where they would mean nothing" {
	refused 'needs --json or --format markdown' errand inbox --ack
	refused 'do not go together' errand inbox --ack --json --peek
	refused 'needs --follow' errand inbox --until-done
}
