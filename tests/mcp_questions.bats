#!/usr/bin/env bats
# A job's question reaches a parent's model through the tools and the hooks, and it answers.
# shellcheck disable=SC2016,SC2030,SC2031,SC2154 # see mcp.bash

load helper
load mcp

# asker PROMPT [MEMBERS]: calls `run` for programs/acp-agent, whose steps are the prompt's lines.
asker() {
	call run "$(jq -nc --arg prompt "$1" "{agent: \"acp\", ask: true, \$prompt, ${2-}}")"
}

prepare() {
	export ERRAND_OWNER=parent
	mkdir -p "$HOME/.config/errand/drivers"
	cp "$TESTS_DIR/drivers/acp.yaml" "$HOME/.config/errand/drivers"
}

@test "run returns with a question, and answer waits for the next one or the result" {
	prepare
	serve
	asker $'write file\nquestion Which? red,blue' 'access: "read"'
	assert_success
	assert_line --regexp '^- question 1.q1: job 1 asks to use '
	assert_line '- allowing it takes edit access'
	refute_output --partial '`wait`'
	call jobs '{}'
	assert_line --partial '; question 1.q1 asks'
	call wait '{}'
	assert_line '### question 1.q1'

	call answer '{"id":"1.q1","answer":"allow"}'
	assert_line -n 0 'Question 1.q1 is allowed. Job 1 goes on.'
	assert_line '- question 1.q2: job 1 asks: `Which?`'
	call_refused 'already been allowed' answer '{"id":"1.q1","answer":"allow"}'

	# An ACP agent may ask for a permission in the form of a question.
	call_refused 'takes full access' answer '{"id":"1.q2","answer":"2"}'
	setting mcp access full
	call answer '{"id":"1.q2","answer":"2"}'
	assert_success
	assert_line --partial '- job 1 completed'
	assert_line --partial blue
	assert [ -e file ]
	assert_equal "$(errand inbox --json)" ''
}

@test "the tools allow no more than they have, and a denial's reason reaches the agent" {
	prepare
	serve
	asker $'run touch a\nrun touch b'
	call_refused 'takes full access, and you have edit' answer '{"id":"1.q1","answer":"allow"}'
	call answer '{"id":"1.q1","answer":"deny use make","background":true}'
	assert_line -n 0 'Question 1.q1 is denied. Job 1 goes on.'
	call wait '{}'
	assert_line '### question 1.q2'

	setting mcp access full
	errand hook claude <<<'{"hook_event_name":"PreToolUse","permission_mode":"plan"}'
	call_refused 'read' answer '{"id":"1.q2","answer":"allow"}'
	errand hook claude <<<'{"hook_event_name":"PreToolUse"}'
	call answer '{"id":"1.q2","answer":"allow"}'
	call wait '{"ids":[1]}'
	call result '{"id":1}'
	assert_output --partial 'use make'
	assert_equal "$(ls)" b
}

@test "a job that the tools could not steer can only be denied, without a word" {
	prepare
	errand run -a acp --ask --access full 'question Which? red,blue'
	serve
	call wait '{}'
	call_refused 'only answer .* is deny' answer '{"id":"1.q1","answer":"blue"}'
	call answer '{"id":"1.q1","answer":"deny"}'
	assert_line --partial '- job 1 completed'
}

@test "a long question is cut, and result reads on until it is closed" {
	local offset=0
	prepare
	serve errand mcp --max-bytes 2K
	asker "run echo $(seq -s ' ' 1000) end"
	assert_line --partial 'before you answer, read the rest: `result` with id 1.q1 and offset'
	refute_output --partial '1000 end'
	while [[ $offset ]]; do
		call result "{\"id\":\"1.q1\",\"offset\":$offset}"
		assert_success
		offset=$(sed -n 's/^- cut at .* and offset //p' <<<"$output")
	done
	assert_output --partial '1000 end'
	call_refused 'not open' result '{"id":"1.q2"}'
	call answer '{"id":"1.q1","answer":"deny"}'
	call_refused 'not open' result '{"id":"1.q1"}'
}

@test "a wait that ends at a question brings the results that are ready too" {
	prepare
	errand run -- echo ready
	await_settled 1
	errand run -a acp --ask 'run true'
	serve
	call wait '{}'
	assert_line -n 0 --partial '- question 2.q1'
	assert_line ready
}

@test "a question wakes an idle parent once, and then the result does" {
	local stop='{"hook_event_name":"Stop"}'
	prepare
	errand run -a acp --ask $'gate go\nrun true'
	spawn sh -c 'echo "$0" | errand hook claude --wake 2>woken; echo $? >code' "$stop"
	open_gate go
	await test -s code
	assert_equal "$(<code)" 2
	assert_regex "$(<woken)" 'question 1.q1.*call `answer`'
	assert_equal "$(errand hook claude <<<"$stop")" ''

	errand answer 1.q1 deny
	run -2 errand hook claude --wake <<<"$stop"
	assert_line --partial '- job 1 completed'
	refute_output --partial 'question 1.q1'
}
