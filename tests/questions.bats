#!/usr/bin/env bats
# --ask: a question is a notice, and its answer reaches the agent. The agent is programs/acp-agent.
# shellcheck disable=SC2016,SC2154 # quoted scripts; run sets $stderr

load helper
load notices
load screen

setup() {
	common_setup
	mkdir -p "$HOME/.config/errand/drivers"
	cp "$TESTS_DIR/drivers/acp.yaml" "$HOME/.config/errand/drivers"
}

# asker [OPTION...] PROMPT
asker() {
	errand run -a acp --ask --retries 0 "$@"
}

await_question() {
	await job_is "${1%.*}" ".question.id == \"$1\""
}

@test "wait hands a question over and exits 123, until it is answered" {
	asker 'run touch made'
	run -123 --separate-stderr errand wait --json
	assert_json "$output" '.kind == "question" and .notice == "1.q1" and .state == "running" and
		.question.tool == "bash" and .question.input.command == "touch made" and
		.question.options == ["allow", "deny"] and .handover == "waited"'
	assert_prints '' errand inbox --json

	run -123 --separate-stderr errand wait 1
	assert_output ''
	assert_regex "$stderr" $'^question 1.q1: .* asks to use bash:\n.*touch made.*errand answer 1.q1 allow'
	assert_gives .handover already errand wait --any --json

	errand answer 1 allow
	assert_gives '"\(.kind) \(.result) \(.question)"' 'result allowed null' errand wait --json
	assert [ -e made ]
	assert_equal "$(errand events --json | jq -r .event | grep -e asked -e answered | paste -sd ' ')" \
		'asked answered'
}

@test "a denial's reason reaches the agent, and a yes with more words is refused" {
	asker $'run touch a\nrun touch b'
	await_question 1.q1
	refused 'allow alone' errand answer 1.q1 'yes, but only in /tmp'
	refused 'answer is empty' errand answer 1.q1 ' '
	errand answer 1.q1 No
	await_question 1.q2
	run -0 errand answer 1.q2 'use "make" $instead'
	assert_output --partial 'denied, with your text as the reason'
	run -0 errand wait
	assert_output --partial 'use "make" $instead'
	assert_equal "$(ls)" ''
}

@test "an answer to a question that is gone is refused, and not taken for the next" {
	asker $'run touch a\nrun touch b'
	await_question 1.q1
	errand answer 1.q1 allow
	await_question 1.q2
	refused '1.q1 has already been allowed; the job now asks 1.q2' errand answer 1.q1 allow
	refused 'name the open question, 1.q2' errand answer 1 allow
	refused 'no question 3' errand answer 1.q3 allow
	refused 'not the id of a question' errand answer 1.1 allow
	errand cancel 1
	refused 'withdrawn' errand answer 1.q2 allow
	assert_equal "$(ls)" a

	errand run -w -- true
	refused 'asked nothing; .*--ask' errand answer 2 allow
	refused 'is for agents' errand run --ask -- true
}

@test "a plain question takes text, or the number of an option" {
	asker $'question Which? red,blue'
	run -123 errand wait
	assert_line '    2. blue'
	errand answer 1 2
	assert_gives .result blue errand wait --json
}

@test "a question is pushed once, under its own id, and then the result" {
	asker --notify 'cat >>got' 'run true'
	await has_lines got 1
	round_trip
	errand answer 1.q1 allow
	await has_lines got 2
	assert_gives .notice '1.q1 1.1' cat got
}

@test "a question that was answered before it was delivered is not delivered" {
	asker 'run true'
	await_question 1.q1
	assert_gives .notice 1.q1 errand inbox --peek --json
	errand answer 1.q1 allow
	await_settled 1
	assert_gives .notice 1.1 errand inbox --json
}

@test "with --ack a question stays pending until its id comes back" {
	asker 'run true'
	await_question 1.q1
	assert_gives .notice 1.q1 errand inbox --ack --json </dev/null
	errand inbox --ack --json <<<1.q1
	assert_prints '' errand inbox --peek --json
}

@test "an open question pauses the watchdog, and ask_timeout denies it" {
	setting agent ask_timeout 1500ms
	asker --stall 1s 'run touch made'
	await_settled 1
	run -0 errand wait
	assert_output --partial '1 question got no answer within 1.5s'
	assert [ ! -e made ]
	refused 'no answer in time' errand answer 1.q1 allow
}

@test "a question survives a killed runner, and a killed keeper withdraws it" {
	asker $'run touch a\nrun touch b'
	await_question 1.q1
	await kill_runner
	errand answer 1.q1 allow
	await_question 1.q2
	kill -KILL "$(field 1 .keeper_pid)"
	await_settled 1
	assert_gives '"\(.notice) \(.reason)"' '1.1 lost' errand inbox --json
	refused withdrawn errand answer 1.q2 allow
	assert_equal "$(ls)" a
}

@test "nobody allows more than they have, or answers another owner's question" {
	errand run -w --access edit -- sh -c '
		errand run -a acp --ask --access read "write file
run touch made" >/dev/null
		errand wait; errand answer 2.q1 allow
		errand wait; errand answer 2.q2 allow 2>refusal; errand answer 2.q2 deny
		errand wait'
	assert_equal "$(ls)" $'file\nrefusal'
	assert_regex "$(<refusal)" 'takes full access, and you have edit'

	as one asker 'run true'
	await_question 3.q1
	refused 'not found' as other errand answer 3.q1 allow
	run -124 errand wait -A --timeout 0 3
}

@test "run -w leaves the job running at a question if there is no terminal" {
	run -123 asker -w 'run touch made' </dev/null
	assert_output --partial 'errand answer 1.q1'
	assert_job 1 '.state == "running"'
}

@test "run -w asks the person at a terminal, for one job or several" {
	open_screen "errand run -w -a acp --ask 'run touch a
question Which? red,blue'; printf 'b\nc\n' | errand run --each -w -a acp --ask 'run touch {}'"
	await_screen '^Allow it\?'
	press y Enter
	await_screen '^Your answer, or its number'
	errand answer 1.q2 red
	await_screen 'no longer waits for you'
	await_screen '^question [23].q1'
	press y Enter
	await shows_both
	press n Enter
	await_screen '^status 0'
	assert_regex "$(echo *)" '^a [bc]$'
}

shows_both() {
	shows '^question 2.q1' && shows '^question 3.q1' && captured | grep . | tail -n 1 | grep -q '^Allow it.*\]$'
}

@test "top shows a question in full, and answers it" {
	asker $'run touch a\nrun touch b\nrun touch c'
	open_screen 'errand top'
	await_screen '^y to answer: job 1 asks to use bash: .*touch a'
	press y
	await_screen '^question 1.q1'
	press y
	await_question 1.q2

	await_screen '^y to answer: .*touch b'
	press yy # one write, so the second key comes before the question is drawn
	await_screen '^Allow it'
	press w 'not b' Enter
	await_question 1.q3

	await_screen '^y to answer: .*touch c'
	press y
	await_screen '^question 1.q3'
	errand answer 1.q3 deny
	await_screen 'no longer waits for you'
	run -0 errand wait
	assert_output --partial 'not b'
	assert_equal "$(ls)" a
}

@test "top retries a failed job" {
	run -1 errand run -w -- sh -c '[ "$ERRAND_TURN" = 2 ]'
	open_screen 'errand top'
	await_screen 'r retry'
	press r y
	await job_is 1 '.turn == 2 and .state == "completed"'
}

@test "a plain question is declined by deny, with or without a reason, unless that is an option" {
	asker $'question Which? red,blue\nquestion Which? red,blue\nquestion Default? Deny,Allow'
	await_question 1.q1
	refused 'NUL bytes' errand answer 1.q1 - < <(printf 'red\0 not')
	errand answer 1.q1 deny pick for yourself
	await_question 1.q2
	errand answer 1.q2 Deny
	await_question 1.q3
	errand answer 1.q3 Deny
	errand wait
	run -0 errand show 1
	assert_line --regexp '^ +denied: pick for yourself$'
	assert_line --regexp '^ +denied$'
	assert_line --regexp '^ +answered: Deny$'
}

@test "status names a job whose question is open, even after it was delivered" {
	asker 'run true'
	run -123 errand wait
	assert_json "$(errand status --json)" '.attention | map(.question.id) == ["1.q1"]'
}

@test "a wait for a later step ends at the question of an earlier one, and at no other" {
	asker $'gate go\nrun touch made'
	errand run --after 1 -- true
	errand run --after 2 -- ls made
	asker 'run true'
	await_question 4.q1
	spawn errand wait --json 3 >got
	local waiter=$!
	await has_open "$waiter" "$ERRAND_SPOOL/locks"
	open_gate go
	reap "$waiter"
	assert_equal "$status $(jq -r .notice got)" '123 1.q1'

	run -123 errand run -w --after 3 -- true
	assert_output --partial 'errand answer 1.q1 allow'
	run -123 errand wait --json 1 3
	assert_json "$output" '.notice == "1.q1"'
	errand answer 1 allow
	run -0 --separate-stderr errand wait 3
	assert_output made
}

@test "a step that comes after a settled turn is not held up by a later turn's question" {
	asker -w 'say done'
	errand run -- gate go true
	errand run --after 1.1,2 -- true
	errand resume 1 'run true'
	await_question 1.q1
	run -124 errand wait --timeout 200ms 3
}

@test "run -w asks the person the question of a job that it comes after" {
	asker 'run touch made'
	open_screen 'errand run -w --after 1 -- ls'
	await_screen 'Allow it'
	press y Enter
	await_screen '^made$'
	await_screen 'status 0'
}

@test "a long title is cut, so that a question's heading is one line" {
	asker --label "$(printf 'word %.0s' {1..40})" 'run true'
	run -123 errand wait
	assert_line --index 0 --regexp '^question 1.q1: job 1, word .{1,30}, asks to use bash:$'
}
