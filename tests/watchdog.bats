#!/usr/bin/env bats
# Stalls, loops and budgets; retries and fallbacks. The times themselves are in the unit tests.
# shellcheck disable=SC2016 # scripts are expanded by the job

load stub

# Returns once a job that started after the others has gone that long without progress.
outlast() {
	run -1 errand run -w --stall "$1" -- sleep 600
}

@test "warn sets stale and logs it, and progress clears it" {
	agent 'tool cat; gate quiet true; until_gate end think more; answer done' \
		--stall 500ms,0,1h -m large
	await at_gate quiet
	await grep -q 'job 1 is stale: session s1, agent stub, model large, 1 tool.*activity cat' \
		"$ERRAND_SPOOL/log"
	await job_is 1 '.stale and .state == "running"'
	run -0 errand jobs
	assert_output --partial stale
	open_gate quiet
	await job_is 1 '.stale | not'
	open_gate end
	notice '.state == "completed" and (.attempts | length) == 1'
}

@test "a stall is retried in its session, then fails with its partial answer, and resumes" {
	agent 'case $run in 1.1) say partial; hang ;; 1.2) hang ;; esac; answer "in $session"' \
		--retries 1 --stall 500ms,1500ms,1600ms
	notice '.state == "failed" and .reason == "stalled" and .result == "partial" and
		(.attempts | map([.cause, .reason])) == [["first", "stalled"], ["retry", "stalled"]]'
	assert_regex "$(heard 1.1.2)" 'do not repeat'
	errand resume 1
	notice '.notice == "1.2" and .state == "completed" and .result == "in s1"'
}

@test "text, thinking, a tool's output, tokens, any output and errand progress are progress" {
	for step in 'say more' 'think more' 'event printed more' 'tool cat $((++n))' \
		'event tokens "" "\"tokens\": $((++n))"'; do
		agent "think first; until_gate end eval '$step'; answer done" --stall 2s
	done
	for step in 'echo more' 'echo more >&2' 'errand progress'; do
		errand run --stall 2s -- sh -c "until [ -e $GATES/end.open ]; do $step; sleep 0.1; done"
	done
	outlast 2500ms
	open_gate end
	notices 'length == 8 and all(.state == "completed" and (.attempts | length) == 1)'
}

@test "pings, retry events, empty messages and an agent's stderr are not" {
	for step in 'event ping' 'event warning retrying' 'event request; event reply_end' \
		'echo retrying >&2'; do
		agent "say partial; until_gate never eval '$step'" --stall 1500ms --retries 0
	done
	notices 'length == 4 and all(.reason == "stalled" and .result == "partial")'
}

@test "an open tool and a silent driver get the quiet row, and a command none" {
	setting watchdog agent 1500ms
	agent 'call sh; gate end true; answer done'
	agent 'gate end true; answer done' -a stub-silent
	errand run -- gate end true
	agent 'tool sh; hang'
	run -1 errand wait 4
	assert_ending 4 failed stalled
	open_gate end
	notices 'length == 3 and all(.state == "completed")'

	setting watchdog agent off
	setting watchdog quiet 300ms
	agent 'call sh; hang'
	agent hang -a stub-silent
	notices 'map(.reason) == ["stalled", "stalled"]'
}

@test "an empty message after a tool is retried at the warn time" {
	agent '[[ $run != 1.1 ]] || { tool cat; event request; event reply_end; hang; }
		answer done' --stall 300ms,1h,2h
	notice '.state == "completed" and (.attempts[0].error | test("empty message"))'
}

@test "time in errand wait or in the queue is no stall" {
	errand run --stall 2s -- errand run -w -- gate end true
	await at_gate end
	errand run --stall 2s --after 1 -- true
	outlast 2500ms
	open_gate end
	notices 'length == 2 and all(.state == "completed")'
}

@test "--timeout bounds the whole turn, and a limit on the queue expires a job" {
	agent 'until_gate never think more' --timeout 300ms
	agent 'fail 429 busy' --retries 1000 --timeout 500ms
	errand run -- gate end true
	errand run --after 3 --queue-timeout 100ms -- true
	await_settled 4
	open_gate end
	notices 'map(.reason) == ["timeout", "timeout", null, "expired"]'
}

@test "20 identical calls in a row are a loop, but not 19, varied ones or errand's waits" {
	agent 'for i in {1..20}; do tool cat a; done; hang'
	agent 'for i in {1..19}; do tool cat a; done; tool cat b; tool cat a; answer done'
	agent 'for i in {1..30}; do tool sh "errand wait 7"; done; answer done'
	notices 'map([.reason, (.attempts | length)]) == [["loop", 1], [null, 1], [null, 1]]'
}

@test "the same call with new output is no loop, and nor is errand progress --tool" {
	agent 'for i in {1..25}; do tool sh status "$i left"; done; answer done'
	errand run -- sh -c 'for i in $(seq 30); do errand progress --tool cc; done'
	notices 'length == 2 and all(.state == "completed")'
}

@test "an agent that stops after a tool call with no answer is asked once to go on" {
	agent '[[ $run == 1.2 ]] && answer found && exit; say "Let me look"; tool cat; event final' --retries 0
	agent '[[ $run == 1.1 ]] && say "Let me look" && tool cat; event final'
	agent '[[ $run == 1.1 ]] && tool cat; [[ $run == 1.2 ]] && fail 503 busy; event final'
	agent 'tool cat; event final' -a stub-live
	notices 'sort_by(.id) | .[0].result == "found" and map([.state, .attempts[].fault]) ==
		[["completed", "empty", null], ["failed", "empty", "empty"],
			["failed", "empty", "overload", "empty"], ["failed", "empty", "empty"]]'
	assert_regex "$(heard 1.1.2)" 'Go on from where you were'
}

@test "--max-cost and --max-tool-calls count a whole turn, and allow the limit itself" {
	agent 'spend 10 0.6; [[ $run != 1.1 ]] || fail 429 busy; hang' --max-cost 1
	agent 'spend 10 1; answer done' --max-cost 1
	agent 'tool cat a; tool cat b; tool cat c; hang' --max-tool-calls 2
	agent 'tool cat a; tool cat b; answer done' --max-tool-calls 2
	errand run --max-tool-calls 1 -- sh -c \
		'errand progress --tool a; errand progress --tool b; exec sleep 600'
	notices 'map(.reason) == ["budget", null, "budget", null, "budget"] and
		.[0].progress.cost == 1.2'
	refused 'codex does not report its cost' errand run -a codex --max-cost 1 text
	refused 'command does not report its cost' errand run --max-cost 1 -- true
}

@test "a spent budget stops the others at once, while the agent that spent it is answering" {
	agent 'call wait; gate never' --group g --budget-tokens 1000
	await at_gate never
	agent 'spend 2000; gate answer; answer done' --group g
	await_settled 1
	assert_ending 1 failed budget
	open_gate answer
	errand wait 2
}

@test "errand progress shows a stage and a percentage, and is refused outside a job" {
	errand run -- sh -c 'errand progress --stage linking --percent 40; gate end'
	await job_is 1 '.progress | .stage == "linking" and .percent == 40 and .last_at != null'
	run -0 errand jobs
	assert_output --regexp 'linking.*40%|40%.*linking'
	refused 'job' errand progress --percent 1
	run -125 --separate-stderr errand run -w -- errand progress --percent 101
}

@test "each class of error is retried, moved down the models, or left" {
	setting limits model 0
	for error in '429 busy' '529 overloaded' '0 ECONNRESET' '401 "invalid API key"' \
		'429 insufficient_quota' '404 "model not found"' '400 "prompt is too long"' '400 odd'; do
		agent "[[ \$model == b ]] || fail $error; answer done" -m a,b --retries 1
	done
	notices 'map([.attempts[0].fault, .state, (.attempts | map(.model) | add)]) == [
		["rate_limit", "completed", "aab"], ["overload", "completed", "aab"],
		["network", "completed", "aab"], ["key", "completed", "ab"], ["quota", "completed", "ab"],
		["model", "completed", "ab"], ["too_long", "interrupted", "a"], ["other", "failed", "a"]]'
	run -0 errand show 1
	assert_output --regexp 'busy.*retry.*fallback'
}

@test "an agent has two retries, and a command only those that it is given" {
	agent 'fail 429 busy'
	errand run -- false
	errand run --retries 3 -p input -- sh -c 'cat; [ $ERRAND_ATTEMPT = 3 ]'
	notices 'map([.state, (.attempts | length)]) == [["failed", 3], ["failed", 1], ["completed", 3]]
		and .[2].result == "input"'
}

@test "a retry waits out its backoff without a slot, and can be cancelled there" {
	setting watchdog backoff 1h
	setting watchdog max_backoff 1h
	setting limits global 1
	agent 'fail 429 busy'
	await job_is 1 '.state == "queued" and (.attempts | length) == 1'
	errand run -w -- true
	errand cancel 1
	assert_job 1 '.state == "cancelled" and (.attempts | length) == 1'
}

@test "a fallback gives back its slot, and waits under the new model's limit" {
	setting limits model 1
	agent 'gate end true; answer done' -m p/b
	agent '[[ $model == p/b ]] || fail 404 "model not found"; answer "on $model"' -m p/a,p/b
	await job_is 2 '.state == "queued" and (.waits_for // "" | test("p/b"))'
	run -0 agent 'answer done' -m p/a -w
	open_gate end
	notices 'map(.result) == ["done", "on p/b"] and .[1].model == "p/b"'
}
