#!/usr/bin/env bats
# errand mcp with real clients, and real agents behind it.
# shellcheck disable=SC2016 # jq's variables

export BATS_TEST_TIMEOUT=120
load ../helper

setup() {
	common_setup
	: >"$MOCK_LOG"
}

# last_tool_result PATH: what the model last heard from a tool, in a request to that API.
last_tool_result() {
	jq -rs --arg path "$1" 'map(select(.path | endswith($path)).tail[] | select(.[0] == "tool"))[-1][1]' \
		"$MOCK_LOG"
}

as_claude() {
	ENABLE_TOOL_SEARCH=false claude -p --allowedTools=mcp__errand,Bash \
		--mcp-config='{"mcpServers":{"errand":{"command":"errand","args":["mcp"]}}}' "${@:2}" <<<"$1"
}

as_codex() {
	codex exec --json --skip-git-repo-check --sandbox=danger-full-access \
		-c 'mcp_servers.errand={command="errand",args=["mcp"],required=true,default_tools_approval_mode="approve"}' \
		"${@:2}" - <<<"$1"
}

@test "the official SDK's client lists and calls every tool" {
	local sdk
	sdk=$(IFS=: && for directory in $PATH; do realpath -qe "$directory/mcp-sdk" && break; done)
	git init -q
	git -c user.name=test -c user.email=test@example.invalid commit -q --allow-empty -m first
	run -0 --separate-stderr node "$TESTS_DIR/agents/mcp-client.cjs" "$sdk" '[
		["agents", {}],
		["run", {"agent": "codex", "prompt": "MOCK:plain"}],
		["steer", {"id": "1", "message": "MOCK:plain", "background": true}],
		["wait", {}],
		["result", {"id": "1.1"}],
		["run", {"agent": "codex", "prompt": "MOCK:stall", "background": true}],
		["interrupt", {"id": "2"}],
		["run", {"agent": "codex", "prompt": "MOCK:stall", "background": true}],
		["cancel", {"ids": ["3"]}],
		["jobs", {}],
		["run", {"agent": "codex", "prompt": "MOCK:sh <<echo made >file>>", "worktree": true}],
		["logs", {"id": "4"}],
		["diff", {"id": "4"}],
		["apply", {"ids": ["4"]}],
		["retry", {"ids": ["4"]}],
		["answer", {"id": "4.q1", "answer": "deny"}]]'
	assert_json_lines "$output" '(.[0] | sort) == (.[1:] | map(.name) | unique) and
		(.[1:] | all(.failed == (.name == "answer"))) and .[2].progress > 0'
	assert_json_lines "$output" '[.[1:] | map(.text), ["`codex`", "\npong 1\n", "turn 2", "\npong 2\n",
		"\npong 1\n", "job 2", "job 2 cancelled", "job 3", "3: cancelled", "job 1.2 completed",
		"job 4 completed", "echo made", "\n+made\n", "job 4 applied", "None of those", "asked nothing"]] |
		transpose | all(.[1] as $part | .[0] | contains($part))'
}

@test "claude hands work to codex, and its next request has the answer" {
	local session=11111111-2222-4333-8444-555555555555
	run -0 as_claude 'MOCK:call=run <<{"agent": "codex", "prompt": "MOCK:drip=1"}>>' --session-id=$session
	run -0 last_tool_result /messages
	assert_output --partial $'\nword0'
	assert_job 1 '.agent == "codex" and .delivery.state == "delivered"'

	run -0 as_claude 'MOCK:sh <<errand result 1>>' --resume=$session
	run -0 last_tool_result /messages
	assert_output --regexp '^word0'
}

@test "codex hands work to claude, with the keys and spool that it withheld from the server" {
	local thread
	run -0 --separate-stderr as_codex 'MOCK:call=run <<{"agent": "claude", "prompt": "MOCK:drip=1"}>>'
	thread=$(jq -r '.thread_id // empty' <<<"$output")
	run -0 last_tool_result /responses
	assert_output --partial 'word0'
	assert_job 1 '.agent == "claude" and .owner == "codex:'"$thread"'" and .delivery.state == "delivered"'

	run -0 as_codex "MOCK:sh <<$BUILD_DIR/errand result 1>>" resume "$thread"
	run -0 last_tool_result /responses
	assert_output --partial $'\nword0'
}
