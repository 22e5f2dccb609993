#!/usr/bin/env bats
# A spool that an earlier errand made, which every later one must open: see fixtures/make-spool.

load helper

setup() {
	common_setup
	setting spool keep 36500d
	local path target
	cp -R --no-preserve=mode "$TESTS_DIR/fixtures/spool-1" "$ERRAND_SPOOL"
	while read -r path target; do
		if [[ $target ]]; then
			mkdir -p "$ERRAND_SPOOL/${path%/*}"
			ln -s "$target" "$ERRAND_SPOOL/$path"
		else
			mkdir -p "$ERRAND_SPOOL/$path"
		fi
	done <"$TESTS_DIR/fixtures/spool-1.extra"
}

@test "format 1: every job is what its label says" {
	run -0 --separate-stderr errand jobs -A --all --json
	# shellcheck disable=SC2154 # run sets it
	assert_equal "$stderr" ''
	assert_json_lines "$output" 'length == 30 and
		all(.label == "\(.state) \(.reason // "-") \(.delivery.state)" or .name == "live")'
	assert_json_lines "$output" '[.[].reason | values] | unique == ["agent", "budget", "cancel",
		"dependency", "exit", "expired", "interrupt", "launch", "loop", "lost", "output",
		"owner", "prompt", "schema", "shutdown", "signal", "stalled", "timeout"]'
	for id in $(jq -r .id <<<"$output"); do
		errand show -A "$id" >/dev/null
	done
}

@test "format 1: names, keys, texts, limits and notices are all there" {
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

@test "format 1: what ran is lost, what was queued runs, and ids go on" {
	run -1 --separate-stderr errand wait --json live
	assert_json "$output" '.reason == "lost" and .result == "so far\n"'
	assert_job held '.state == "queued"'
	errand unpause
	run -0 --separate-stderr errand wait held
	assert_output 'at last'
	run -0 errand run -- true
	assert_output 32
}
