#!/usr/bin/env bats
# shellcheck disable=SC2016 # jq's own variables
# Batches of real CLIs that meet a usage limit, or their budget.

: "${BATS_TEST_TIMEOUT:=400}" "${AWAIT_SECONDS:=150}"
load ../helper

setup() {
	[[ -n ${MOCK_URL-} ]] || fail 'run this through with-agent-env'
	common_setup
	: >"$MOCK_LOG"
}

# survives_a_limit CLI: of 40 jobs, the 15th meets a limit that lasts 10 seconds.
survives_a_limit() {
	needs "$1"
	seq 40 | sed "s/^15$/MOCK:limit=10 <<$1>>/; s/^[0-9]*$/MOCK:plain/" |
		errand run --each -a "$1" --access full -j 3 --wait-for-reset 10m '{}' >/dev/null
	errand wait --json >notices

	# Times are compared as text. The limit is known once the first attempt that met it has ended.
	assert_json_lines "$(jq -c '{state, attempts: [.attempts[] | {started_at, ended_at, fault}]}' notices)" "
		($(jq -s 'map(select(.error == "limit"))[0].time + 10 | floor | todate' "$MOCK_LOG")) as \$lifted |
		[.[].attempts[]] as \$attempts | (\$attempts | map(select(.fault))) as \$refused |
		(\$refused | map(.ended_at) | min) as \$known |
		length == 40 and all(.state == \"completed\") and
		(\$refused | length >= 1 and length <= 3 and all(.fault == \"quota\")) and
		(\$attempts | all(.started_at <= \$known or .started_at[:19] >= \$lifted[:19]))"
}

@test "40 claude jobs meet a subscription's limit, and all complete once it ends" {
	unset ANTHROPIC_API_KEY
	CLAUDE_CODE_OAUTH_TOKEN=claude survives_a_limit claude
}

@test "40 codex jobs do too" {
	OPENAI_API_KEY=codex survives_a_limit codex
}

# The mock counts 150 tokens a request, so the budget lasts for ten.
keeps_to_its_budget() {
	needs "$1"
	seq 6 | errand run --each -a "$1" --access full -j 3 --budget-tokens 1500 \
		"MOCK:steps <<$(jq -cn '[range(20) | "sleep 0.3; echo \(.)"]')>> item {}" >/dev/null
	assert_json_lines "$(errand wait --json)" 'length == 6 and all(.reason == "budget")'
	assert_json_lines "$(jq .time "$MOCK_LOG")" 'length >= 10 and length <= 10 + 3'
}

@test "a group of claude jobs overspends by no more than the requests in flight" {
	keeps_to_its_budget claude
}

@test "so does a group of pi jobs" {
	keeps_to_its_budget pi
}
