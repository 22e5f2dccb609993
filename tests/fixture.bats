#!/usr/bin/env bats
# A spool that an earlier errand made, which every later one must open: see fixtures/make-spool.

load helper

setup() {
	common_setup
	setting spool keep 36500d
}

# open_fixture FORMAT
open_fixture() {
	local path target
	cp -R --no-preserve=mode "$TESTS_DIR/fixtures/spool-$1" "$ERRAND_SPOOL"
	while read -r path target; do
		if [[ $target ]]; then
			mkdir -p "$ERRAND_SPOOL/${path%/*}"
			ln -s "$target" "$ERRAND_SPOOL/$path"
		else
			mkdir -p "$ERRAND_SPOOL/$path"
		fi
	done <"$TESTS_DIR/fixtures/spool-$1.extra"
}

# are_as_labelled COUNT REASONS: the reasons are those beyond format 1's, as a JSON array.
are_as_labelled() {
	run -0 --separate-stderr errand jobs -A --all --json
	# shellcheck disable=SC2154 # run sets it
	assert_equal "$stderr" ''
	assert_json_lines "$output" "length == $1"' and
		all(.label == "\(.state) \(.reason // "-") \(.delivery.state)" or .name == "live" or
			.name == "asking")'
	assert_json_lines "$output" '[.[].reason | values] | unique == (["agent", "budget", "cancel",
		"dependency", "exit", "expired", "interrupt", "launch", "loop", "lost", "output",
		"owner", "prompt", "schema", "shutdown", "signal", "stalled", "timeout"] + '"$2 | sort)"
	for id in $(jq -r .id <<<"$output"); do
		errand show -A "$id" >/dev/null
	done
}

has_all_it_was_given() {
	run -0 errand run --key once -- false
	assert_line 2
	run -0 --separate-stderr errand wait --json first
	assert_json "$output" '.result == "hello\n" and .context == {mode: "plan"} and
		.intent == "a\ttab, a\nnewline, a \\ and é"'
	run -0 --separate-stderr errand wait --json talk
	assert_json_lines "$output" 'map(.result) == ["one", "two"]'
	run -0 --separate-stderr errand wait --json shaped
	assert_json "$output" '.structured.data == {n: 1}'
	run -0 --separate-stderr errand wait --json agent
	assert_json "$output" '.model == "big" and .session_id != null and
		.progress.tool_calls == 1 and .result != ""'
	run -0 --separate-stderr errand inbox --owner lead --json
	assert_json_lines "$output" 'map(.kind) == ["quiescent"]'
	run -0 errand limit slow
	assert_output --partial 2
	run -0 --separate-stderr errand history --json
	assert_json_lines "$output" 'any(.name == "first")'
	run -0 errand events --json
	assert_json_lines "$output" 'any(.id == "2" and .event == "settled")'
}

# goes_on NEXT-ID
goes_on() {
	run -1 --separate-stderr errand wait --json live
	assert_json "$output" '.reason == "lost" and .result == "so far\n"'
	assert_job held '.state == "queued"'
	errand unpause
	run -0 --separate-stderr errand wait held
	assert_output 'at last'
	run -0 errand run -- true
	assert_output "$1"
}

@test "format 1: every job is what its label says" {
	open_fixture 1
	are_as_labelled 30 '[]'
}

@test "format 1: names, keys, texts, limits and notices are all there" {
	open_fixture 1
	has_all_it_was_given
}

@test "format 1: what ran is lost, what was queued runs, and ids go on" {
	open_fixture 1
	goes_on 32
}

@test "format 2: every job is what its label says" {
	open_fixture 2
	are_as_labelled 38 '["check", "halt", "setup"]'
}

@test "format 2: names, keys, texts, limits and notices are all there" {
	open_fixture 2
	has_all_it_was_given
}

@test "format 2: what ran is lost, what was queued runs, and ids go on" {
	open_fixture 2
	goes_on 40
}

@test "format 2: checks, inputs, groups, work and questions are all there" {
	open_fixture 2
	assert_job checked '.check.status == "passed" and .check.output == "fine\n" and .priority == -2'
	assert_job worked '.worktree.commit != null and .worktree.lines_added == 1'
	assert_equal "$(errand result fed)" hello
	assert_json_lines "$(errand jobs --json @night)" 'map(.reason) == ["exit", "halt"]'
	await_settled asking
	run -0 errand show asking
	assert_output --regexp 'asks to use bash.*denied: not now.*asks: Which\?.*withdrawn'
}
