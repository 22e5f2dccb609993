#!/usr/bin/env bats
# gemini takes back from its session what the other CLIs leave there.

: "${BATS_TEST_TIMEOUT:=400}"
load ../helper

@test "a first reply that breaks off is retried with its prompt" {
	[[ -n ${MOCK_URL-} ]] || fail 'run this through with-agent-env'
	needs gemini
	run -1 errand run -w -a gemini --retries 1 MOCK:cut
	assert_job 1 '(.attempts | map(.fault)) == ["network", "network"]'
	assert_equal "$(errand result 1)" 'partial answer'
}
