#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154 # jobs expand their own variables; run sets $stderr
# --fallback, and --wait-for-reset where the provider gives no reset time.

load stub

@test "--fallback goes on with another CLI, which is told the task and what was done" {
	agent '[[ $run == 1.2 ]] && answer "as $model in ${session:-a new session}" && exit
		say "I renamed foo"; tool edit foo.c; fail 402 "insufficient credits"' \
		-m big --retries 0 --fallback stub-silent
	notice '.state == "completed" and .result == "as  in a new session" and .agent == "stub" and
		.driver == "stub-silent" and [.attempts[] | "\(.driver) \(.cause)"] ==
			["stub first", "stub-silent fallback"]'
	run -0 heard 1.1.2
	assert_line --index 0 first
	assert_line --partial 'Another agent began this task'
	assert_line --partial 'I renamed foo'
	assert_line --partial foo.c
	run -0 errand show 1
	assert_output --partial 'it fell back to stub-silent'
}

@test "a fallback in a later turn is told every message" {
	agent '[[ $run == 2.1 ]] && fail 401 "invalid api key"; answer a' --fallback stub-silent
	errand wait
	errand resume -w 1 second
	run -0 heard 1.2.2
	assert_line first
	assert_line second
}

@test "an agent's own failure does not fall back, and a fallback must be a CLI" {
	agent 'fail 400 "something else"' --fallback stub-silent
	notice '.reason == "agent" and (.attempts | length) == 1'
	refused "fallback: there is no agent 'stbu'" agent 'answer a' --fallback stbu
	refused 'fallback is for agents' errand run --fallback stub -- true
	refused 'wait-for-reset is for agents' errand run --wait-for-reset 1h -- true
}

@test "with no reset time, one job at a time tries again, and all complete" {
	setting watchdog max_backoff 10ms
	seq 6 | SCRIPT='echo + >>log; [[ $run == 1.1 ]] && gate go; sleep 0.05; echo - >>log
		[[ -e lifted ]] || fail 429 "rate limit"; answer a' \
		errand run --each -a stub -j 3 --wait-for-reset 1h 'item {}'
	await at_gate go 3
	open_gate go
	await job_is 1 '(.attempts | length) > 5'
	assert_job 6 '.attempts == [] and (.waits_for | test("usage limit"))'
	assert_regex "$(tail -n +7 log | head -n 8 | tr -d '\n')" '^(\+-)+$'
	touch lifted
	notices 'length == 6 and all(.state == "completed")'
}

@test "a limit holds up neither another model, another login nor a job that does not wait" {
	setting watchdog backoff 1h
	setting watchdog max_backoff 1h
	agent 'fail 429 "rate limit"' -m one --wait-for-reset 9h
	await job_is 1 '.state == "queued" and (.attempts | length) == 1'
	agent 'answer a' -m one --wait-for-reset 9h
	agent 'answer a' -m two --wait-for-reset 9h -w
	STUB_API_KEY=other agent 'answer a' -m one --wait-for-reset 9h -w
	agent 'answer a' -m one -w
	assert_job 2 '.state == "queued" and (.waits_for | test("usage limit, next try"))'

	await kill_runner
	await has_one runner
	await sleeps_through 1 "$one"
	assert_job 2 '.attempts == []'
	errand cancel 1
	errand wait 2
}

@test "a job that has waited as long as it may fails, and says what to do" {
	agent 'fail 429 "rate limit"' --wait-for-reset 300ms
	run -1 errand wait
	assert_output --partial '--wait-for-reset 300ms was too short'
	assert_job 1 '.fault == "rate_limit" and .attempts[1].cause == "reset"'
	agent 'fail 429 "rate limit"' --retries 0
	run -1 errand wait
	assert_output --regexp '--wait-for-reset waits for such a limit.*errand retry 2'
}
