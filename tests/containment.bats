# Faults that users of other job runners have met.
# shellcheck disable=SC2016,SC2154 # jobs expand their own variables; run sets $stderr
load helper

@test "neither a listing nor gc eats a result" {
	errand run -- echo hi
	await_settled 1
	errand jobs
	errand show 1
	errand result 1
	errand logs 1
	errand gc --older-than 0
	run -0 --separate-stderr errand wait
	assert_output hi
}

@test "a job killed from outside ends the wait for it, with 137" {
	errand run -- gate never
	await at_gate never
	spawn errand wait 1
	local waiter=$!
	kill -KILL "$(field 1 .pid)"
	reap "$waiter"
	assert_equal "$status" 137
	assert_job 1 '.state == "failed" and .reason == "signal" and .signal == 9'
}

@test "a worker does not outlive its cancelled wrapper" {
	errand run -- sh -c 'setsid gate worker & wait'
	await at_gate worker
	errand cancel 1
	assert dead "$(<"$GATES/worker.reached")"
	assert_ending 1 cancelled cancel
}

@test "cancelling a parent cancels its child, and names both" {
	errand run -- sh -c 'errand run -- gate child; gate parent'
	await at_gate child
	run -0 --separate-stderr errand cancel --json 1
	assert_json_lines "$output" 'map([.id, .outcome]) | sort ==
		[["1", "cancelled"], ["2", "cancelled"]]'
	assert dead "$(<"$GATES/child.reached")"
	assert_job 2 '.state == "cancelled" and .parent == "1"'
}

@test "a leftover that holds the pipe does not hold the turn" {
	run -0 errand run -w -- sh -c 'setsid sleep 600 & echo $! >leftover; echo ok'
	assert_output ok
	assert dead "$(<leftover)"
}

@test "an inherited stdin that stays open blocks nothing" {
	mkfifo silent
	timeout 20 errand run -- cat <>silent
	run -0 errand wait --timeout 20s 1
}

@test "a job that reads the terminal gets an error" {
	SHELL=/bin/sh script -qec ': </dev/tty && errand run -- cat /dev/tty' /dev/null </dev/null
	run -1 errand wait --timeout 20s 1
	run -0 errand logs --stderr 1
	assert_output --partial 'No such device or address'
}

@test "a job that cannot start gives its slot back" {
	errand limit 1
	errand run -- no-such-program
	errand run -- touch last
	await test -e last
}

@test "a parent that waits for its child lends it the only slot" {
	errand limit 1
	run -0 errand run -w -- errand run -w -- echo inner
	assert_output inner
	assert_ending 1 completed
	assert_ending 2 completed
}

@test "a script that submits itself is refused at the fourth level" {
	printf '#!/bin/sh\necho level >>levels\nexec errand run -w -- ./again\n' >again
	chmod +x again
	run -125 ./again
	assert_output --partial depth
	assert_equal "$(wc -l <levels)" 4
	assert_json_lines "$(errand jobs -A --all --json)" 'length == 3'
}

@test "a log cannot fill the disk" {
	errand run --max-output 1M -- yes
	await_settled 1
	assert_ending 1 failed output
	local kept
	kept=$(errand logs 1 | wc -c)
	assert [ "$kept" -ge 1000000 -a "$kept" -le 1200000 ]
}

@test "bytes are not mangled, and their JSON is valid" {
	errand run -w --label $'\376' -- printf 'a\377\000b%s' $'; x\375' >got
	printf 'a\377\000b; x\375' | cmp - got
	{ errand wait --json 1; errand show --json 1; errand jobs --json; } >json
	iconv -f UTF-8 -t UTF-8 json >/dev/null
	assert_json_lines "$(<json)" 'length == 3 and .[0].result == "a\ufffd\u0000b; x\ufffd"'
}

@test "waiting on a failure fails, and on an unknown id is refused" {
	errand run -- false
	run -1 errand wait 1
	refused 99 errand wait 99
}
