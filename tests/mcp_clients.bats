#!/usr/bin/env bats
# What errand mcp does differently for each client, and for each revision of the protocol.
# shellcheck disable=SC2016,SC2030,SC2031,SC2154 # prompts are expanded by the agent; see mcp.bash

load helper
load mcp

# meta CLIENT [VERSION]: the _meta with which a request of revision 2026-07-28 names its client.
meta() {
	local prefix=io.modelcontextprotocol/
	printf '{"%sprotocolVersion":"%s","%sclientCapabilities":{},"%sclientInfo":{"name":"%s"}}' \
		$prefix "${2:-2026-07-28}" $prefix $prefix "$1"
}

# stateless ID METHOD [META]
stateless() {
	printf '{"jsonrpc":"2.0","id":%s,"method":"%s","params":{"_meta":%s}}' "$1" "$2" "${3:-$(meta test)}"
}

# introduce CLIENT: as a client of an earlier revision does.
introduce() {
	send '{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-11-25","clientInfo":{"name":"'"$1"'"}}}'
}

# last_result FILTER: it is true of the result of the last call.
last_result() {
	assert_json "$(jq "select(.id == $serial).result" "$replies")" "$1"
}

assert_bytes_at_most() {
	assert [ "$(printf '%s\n' "$output" | wc -c)" -le "$1" ]
}

@test "revision 2026-07-28 needs no handshake, and marks its results" {
	run -0 converse "$(stateless 1 server/discover)" "$(stateless 2 tools/list)" \
		"$(request 3 jobs '{}' "$(meta test)")"
	assert_json_lines "$output" 'map(.result) | length == 3 and
		all(.resultType == "complete" and ._meta["io.modelcontextprotocol/serverInfo"].name == "errand") and
		(.[:2] | all(.ttlMs > 0 and .cacheScope == "public")) and
		(.[0] | .supportedVersions[:2] == ["2026-07-28", "2025-11-25"] and .capabilities == {tools: {}})'
}

@test "an unknown revision, a request without capabilities and a method that is gone get their errors" {
	run -0 converse "$(stateless 1 server/discover "$(meta test 2031-01-01)")" \
		"$(stateless 2 tools/list '{"io.modelcontextprotocol/protocolVersion":"2026-07-28"}')" \
		"$(stateless 3 ping)" "$(request 4 jobs '{}' "$(meta test 2031-01-01)")"
	assert_json_lines "$output" 'map(.error.code) == [-32022, -32602, -32601, -32022] and
		(.[0].error.data | .requested == "2031-01-01" and .supported[0] == "2026-07-28")'
}

@test "a subscription is acknowledged with nothing in it, and ended" {
	run -0 converse "$(stateless 7 subscriptions/listen)"
	assert_json_lines "$output" '.[0].method == "notifications/subscriptions/acknowledged" and
		.[0].params.notifications == {} and .[1].id == 7 and
		map((.params // .result)._meta["io.modelcontextprotocol/subscriptionId"]) == [7, 7]'
}

@test "each tool says whether it changes, destroys, repeats and reaches out" {
	run -0 converse '{"jsonrpc":"2.0","id":1,"method":"tools/list"}'
	assert_json "$output" '.result.tools | map({(.name): (.annotations |
		[.readOnlyHint, .destructiveHint, .idempotentHint, .openWorldHint] | map(if . then 1 else 0 end))}) | add |
		.run == [0, 1, 0, 1] and .steer == .run and .interrupt == .run and .apply == .run and .wait == [0, 0, 0, 0] and
		.cancel == [0, 1, 1, 0] and ([.jobs, .result, .logs, .agents, .diff] | unique) == [[1, 0, 1, 0]]'
}

@test "sixteen long results and a failure fit codex, and each can be read on" {
	local offset
	seq 16 | errand run --each -- seq {}0000 {}1500
	errand run -- false
	serve
	call wait '{}' "$(meta codex-mcp-client)"
	assert_bytes_at_most 12000
	assert_line -n 0 --partial '- job 17 failed'
	assert_line -n 16 --partial '- job 16 completed'
	assert_equal "$(grep -c 'read on: `result` with id' <<<"$output")" 16

	offset=$(sed -n 's/.*with id 16.1 and offset \([0-9]*\).*/\1/p' <<<"$output")
	call result '{"id":"16.1","offset":'"$offset"'}' "$(meta codex-mcp-client)"
	assert_bytes_at_most 12000
	assert_output --partial $'```\n'$((160000 + offset / 7))$'\n'
	assert_line 161500
	call_refused 'give an offset within it' result '{"id":"16","offset":99999}'
}

@test "of 1,500 pending results, wait takes those that fit and counts the rest" {
	local taken
	errand run -- gate go false
	seq 1499 | errand run --each --after 1 -- true >/dev/null
	open_gate go
	serve
	call wait '{}' "$(meta claude-code)"
	assert_bytes_at_most 40000
	taken=$(grep -c '^- job' <<<"$output")
	assert_line --partial "$((1500 - taken)) more results are ready; to go on, call \`wait\` with timeout 0"
	call wait '{"timeout":0}' "$(meta claude-code)"
	assert_line -n 0 --regexp "^- job $((taken + 1)) .*failed"
}

@test "an answer keeps to the lines that opencode shows" {
	errand run -- seq 5000
	serve
	introduce opencode
	call wait '{}'
	assert [ "$(wc -l <<<"$output")" -lt 2000 ]
	assert_line 1500
	assert_line --partial 'read on'
}

@test "no tool's answer is over --max-bytes" {
	local name
	mkdir -p .claude/agents
	for name in reviewer-number-{1..150}; do
		printf -- '---\ndescription: %0300d\n---\nReview.\n' 0 >".claude/agents/$name.md"
	done
	errand pause
	seq 200 | errand run --each -- true
	serve errand mcp --max-bytes 2K
	call agents '{}'
	assert_bytes_at_most 2048
	assert_line --regexp '^- and [0-9]+ more'
	call jobs '{}'
	assert_bytes_at_most 2048
	call_refused '^job .*cut to fit' result "{\"id\":\"$(printf 'x%.0s' {1..5000})\"}"
	assert_bytes_at_most 2048
	call cancel '{"all":true}'
	assert_bytes_at_most 2048
	assert_line 'And 180 more jobs.'
	refused 'from 2K to 4M' errand mcp --max-bytes 10
}

@test "structuredContent goes only to a client that keeps it from the model" {
	local name
	serve
	call run '{"agent":"codex","prompt":"echo hi"}' "$(meta pi)"
	last_result '.structuredContent.notices | map([.notice, .result]) == [["1.1", "hi"]]'
	call jobs '{}' "$(meta opencode)"
	last_result '.structuredContent.jobs | map(.state) == ["completed"]'
	for name in claude-code codex-mcp-client omp-coding-agent pigeon; do
		call result '{"id":1}' "$(meta $name)"
		last_result 'has("structuredContent") | not'
	done
	run -0 errand mcp --structured < <(request 1 result '{"id":1}')
	assert_json "$output" '.result.structuredContent.notices[0].result == "hi"'
}

@test "--max-wait is the longest that a call blocks" {
	errand run -- gate never
	serve errand mcp --max-wait 1s
	AWAIT_SECONDS=10 call wait '{"timeout":600}' "$(meta gemini-cli-mcp-client)"
	assert_output --partial 'timed out'
	refused 'from 1s to 1d' errand mcp --max-wait 0
}

@test "jobs lists only the states or the ids that are asked for" {
	seq 3 | errand run --each -w -- test {} != 2 || true
	serve
	call jobs '{"state":"failed"}'
	assert_equal "$(grep -o '^- job [0-9]' <<<"$output")" '- job 2'
	call jobs '{"ids":[3],"state":""}'
	assert_equal "$(grep -o '^- job [0-9]' <<<"$output")" '- job 3'
	call_refused "failed" jobs '{"state":"faild"}'
}

@test "logs shows the end of a running job's output, and any other part on request" {
	errand run -- sh -c 'seq 5000; echo trouble >&2; gate never'
	await at_gate never
	await logs_end_with 5000
	serve errand mcp --max-bytes 4K
	call logs '{"id":1}'
	assert_bytes_at_most 4096
	assert_output --regexp $'^Logs of job 1 running.*\n5000\n```\n.* to 23893 of 23893.*offset 0'
	call logs '{"id":1,"offset":4}'
	assert_output --regexp $'```\n3\n4\n.*again with offset 3[0-9]{3}'
	call logs '{"id":1,"stderr":true}'
	assert_line trouble
	call_refused 'only 23893 bytes' logs '{"id":1,"offset":30000}'
	call_refused 'not found' logs '{"id":9}'
}

logs_end_with() {
	[[ $(errand logs 1 | tail -1) == "$1" && $(errand logs --stderr 1) ]]
}

@test "logs gives an agent's transcript, not its events" {
	serve
	call run '{"agent":"codex","prompt":"echo spoken"}'
	call logs '{"id":1}'
	assert_line spoken
	refute_output --partial thread.started
}

@test "each conversation that a plugin names is an owner" {
	serve env -u ERRAND_OWNER errand mcp
	introduce opencode
	call run '{"agent":"codex","prompt":"gate g","background":true,"_conversation":"opencode:a"}'
	assert_job 1 '.owner == "opencode:a" and .access == "edit"'
	call cancel '{"all":true,"_conversation":"opencode:b"}'
	assert_job 1 '.state != "cancelled"'
	call run '{"agent":"codex","prompt":"true","_conversation":"opencode:b"}'
	assert_job 2 '.owner == "opencode:b"'
	call_refused "plugin to set" jobs '{"_conversation":"claude:a"}'
}

@test "a parent that will be woken is not told to call wait" {
	export ERRAND_OWNER=parent
	errand run -- gate never
	mkfifo acks
	spawn sh -c 'exec errand inbox --follow --ack --json <>acks'
	await has_open $! "$ERRAND_SPOOL/bells/*"
	serve
	call jobs '{}'
	assert_output --partial 'You will be told'
	refute_output --partial wait
	call run '{"agent":"codex","prompt":"gate never","background":true}'
	assert_output --partial 'You will be told'
	refute_output --partial wait
}
