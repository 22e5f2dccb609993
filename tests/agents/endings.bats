#!/usr/bin/env bats
# shellcheck disable=SC2016 # jobs and hooks expand their own variables
# How the real CLIs end when a provider refuses, filters or falls silent. tests/unit/endings.c has
# every known ending; this file shows that the CLIs do print them.

: "${BATS_TEST_TIMEOUT:=400}" "${AWAIT_SECONDS:=150}"
load ../helper

setup() {
	[[ -n ${MOCK_URL-} ]] || fail 'run this through with-agent-env'
	common_setup
	: >"$MOCK_LOG"
	setting watchdog backoff 10ms
}

# each 'CLI...' ARGUMENT...: starts a job on each of those CLIs that is installed.
each() {
	local cli
	for cli in $1; do
		if command -v "$cli" >/dev/null; then errand run -a "$cli" --access full "${@:2}"; fi
	done
}

# all_end FILTER: waits for every job, and FILTER is true of each.
all_end() {
	local notices
	notices=$(errand wait --json) || true
	[[ $notices ]] || skip 'none of its CLIs is installed'
	assert_equal "$(jq -c "select(($1) | not) | {driver, state, result, resets_at,
		attempts: [.attempts[] | [.cause, .fault, .error]]}" <<<"$notices")" ''
}

@test "an empty message after a tool call is no answer: the agent is asked once to go on" {
	each 'claude codex gemini opencode pi omp' MOCK:mute=once
	all_end '.state == "completed" and .result == "tool finished" and
		(.attempts | map(.fault)) == ["empty", null]'
	each 'claude codex pi' MOCK:mute
	all_end '.state == "failed" and (.attempts | map(.fault)) == ["empty", "empty"]'
}

@test "a content filter is a refusal, and is not retried" {
	each 'claude codex gemini opencode pi omp' MOCK:filter
	all_end '(.attempts | map(.fault)) == ["refused"]'
}

@test "spent credit goes to the next model at once" {
	each claude -m opus,sonnet "MOCK:error=400 <<You're out of extra usage.>>"
	each codex -m one,two 'MOCK:error=400 <<Quota exceeded. Check your plan and billing details.>>'
	all_end '(.attempts | map([.cause, .fault])) == [["first", "quota"], ["fallback", "quota"]]'
}

@test "an expired key is a key fault, whatever its status" {
	each gemini 'MOCK:error=400 <<API key expired. Please renew the API key.>>'
	all_end '(.attempts | map(.fault)) == ["key"]'
}

@test "a reply that breaks off is retried" {
	mkdir pi
	cp ~/.pi/agent/models.json pi/
	jq '.retry.enabled = false' ~/.pi/agent/settings.json >pi/settings.json
	export CLAUDE_CODE_MAX_RETRIES=0 PI_CODING_AGENT_DIR=$PWD/pi
	each claude --retries 1 MOCK:cut
	each 'claude pi' --retries 1 'MOCK:break <<The server had an error.>>'
	all_end '(.attempts | map(.cause)) == ["first", "retry"]'
}

@test "a Stop hook that gives the agent another round does not cost it its answer" {
	hook='[ -e once ] && exit; touch once; echo "Check it again. MOCK:plain" >&2; exit 2'
	jq -n --arg hook "$hook" '[{hooks: [{type: "command", command: $hook}]}]' >hook.json
	mkdir -p claude/.claude gemini/.gemini
	jq '{hooks: {Stop: .}}' hook.json >claude/.claude/settings.json
	jq '{hooks: {AfterAgent: .}}' hook.json >gemini/.gemini/settings.json
	each claude -C claude MOCK:tool
	each gemini -C gemini MOCK:tool
	all_end '.state == "completed" and (.result | test("^tool finished\n\npong [23]$"))'
}

# repeat N COMMAND: the prompt that has the model run COMMAND that often.
repeat() {
	echo "MOCK:steps <<$(jq -cn --arg command "$2" "[range($1) | \$command]")>>"
}

@test "a loop is the same call with the same output" {
	setting watchdog loop 4
	each 'claude codex opencode pi omp' "$(repeat 5 'date +%N')"
	all_end '.state == "completed"'
	each 'claude codex opencode pi omp' "$(repeat 30 'echo same')"
	all_end '.state == "failed" and .reason == "loop"'
}

@test "gemini's own loop, and its overflow, are failures though it reports success" {
	each gemini "$(repeat 19 'echo same')"
	all_end '.state == "failed" and .reason == "loop" and .fault == "loop"'
	yes 'many words' | head -c 6000000 | each gemini -
	all_end '.fault == "too_long"'
}

@test "opencode's text and thinking are progress while they stream" {
	needs opencode

	# It takes longer to start than the stall limit, so progress is reported for it until then.
	cat >"$TEST_DIR/bin/opencode" <<-END
		#!/bin/sh
		until grep -q "job \$ERRAND_JOB" "$MOCK_LOG"; do errand progress; sleep 0.3; done >&2 &
		exec "$(command -v opencode)" "\$@"
	END
	chmod +x "$TEST_DIR/bin/opencode"
	each opencode --stall 6s 'MOCK:drip=10 job 1'
	each opencode --stall 6s 'MOCK:think=10 job 2'
	all_end '.state == "completed" and all(.attempts[]; .reason != "stalled")'
}

@test "a limit that the provider dates is a limit with its time, on every CLI" {
	export TZ=JST-9 CLAUDE_CODE_OAUTH_TOKEN=dated OPENAI_API_KEY=dated GEMINI_API_KEY=dated
	unset ANTHROPIC_API_KEY
	export OPENCODE_CONFIG_CONTENT='{"provider": {"mock": {"options": {"apiKey": "dated"}}}}'
	each 'claude codex gemini opencode' 'MOCK:limit=7200 <<dated>>'
	cp -r ~/.omp/agent omp
	sed -i s/dummy/dated/ omp/models.yml
	PI_CODING_AGENT_DIR=$PWD/omp each omp 'MOCK:limit=7200 <<dated>>'

	# pi does not pass on Retry-After, so it has only the provider's words.
	each pi 'MOCK:error=429 <<Monthly usage limit reached. It will reset in 2 hours.>>'
	await grep -q '"error": "limit"' "$MOCK_LOG"
	ends_at=$(jq -s 'map(select(.error == "limit"))[0].time + 7200' "$MOCK_LOG")
	all_end ".state == \"failed\" and (.fault | IN(\"quota\", \"rate_limit\")) and
		(.attempts | length) == 1 and
		(.resets_at // \"1970-01-01T00:00:00.0\" | sub(\"[.].*\"; \"Z\") | fromdate - $ends_at | . > -62 and . < 122)"
}

@test "claude is not left to try a bad key ten times" {
	ANTHROPIC_API_KEY=revoked each claude MOCK:plain
	all_end '(.attempts | map(.fault)) == ["key"] and (.error | test("check its key"))'
	assert_json_lines "$(<"$MOCK_LOG")" 'length <= 5'
}

@test "after a 401, resume takes the caller's new key" {
	needs codex
	OPENAI_API_KEY=revoked each codex MOCK:plain
	all_end '.fault == "key"'
	: >"$MOCK_LOG"
	OPENAI_API_KEY=good errand resume 1 MOCK:plain
	all_end '.state == "completed"'
	assert_json_lines "$(<"$MOCK_LOG")" 'length > 0 and all(.key == "good")'
}
