#!/usr/bin/env bats
# errand doctor. Its PATH holds stand-ins alone, so that no real CLI is ever run.

load helper

doctor() {
	PATH=$TEST_DIR/bin "$BUILD_DIR/errand" doctor "$@"
}

# cli NAME SCRIPT
cli() {
	printf '#!/bin/sh\nPATH=%s\n%s\n' "'$PATH'" "$2" >"$TEST_DIR/bin/$1"
	chmod +x "$TEST_DIR/bin/$1"
}

# finding CHECK NAME FILTER: $output has one such finding, of which FILTER is true.
finding() {
	assert_json_lines "$output" \
		"map(select(.check == \"$1\" and (.name // \"\") == \"$2\")) | length == 1 and (.[0] | $3)"
}

@test "with no CLI installed nothing is broken, and no runner is started" {
	run -0 doctor
	assert_line --regexp "^settings +ok +$ERRAND_CONFIG\$"
	assert_line --regexp "^spool +ok +$ERRAND_SPOOL, with 0 jobs\$"
	assert_line --regexp '^cli +codex +absent +codex is not on PATH$'
	no_errand_runs
}

@test "each CLI's version stands beside the tested one, and another is only a warning" {
	run -0 doctor --json
	tested=$(jq -r 'select(.name == "claude").tested' <<<"$output")
	cli claude "echo '$tested (Claude Code)'"
	cli codex 'echo codex5-cli 99.1.0-rc1'
	cli pi 'echo none'
	run -0 doctor --json
	finding cli claude ".status == \"ok\" and .version == \"$tested\" and .path == \"$TEST_DIR/bin/claude\""
	finding cli codex '.status == "warning" and .version == "99.1.0-rc1" and .tested != null'
	finding cli pi '.status == "warning" and .version == null'
}

@test "a full stop after a version is no part of it" {
	cli codex 'echo Some CLI 99.1.0.'
	run -0 doctor --json
	finding cli codex '.version == "99.1.0"'
}

@test "a CLI that fails or hangs is broken" {
	cli gemini 'echo "node: not found" >&2; exit 127'
	run -1 doctor --json
	finding cli gemini '.status == "broken" and (.message | test("node: not found"))'
	cli gemini 'sleep 600'
	run -1 doctor --json --timeout 100ms
	finding cli gemini '.status == "broken" and (.message | test("too long"))'
}

@test "broken settings are named, and the rest is still checked" {
	echo '[limits] globl = 3' >>"$ERRAND_CONFIG"
	run -1 doctor --json
	finding settings '' '.status == "broken" and (.message | test("config:2.*global"))'
	finding spool '' '.status == "ok"'
	echo '[agent] driver = codx' >"$ERRAND_CONFIG"
	run -1 doctor --json
	finding settings '' '.status == "broken" and (.message | test("codx"))'
}

@test "a spool that cannot be used is broken" {
	touch file
	ERRAND_SPOOL=$PWD/file run -1 doctor --json
	finding spool '' '.status == "broken" and (.message | test("work/file"))'
	finding cli pi '.status == "absent"'
}

@test "a damaged record is named with its remedy, even in history" {
	errand run -w -- true
	errand run -w -- true
	await no_errand_runs
	echo nonsense >"$ERRAND_SPOOL/done/1"
	run -1 doctor --json
	finding job 1 '.status == "broken" and (.message | test("errand rm 1"))'
	errand rm 1
	run -0 doctor
}

@test "it shows the runner, and a job that has lost its keeper" {
	errand run -- gate end
	await at_gate end
	runner=$(runner_pid) keeper=$(field 1 .keeper_pid)
	suspend_process "$runner"
	kill -KILL "$keeper"
	await dead "$keeper"
	run doctor --json
	kill -CONT "$runner"
	finding runner '' ".message == \"pid $runner\""
	finding job 1 '.status == "warning" and (.message | test("keeper"))'
}

@test "bad definitions and drivers are each named" {
	mkdir -p .claude/agents "$HOME/.config/errand/drivers"
	printf -- '---\nname: open\n' >.claude/agents/open.md
	printf -- '---\ndriver: codx\n---\nText.\n' >.claude/agents/astray.md
	printf -- '---\ndescription: Fine\n---\nText.\n' >.claude/agents/fine.md
	echo 'programme: x' >"$HOME/.config/errand/drivers/mine.yaml"
	run -1 doctor --json
	assert_json_lines "$output" 'map(select(.status == "broken").name) == ["mine", "astray", "open"]'
	finding agent mine '.message | test("mine.yaml:1")'
}
