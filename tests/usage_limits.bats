#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154 # jobs expand their own variables; run sets $stderr
# --fallback and --wait-for-reset, with and without a time at which the limit ends.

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

# waits_until ID SECONDS: the job is queued until that time since the epoch.
waits_until() {
	job_is "$1" ".state == \"queued\" and .resets_at == ($2 | todate | sub(\"Z\"; \".000Z\"))"
}

@test "a known reset shows in jobs, costs no process, survives a killed runner, and ends on cancel" {
	at=$((EPOCHSECONDS + 7200))
	agent "limit $at" --wait-for-reset 3h
	await waits_until 1 $at
	run -0 errand jobs
	assert_output --partial "$(date -d "@$at" +%H:%M)"

	await kill_runner
	await has_one runner
	agent 'answer a' --wait-for-reset 3h
	await job_is 2 '.waits_for // "" | test("usage limit")'
	await sleeps_through 1 "$one"
	waits_until 1 $at
	assert_job 1 '.pid == null and (.attempts | length) == 1'
	errand cancel 1
	assert_ending 1 cancelled cancel
}

@test "at the reset every job goes on, with a new runner too, and none starts before" {
	at=$((EPOCHSECONDS + 3))
	agent "[[ \$run == 1.1 ]] && limit $at; answer \$EPOCHSECONDS" --wait-for-reset 1h
	await job_is 1 '.resets_at != null or .state == "completed"'
	agent 'answer $EPOCHSECONDS' --wait-for-reset 1h
	await kill_runner
	notices "length == 2 and all(.state == \"completed\" and (.result | tonumber) >= $at)"
}

@test "a reset beyond the limit, or with no --wait-for-reset, fails at once with time and remedy" {
	at=$((EPOCHSECONDS + 7200))
	time=$(date -d "@$at" +%H:%M)
	agent "limit $at" --wait-for-reset 1h
	run -1 errand wait
	assert_line --regexp "ends at .*$time.*--wait-for-reset 1h was too short.*errand retry 1"
	agent "limit $at"
	run -1 errand wait
	assert_line --regexp "ends at .*$time.*--wait-for-reset waits for such a limit.*errand retry 2"
	assert_job 2 '.fault == "quota" and .resets_at != null and (.attempts | length) == 1'
}

@test "a time of day in an error is read in the job's zone, not the runner's" {
	errand run -- gate end true
	at=$((EPOCHSECONDS / 60 * 60 + 3600))
	words="usage limit; try again at $(TZ=JST-9 date -d "@$at" '+%-I:%M %p')."
	TZ=JST-9 agent "fail 429 '$words'"
	await_settled 2
	assert_job 2 ".resets_at == ($at + 59 | todate | sub(\"Z\"; \".999Z\"))"
}

@test "a CLI that would sleep through a limit is stopped, and one that only backs off is not" {
	agent 'sleeps 7200 "slow down"'
	agent '[[ $model == one ]] && sleeps 7200 "usage limit"; answer a' -m one,two
	agent 'sleeps 120 "slow down"' --stall 300ms
	agent 'sleeps 5 "slow down"' --stall 300ms --retries 0
	run -1 errand wait
	assert_job 1 '.fault == "rate_limit" and (.error | test("wait for 2h: slow down")) and
		(.resets_at | sub("[.].*"; "Z") | fromdate - now | . > 7000 and . <= 7200)'
	assert_job 2 '.state == "completed" and .attempts[0].fault == "quota"'
	assert_job 3 '.fault == "rate_limit" and .resets_at != null'
	assert_ending 4 failed stalled
}

@test "a retry waits for a reset that is near" {
	at=$((EPOCHSECONDS + 2))
	agent "[[ \$run == 1.1 ]] && event limit yes '\"resets_at\": $at' && fail 429 busy
		answer \$EPOCHSECONDS"
	notice ".attempts[1].cause == \"retry\" and (.result | tonumber) >= $at"
}
