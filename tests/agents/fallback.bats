#!/usr/bin/env bats
# shellcheck disable=SC2016 # the stub's own variables
# A real CLI takes a turn over from programs/stub, which has run out of credit.

: "${BATS_TEST_TIMEOUT:=200}"
load ../helper

setup() {
	[[ -n ${MOCK_URL-} ]] || fail 'run this through with-agent-env'
	common_setup
	: >"$MOCK_LOG"
	STUB_DRIVER=${XDG_CONFIG_HOME:-$HOME/.config}/errand/drivers/spent-$$.yaml
	install -D -m 644 "$TESTS_DIR/drivers/stub.yaml" "$STUB_DRIVER"
}

teardown() {
	rm -f "${STUB_DRIVER-}"
	common_teardown
}

# takes_over CLI: its model is told what was done, and a later turn is in the same session.
takes_over() {
	needs "$1"
	SCRIPT='say "I renamed the widget"; tool edit foo.c; fail 402 "insufficient credits"' \
		errand run -w -a "spent-$$" --access full --fallback "$1" MOCK:plain
	assert grep -q 'I renamed the widget' "$MOCK_LOG"
	errand resume -w 1 'MOCK:plain again'
	assert_job 1 ".state == \"completed\" and (.attempts[1:] |
		map(.driver) == [\"$1\", \"$1\"] and .[0].session_id != null and
		.[0].session_id == .[1].session_id)"
}

@test "claude takes a turn over, and keeps its session" {
	takes_over claude
}

@test "codex does too" {
	takes_over codex
}
