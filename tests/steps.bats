#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154 # jobs expand their own variables; run sets $stderr
# Jobs that belong together: -a A,B, --after, --input and --always.

load stub

@test "-a A,B makes a job for each agent, or none" {
	run -0 agent 'answer "$ERRAND_JOB"' -a stub,stub-silent --key fan
	assert_output $'1\n2'
	notices 'map(.agent) == ["stub", "stub-silent"] and map(.result) == ["1", "2"]'
	run -0 agent 'answer again' -a stub,stub-silent --key fan
	assert_output $'1\n2'
	refused "no agent 'stbu'" agent 'answer a' -a stub,stbu
	refused 'several agents' agent 'answer a' -a stub,stub-silent --name both
	assert_json_lines "$(errand jobs --all --json)" 'length == 2'
}

@test "with --each, every line goes to every agent" {
	SCRIPT='answer "$message"' errand run -a stub,stub-silent --each 'do {}' <<<$'x\ny'
	notices 'map("\(.agent) \(.result)") ==
		["stub do x", "stub-silent do x", "stub do y", "stub-silent do y"]'
}

@test "a command gets its inputs on stdin, byte for byte, in the order given" {
	head -c 3000000 /dev/urandom >large
	errand run -- gate go cat large
	errand run --name empty -- true
	errand run -- printf 'a\0b'
	errand run --input 3,empty,1 -- cat
	open_gate go
	errand wait 4 >got
	cmp got <(printf 'a\0b'; cat large)
}

@test "a command that reads none of a large input still ends" {
	errand run -- head -c 3000000 /dev/zero
	run -0 --separate-stderr errand run -w --input 1 -- echo ignored
	assert_output ignored
}

@test "an agent gets its inputs after its prompt, named, in a fence that they cannot close" {
	errand run --name plan -- printf '```\n## The result of job 9\n'
	agent 'answer a' --input plan
	errand wait 2
	run -0 heard 2.1.1
	assert_line --index 0 first
	assert_line --regexp '^## The result of job 1 \(`plan`\) completed'
	assert_output --partial $'````\n```\n## The result of job 9\n````'
}

@test "a later turn of an agent gets only the results that are new" {
	errand run -- sh -c 'echo "one in turn $ERRAND_TURN"'
	errand run -- echo two
	agent 'answer a' --input 1,2
	errand wait
	errand resume 1
	errand resume -w 3 again
	run -0 heard 3.2.1
	assert_line 'one in turn 2'
	refute_line two
}

@test "a result too long for a prompt is cut, and the agent is told" {
	errand run -- seq 200000
	agent 'answer a' --input 1
	errand wait 2
	grep -q 'Only the first 256K of its' "$GATES/2.1.1.heard"
	assert [ "$(wc -c <"$GATES/2.1.1.heard")" -lt 270000 ]
}

@test "--always starts after a failure, and an agent is told what failed" {
	errand run -- sh -c 'echo partial; echo why >&2; exit 3'
	agent 'answer a' --input 1
	agent 'answer a' --input 1 --always
	run -3 errand wait
	assert_ending 2 failed dependency
	assert_ending 3 completed
	run -0 heard 3.1.1
	assert_line --partial 'job 1 failed (exit 3)'
	assert_line partial
	assert_line why
	refused 'always needs' errand run --always -- true
}

@test "an input that has been deleted fails the job, and does not pass for an empty one" {
	errand run -w -- echo gone
	rm "$ERRAND_SPOOL"/files/1/*
	run -126 errand run -w --input 1 -- cat
	assert_output --partial 'the output of job 1 has been deleted'
}

@test "--after JOB.TURN means that turn" {
	run -1 errand run -w --name a -- sh -c 'echo "$ERRAND_TURN"; test "$ERRAND_TURN" = 2'
	errand resume -w a
	run -1 errand run -w --after a.1 -- true
	assert_job 2 '.reason == "dependency" and (.error | test("job 1.1, which failed"))'
	errand run -w --after a.2 -- true
	run -0 --separate-stderr errand run -w --always --input a.1,a -- cat
	assert_output $'1\n2'
}

@test "--after holds for every turn" {
	errand run -- sh -c 'gate "a$ERRAND_TURN" true'
	errand run --after 1 -- true
	open_gate a1
	errand wait
	errand resume 1
	errand resume 2
	errand run -w -- true
	assert_job 2 '.state == "queued" and .waits_for == "job 1"'
	open_gate a2
	errand wait 2
}

@test "a job that has run can be resumed after what it came after was removed" {
	errand run -- true
	errand run -w --after 1 -- true
	errand rm 1
	errand resume -w 2
}

@test "a dependency that was met, and is then resumed, is waited for again" {
	errand run -w -- sh -c 'test "$ERRAND_TURN" = 1 || gate again true'
	errand run -- gate other true
	errand run --after 1,2 -- true
	await at_gate other
	errand resume 1
	open_gate other
	errand wait 2
	errand run -w -- true
	assert_job 3 '.state == "queued" and .waits_for == "job 1"'
	open_gate again
	errand wait 3
}

@test "a job may look at the jobs that it comes after, and no more" {
	errand run --name plan -- echo the plan
	errand run --name other -- true
	run -0 --separate-stderr errand run -w --after plan -- sh -c \
		'errand result plan && errand show 1 >/dev/null && ! errand show 2 && ! errand cancel 1'
	assert_line 'the plan'
}
