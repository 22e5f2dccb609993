#!/usr/bin/env bats
# errand mcp, spoken to line by line. The agent is a stand-in that runs its prompt.
# shellcheck disable=SC2016,SC2030,SC2031,SC2154 # prompts are expanded by the agent; see mcp.bash
# bats file_tags=slow

load helper
load mcp

## The protocol

@test "a version that is known is agreed to, and any other gets the newest" {
	local asked
	for asked in 2024-11-05 2025-03-26 2025-06-18 2025-11-25 1999-01-01; do
		run -0 converse '{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"'$asked'"}}'
		assert_json "$output" '.id == 0 and (.result |
			.protocolVersion == "'${asked/1999-01-01/2025-11-25}'" and .capabilities == {tools: {}}
			and .serverInfo.name == "errand" and (.instructions | length) > 0)'
	done
	assert [ ! -e "$ERRAND_SPOOL" ]
}

@test "each request gets its answer or its error, and nothing else gets any" {
	run -0 converse '{"jsonrpc":"2.0","id":1,"method":"server/discover"}' \
		'{"jsonrpc":"2.0","method":"notifications/initialized"}' \
		'{"jsonrpc":"2.0","id":7,"result":{}}' '' "$(cancellation 99)" \
		'{"jsonrpc":"2.0","id":2' '42' '{"id":3,"method":"ping"}' \
		"$(request 4 shell '{}')" "$(request 5 run '[]')" \
		$'{"jsonrpc":"2.0","id":"1","method":"ping"}\r'
	assert_json_lines "$output" 'map([.id, .error.code // .result]) == [[1, -32601],
		[null, -32700], [null, -32600], [3, -32600], [4, -32602], [5, -32602], ["1", {}]]'
}

@test "a batch is answered as one, once all its calls are done" {
	serve
	send "[$(request 1 run '{"agent":"codex","prompt":"echo hi"}'),1,$(cancellation 9),"'{"jsonrpc":"2.0","id":2,"method":"ping"}]'
	await seen 'length == 3'
	assert_json "$(<"$replies")" 'map(.id) == [1, null, 2] and (.[0].result.content[0].text | test("\nhi\n"))'
	await job_is 1 '.delivery.state == "delivered"'
}

@test "a line past the limit is refused, and the next is read" {
	long_line() {
		{
			head -c 40M /dev/zero | tr '\0' x
			printf '\n{"jsonrpc":"2.0","id":1,"method":"ping"}'
		} | errand mcp
	}
	run -0 long_line
	assert_json_lines "$output" 'length == 2 and (.[0].error.message | test("32M")) and .[1].result == {}'
}

@test "thousands of requests in a row are all answered in order" {
	flood() {
		seq 3000 | sed 's/.*/{"jsonrpc":"2.0","id":&,"method":"ping"}/' | errand mcp
	}
	run -0 flood
	assert_json_lines "$output" 'map(.id) == [range(1; 3001)]'
}

@test "the tools are listed with their schemas" {
	run -0 converse '{"jsonrpc":"2.0","id":1,"method":"tools/list"}'
	assert_json "$output" '.result.tools | map(.name) == ["run", "wait", "jobs", "result", "steer",
		"interrupt", "cancel", "agents", "logs", "diff", "apply", "retry", "answer"] and .[0].inputSchema.required == ["agent", "prompt"]'
}

@test "bad arguments are errors that a model can read, and start nothing" {
	serve
	call_refused "'prompt' is missing" run '{"agent":"codex"}'
	call_refused "'prompt' .* no NUL" run '{"agent":"codex","prompt":"a\u0000b"}'
	call_refused 'true or false' run '{"agent":"codex","prompt":"true","background":"no"}'
	call_refused "did you mean 'codex'" run '{"agent":"codx","prompt":"true"}'
	call_refused '^timeout: ' wait '{"timeout":-1}'
	call_refused 'not found' wait '{"ids":["9"]}'
	call_refused 'either ids or all' cancel '{}'
	run -0 errand jobs --all --json
	assert_output ''
}

## The tools

@test "run returns the answer and delivers it, once" {
	serve
	call run '{"agent":"codex","prompt":"echo '\''é $(x)'\''","label":"greet","name":"","model":null}'
	assert_success
	assert_output --regexp $'job 1 completed.*greet.*\né \\$\\(x\\)\n'
	await no_calls
	assert_job 1 '.delivery.state == "delivered"'
	call wait '{}'
	assert_output 'Nothing to report.'
}

@test "a run whose job fails is an error, with the report" {
	serve
	call_refused 'job 1 failed.*the task failed' run '{"agent":"codex","prompt":"false"}'
}

@test "run hands on its options" {
	serve
	call run '{"agent":"codex","prompt":"gate g","name":"first","key":"k","background":true}'
	call run '{"agent":"codex","prompt":"true","key":"k","background":true}'
	assert_output --partial 'already belongs to job 1'
	call run '{"agent":"codex","prompt":"echo [1]","after":["first"],"model":"m,n","timeout":500,
		"intent":"why","schema":{"type":"array"},"background":true}'
	assert_job 2 '.state == "queued" and .model == "m" and .intent == "why"'
	open_gate g
	run -0 errand wait --json 2
	assert_json "$output" '.structured.data == [1]'
}

@test "jobs and result consume nothing, and wait does" {
	serve
	call run '{"agent":"codex","prompt":"gate g echo late","background":true}'
	assert_output --partial 'Started job 1.'
	call_refused 'still (queued|running); call wait' result '{"id":"1"}'
	call wait '{"timeout":0}'
	assert_output --partial 'timed out'
	open_gate g
	await_settled 1
	call jobs '{}'
	assert_output --partial 'undelivered, `wait` collects it'
	call result '{"id":1}'
	assert_output --partial $'\nlate\n'
	assert_job 1 '.delivery.state == "pending"'
	call wait '{"any":true}'
	assert_output --partial $'\nlate\n'
	await job_is 1 '.delivery.state == "delivered"'
}

@test "steer resumes a settled job, and result reads either turn" {
	serve
	call run '{"agent":"codex","prompt":"echo one"}'
	call steer '{"id":"1","message":"echo two \"$*\""}'
	assert_output --regexp 'turn 2 of job 1.*two .*resume -- thread-1'
	call result '{"id":"1.1"}'
	assert_output --partial $'\none\n'
	call result '{"id":1.2}'
	assert_output --partial $'\ntwo '
}

@test "steer and interrupt redirect a job, which is heard of once" {
	serve
	call run '{"agent":"codex","prompt":"gate g","background":true}'
	await at_gate g
	call steer '{"id":"1","message":"echo instead"}'
	call interrupt '{"id":"1","resume":true}'
	assert_output --partial 'goes on'
	call wait '{}'
	assert_output --regexp $'completed.*\ninstead\n'
	refute_output --partial '## Cancelled'
}

@test "an interrupted job can be steered again, and a cancelled one cannot" {
	serve
	call run '{"agent":"codex","prompt":"gate g","background":true}'
	await at_gate g
	call interrupt '{"id":"1"}'
	assert_output --partial 'job 1 cancelled'
	call steer '{"id":"1","message":"gate g","background":true}'
	await at_gate g 2
	call cancel '{"ids":["9","1","1"]}'
	assert_output --regexp "'9' not found.*Job 1: cancelled"
	assert_job 1 '.state == "cancelled" and .turn == 2 and .delivery.state == "suppressed"'
	call_refused 'was cancelled' steer '{"id":"1","message":"true"}'
}

@test "retry starts a group's failures and their dependants again, within the tools' bounds" {
	serve
	call run '{"agent":"codex","prompt":"false","group":"g","access":"read"}'
	call run '{"agent":"codex","prompt":"true","group":"g","after":[1]}'
	call run '{"agent":"codex","prompt":"true","group":"g"}'
	call_refused 'at most edit' retry '{"ids":["@g"],"access":"full"}'
	call_refused 'cannot be a model' retry '{"ids":["@g"],"model":"--yolo"}'
	call retry '{"ids":["@g"],"access":"edit"}'
	assert_success
	assert_line 'Started again: jobs 1, 2.'
	call wait '{"ids":["@g"]}'
	assert_output --regexp 'job 1.2 .*job 2.2 '
	assert_job 1 '.access == "edit"'
	assert_job 3 '.turn == 1'
	errand run -w -- false || true
	call_refused 'is a command' retry '{"ids":[4]}'
	call_refused 'nosuch' wait '{"ids":["@nosuch"]}'
}

@test "retry says so if a job's definition allows less access than was asked for" {
	mkdir -p .claude/agents
	printf '%s\n' --- 'name: reader' 'description: Reads.' 'access: read' --- Read. >.claude/agents/reader.md
	run -1 errand run -w -a reader --driver codex false
	serve
	call retry '{"ids":[1],"access":"edit"}'
	assert_line --partial 'Note: job 1 goes on with read access'
	assert_line 'Started again: job 1.'
}

@test "steer says what the runner cannot give a further turn" {
	errand run -w -a codex 'echo one'
	errand shutdown
	echo '[limits] global = 7' >other-settings
	ERRAND_CONFIG=$PWD/other-settings errand run -- gate stay
	serve
	call steer '{"id":1,"message":"echo two"}'
	assert_line --regexp '^Note: the runner takes its limits .*other-settings'
	assert_line 'Started turn 2 of job 1.'
}

@test "agents lists drivers and definitions" {
	mkdir -p .claude/agents
	printf -- '---\ndescription: Finds faults\n---\nReview.\n' >.claude/agents/critic.md
	serve
	call agents '{}'
	assert_output --partial '- `codex`: '
	assert_output --partial '- `critic`: Finds faults'
}

## Time, concurrency and delivery

@test "a call returns within 25 s with progress on the way, and a stuck one too" {
	serve
	errand run -- gate g
	await at_gate g
	begin_waiting 1 wait '{"ids":["1"]}'
	suspend_process "$(pgrep -P "$server")"
	send "$(request '"r"' run '{"agent":"codex","prompt":"gate g"}' '{"progressToken":"t"}')"
	AWAIT_SECONDS=30 response '"r"'
	assert_success
	assert_output --regexp 'Started job 2.*Still running'
	assert_json_lines "$(<"$replies")" 'map(.params | select(.progressToken == "t").progress) |
		length > 2 and . == unique'
	response 1
	assert_failure
	assert_output --partial 'cut short'
	await no_calls
}

@test "a wait does not block a cancel" {
	serve
	begin_waiting 1 run '{"agent":"codex","prompt":"gate g"}'
	call cancel '{"all":true}'
	assert_output --partial 'Job 1: cancelled'
	response 1
	assert_output --partial 'job 1 cancelled'
}

@test "long responses that are ready together do not interleave" {
	local id
	serve
	for id in {1..8}; do
		send "$(request "$id" run '{"agent":"codex","prompt":"gate g seq 10000"}')"
	done
	await at_gate g 5
	open_gate g
	response 8
	await no_calls
	assert_json_lines "$(<"$replies")" '(map(.id) | sort) == [range(1; 9)] and
		all(.result.content[0].text | test("\n1\n2\n[0-9\n]*\n10000\n"))'
}

@test "a cancelled call is not answered and consumes nothing; 1 is not \"1\"" {
	serve
	begin_waiting 1 run '{"agent":"codex","prompt":"gate g echo kept"}'
	begin_waiting '"1"' run '{"agent":"codex","prompt":"gate g"}'
	send "$(cancellation 1)"
	call jobs '{}'
	open_gate g
	response '"1"'
	await no_calls
	await_settled 1
	assert_job 1 '.state == "completed" and .delivery.state == "pending"'
	refute seen '.id == 1'
}

# Leaves the server in the midst of a response that is too long for its pipe, read at $reader.
block_on_response() {
	errand run -- seq 20000
	errand run -- seq 20000
	replies=$TEST_DIR/pipe
	mkfifo "$replies"
	serve
	exec {reader}<"$replies"
	send "$(request 1 wait '{}')"
	read -r -n 1 -u "$reader"
}

@test "a call that is cancelled while its response is being written consumes nothing" {
	block_on_response
	send "$(cancellation 1)"
	await no_calls
	head -n 1 <&"$reader" >rest
	assert_json "{$(<rest)" '.id == 1'
	assert_job 1 '.delivery.state == "pending"'
}

@test "a response that the client never takes delivers nothing" {
	block_on_response
	exec {reader}<&-
	reap "$server"
	assert_equal "$status" 0
	assert_job 1 '.delivery.state == "pending"'
}

@test "at the end of its input the server says how things stand, and its jobs go on" {
	serve
	begin_waiting 1 run '{"agent":"codex","prompt":"gate g echo on"}'
	exec {client}>&-
	reap "$server"
	assert_equal "$status" 0
	response 1
	assert_output --partial 'timed out'
	open_gate g
	run -0 --separate-stderr errand wait --json
	assert_json "$output" '.result == "on" and .handover != "already"'
}

@test "the server's processes end with it, whatever the signal, and its jobs do not" {
	local signal child
	for signal in TERM KILL; do
		rm -f "$TEST_DIR/requests" "$replies"
		serve
		begin_waiting 1 run '{"agent":"codex","prompt":"gate g echo on"}'
		child=$(pgrep -P "$server")
		kill -"$signal" "$server"
		reap "$server"
		assert_equal "$status" $((128 + $(kill -l "$signal")))
		AWAIT_SECONDS=10 await dead "$child"
	done
	open_gate g
	run -0 --separate-stderr errand wait
	assert_output $'on\non'
}

## Bounds

@test "no argument names a command" {
	local name
	serve
	for name in command argv notify via driver owner environment; do
		call_refused "no argument '$name'" run '{"agent":"codex","prompt":"true","'$name'":"sh"}'
	done
	call_refused 'no agent' run '{"agent":"/bin/sh","prompt":"true"}'
	call_refused 'cannot be a model' run '{"agent":"codex","prompt":"true","model":"a,--yolo"}'
}

@test "access is [mcp] access or less, by default too" {
	setting agent access full
	serve
	call_refused 'at most edit' run '{"agent":"codex","prompt":"true","access":"full"}'
	call run '{"agent":"codex","prompt":"echo \"$*\""}'
	assert_output --partial "\"$PWD\"=\"write\""
	assert_job 1 '.access == "edit"'
	setting mcp access read
	call run '{"agent":"codex","prompt":"echo \"$*\""}'
	assert_output --partial "\"$PWD\"=\"read\""
	assert_job 2 '.access == "read"'
	setting mcp access full
	call run '{"agent":"codex","prompt":"echo \"$*\"","access":"full","directory":".."}'
	assert_output --partial --sandbox=danger-full-access
}

@test "a job works in or below the server's directory, and in no hidden one" {
	local directory
	mkdir sub .git ../work2
	ln -s .. up
	serve
	for directory in .. ../work2 up sub/../.. .git "$HOME"; do
		call_refused 'hidden or outside' run '{"agent":"codex","prompt":"true","directory":"'"$directory"'"}'
	done
	call_refused 'cannot use the directory' run '{"agent":"codex","prompt":"true","directory":"none"}'
	call run '{"agent":"codex","prompt":"pwd -P","directory":"sub"}'
	assert_output --partial $'\n'"$PWD/sub"$'\n'
}

@test "a job cannot get out of the server's directory by running in another job's" {
	mkdir sub
	errand run -w -C "$HOME" -- true
	errand run -w -C sub -- true
	serve
	call_refused 'hidden or outside' run '{"agent":"codex","prompt":"pwd -P","in":"1"}'
	call run '{"agent":"codex","prompt":"pwd -P","in":"2"}'
	assert_line "$PWD/sub"
}

@test "a job that could not have been started here cannot be steered" {
	errand run -w -p true -- sh
	errand run -w -a codex --access full true
	errand run -w -a codex -C "$HOME" true
	errand run -p '' -- gate g sh
	errand run -w -a codex --network true
	serve
	call_refused 'was given --network' steer '{"id":"5","message":"touch ran"}'
	call_refused 'is a command' steer '{"id":"1","message":"touch ran"}'
	call_refused 'has full access' steer '{"id":"2","message":"touch ran"}'
	call_refused 'hidden or outside' steer '{"id":"3","message":"touch ran"}'
	call_refused 'is a command' steer '{"id":"4","message":"touch ran"}'
	call_refused 'is a command' interrupt '{"id":"4","resume":true}'
	run -0 errand jobs --json
	assert_json_lines "$output" 'all(.turn == 1)'
}

## Owners

@test "each codex thread is an owner, and sees no other's jobs" {
	serve env -u ERRAND_OWNER errand mcp
	call run '{"agent":"codex","prompt":"true"}' '{"threadId":"a"}'
	assert_job 1 '.owner == "codex:a"'
	call result '{"id":"1"}' '{"threadId":"b"}'
	assert_output --partial 'not found'
}

@test "a CLI's variables come back when it strips them, and its owner outranks the thread" {
	cp /bin/sh "$TEST_DIR/codex"
	serve env ERRAND_OWNER=me KEY=secret KEPT=theirs "$TEST_DIR/codex" -c \
		'env -i KEPT=own "$0" mcp; exit' "$BUILD_DIR/errand"
	call run '{"agent":"codex","prompt":"echo $KEY $KEPT"}' '{"threadId":"a"}'
	assert_output --partial $'\nsecret own\n'
	assert_job 1 '.owner == "me"'
	exec {client}>&-
}

@test "variables that anything else has stripped stay so" {
	serve env KEY=secret sh -c 'env -u KEY errand mcp; exit'
	call run '{"agent":"codex","prompt":"echo ${KEY-none}"}'
	assert_output --partial $'\nnone\n'
	exec {client}>&-
}

@test "inside a job the job is the owner, and its access the limit" {
	request 1 run '{"agent":"codex","prompt":"echo \"$*\""}' '{"threadId":"a"}' >call
	run -0 errand run -w -a codex --access read \
		'{ cat call; echo; until [ -s out ]; do sleep 0.05; done; } |
			env -u ERRAND_JOB -u ERRAND_OWNER errand mcp >out; cat out'
	assert_output --partial 'job 2 completed'
	assert_job 2 '.parent == "1" and .access == "read"'
}

@test "stopping a turn that is over leaves the next alone" {
	serve
	call run '{"agent":"codex","prompt":"true"}'
	call steer '{"id":"1","message":"gate g","background":true}'
	await at_gate g
	call_refused 'turn 1 of job 1 is over' interrupt '{"id":"1.1"}'
	call_refused 'turn 1 of job 1 is over' cancel '{"ids":["1.1"]}'
	assert_job 1 '.state == "running"'
}
