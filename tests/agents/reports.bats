#!/usr/bin/env bats
# What errand's tools return reaches the model of each real CLI uncut, however long they block.
# shellcheck disable=SC2016 # jq's variables, and scripts for sh

export BATS_TEST_TIMEOUT=200
load ../helper

# The server is registered by hand, so that no hook or plugin takes a result first. What it sends
# is kept in $sent.
setup() {
	common_setup
	: >"$MOCK_LOG"
	export ERRAND_OWNER=parent
	sent=$TEST_DIR/sent server=$TEST_DIR/server
	cat >"$server" <<-END
		#!/bin/sh
		export ERRAND_OWNER=parent ERRAND_SPOOL='$ERRAND_SPOOL' ERRAND_CONFIG='$ERRAND_CONFIG'
		'$BUILD_DIR/errand' mcp | tee '$sent'
	END
	chmod +x "$server"
	git init -q
}

# servers [MEMBERS]
servers() {
	echo "{\"mcpServers\":{\"errand\":{\"command\":\"$server\"${1:+,$1}}}}"
}

# ask CLI TOOL ARGUMENTS: one headless turn, in which the model makes that call.
ask() {
	local prompt="MOCK:call=$2 <<$3>>"
	needs "$1"
	case $1 in
	claude)
		ENABLE_TOOL_SEARCH=false claude -p --allowedTools=mcp__errand --mcp-config="$(servers)" <<<"$prompt"
		;;
	codex)
		codex exec -c "mcp_servers.errand={command=\"$server\",required=true}" - <<<"$prompt"
		;;
	gemini)
		mkdir -p .gemini
		servers '"trust":true' >.gemini/settings.json
		gemini <<<"$prompt"
		;;
	opencode)
		OPENCODE_CONFIG_CONTENT="{\"mcp\":{\"errand\":{\"type\":\"local\",\"command\":[\"$server\"]}}}" \
			opencode run --title test <<<"$prompt"
		;;
	pi)
		cp -r ~/.pi/agent "$TEST_DIR/pi"
		servers '"exposure":"direct"' >"$TEST_DIR/pi/mcp.json"
		PI_CODING_AGENT_DIR=$TEST_DIR/pi pi -p <<<"$prompt"
		;;
	omp)
		# omp's model calls an MCP tool by writing the arguments to a path.
		mkdir -p .omp
		servers >.omp/mcp.json
		jq -nr --arg tool "$2" --arg arguments "$3" \
			'"MOCK:call=write <<\({i: "call", path: "xd://mcp__errand_\($tool)", content: $arguments})>>"' |
			omp -p
		;;
	esac >"$TEST_DIR/said" 2>&1 3>&- || fail "$(<"$TEST_DIR/said")"
}

# The marks in the tool's answer, and those in the model's last request.
marks_sent() {
	jq -c 'select(.result.content).result.content[0].text | [scan("MARK:(\\w+)")[0]]' "$sent"
}

marks_seen() {
	jq -cs 'map(select(.tools != []))[-1].marks' "$MOCK_LOG"
}

# Every line of every result is a mark, so a cut anywhere loses one. Half have short lines.
assert_uncut() {
	seq 8 | errand run --each --label MARK:long -- seq -f 'MARK:a{}x%g and words that fill the line' 220
	seq 8 | errand run --each --label MARK:short -- seq -f 'MARK:b{}x%g' 700
	errand run --label MARK:failure -- sh -c 'echo MARK:why >&2; exit 3'
	ask "$1" wait '{}'
	assert_equal "$(marks_seen)" "$(marks_sent)"
	assert_json "$(marks_seen)" '.[0] == "failure" and (.[1:17] | all(. == "long" or . == "short")) and
		index("why") != null and (map(select(endswith("x2"))) | length) == 16'
	assert_equal "$(errand inbox --json)" ''
}

@test "claude's model gets all of a full report" {
	assert_uncut claude
}

@test "codex's model gets all of a full report" {
	assert_uncut codex
}

@test "gemini's model gets all of a full report" {
	assert_uncut gemini
}

@test "opencode's model gets all of a full report" {
	assert_uncut opencode
}

@test "pi's model gets all of a full report" {
	assert_uncut pi
}

@test "omp's model gets all of a full report" {
	assert_uncut omp
}

# assert_one_wait CLI SECONDS: the mock's model makes one call, so only that can bring the mark.
assert_one_wait() {
	errand run -- sh -c 'until [ -s "$0" ]; do sleep 0.2; done; sleep "$1"; echo MARK:$((6 * 7))' "$sent" "$2"
	ask "$1" wait '{}'
	assert_json "$(marks_seen)" '. == ["42"]'
}

@test "gemini waits two minutes in one call" {
	assert_one_wait gemini 120
}

@test "progress keeps pi waiting past its timeout of a minute" {
	assert_one_wait pi 65
}
