# The real CLIs as parents that run headless.
# shellcheck disable=SC2016,SC2154 # quoted scripts; run sets stderr

load parents

# The requests in which the answer to that is news to the model.
times_told() {
	jq -s 'map(select(.tail[-1][1] | contains("pong 0"))) | length' "$MOCK_LOG"
}

# hold_turn FILE EVENT: the mock is too quick to stop, so a hook makes the parent wait for job 1.
hold_turn() {
	local hold='until errand show -A --json 1 | grep -q ended_at.:\"; do sleep 0.1; done'
	jq --arg hold "$hold" ".hooks.$2 += [{hooks: [{type: \"command\", command: \$hold}]}]" "$1" >held
	mv held "$1"
}

assert_told_once() {
	assert_job 1 ".state == \"completed\" and .delivery.state == \"delivered\" and
		(.owner | startswith(\"$1:\"))"
	[[ $(times_told) == 1 ]] || fail "$(jq -c .tail "$MOCK_LOG")"
}

# converse: starts a claude that takes a turn for each `send`.
converse() {
	mkfifo input
	spawn sh -c 'exec claude -p --verbose --input-format stream-json --output-format stream-json \
		--allowedTools=Bash <input >events'
	claude=$!
	exec 7>input
}

turns_are() {
	(($(grep -c '"type":"result"' events) >= $1))
}

send() {
	jq -nc --arg text "$1" '{type: "user", message: {role: "user", content: $text}}' >&7
	await turns_are $((++turns))
}

@test "claude -p stays for a background answer" {
	errand setup claude
	say claude "$(call_run)"
	assert_told_once claude
}

@test "an idle claude is woken with the answer" {
	errand setup claude
	errand pause
	converse
	send "$(call_run)"
	errand unpause
	await turns_are 2
	exec 7>&-
	reap "$claude"
	assert_told_once claude
}

@test "claude's shell, tools and hooks stay one owner after /clear; history follows /compact" {
	errand setup claude
	errand pause
	converse
	send "$(call_run)"
	send /clear
	await_state 1 cancelled
	send "$(call_run)"
	send 'MOCK:sh <<errand owner show | tee owner>>'
	assert_equal "$(field 2 .owner)" "$(cat owner)"
	refute [ "$(field 1 .owner)" = "$(cat owner)" ]
	send /compact
	grep '"hook_response"' events | grep -q 'additionalContext.*hello'
	kill "$claude"
	await_state 2 cancelled
}

@test "codex is told a background answer, and is the same owner in its sandbox after a resume" {
	run -0 errand setup codex
	assert_output --partial /hooks
	hold_turn ~/.codex/hooks.json PostToolUse
	say codex "$(call_run)"
	assert_told_once codex
	local owner
	owner=$(field 1 .owner)
	CLAUDE_CODE_SESSION_ID=outer say codex "MOCK:sh <<$BUILD_DIR/errand owner show | tee owner>>" \
		-s workspace-write resume "${owner#codex:}" -
	assert_equal "$(cat owner)" "$owner"
}

@test "gemini is told a background answer" {
	needs gemini
	errand setup gemini
	hold_turn ~/.gemini/settings.json AfterTool
	say gemini "$(call_run)"
	assert_told_once gemini
}

@test "a result that comes while claude writes its last reply reaches its model once" {
	use claude
	export ERRAND_OWNER=parent
	errand run -- sh -c 'until [ -s "$0" ]; do sleep 0.1; done; mark late' "$MOCK_LOG"
	say claude MOCK:drip=2
	assert_heard_once late
}

# A long answer is shortened, so only one of its ends has to arrive.
check_long_answers() {
	use "$1"
	cat >answer <<-'END'
		mark "first_$1"
		yes 'Twenty kilobytes of an answer, in lines of fifty.' | head -n 400
		mark "last_$1"
	END
	echo 'mark why >&2; exit 3' >failure
	shell_says "$1" 'for job in a b c; do errand run -- sh answer $job; done; errand run -- sh failure
		while errand jobs --json | grep -Eq "\"state\":\"(queued|running)"; do sleep 0.1; done'
	assert_heard_once why
	assert_json "$(requests)" '.[-1].marks | .[0] == "why" and length == (unique | length) and
		(map(sub("^(first|last)_"; "")) | unique) == ["a", "b", "c", "why"]'
	assert_json_lines "$(errand jobs -A --all --json)" \
		"length == 4 and all(.delivery.state == \"delivered\" and (.owner | startswith(\"$1:\")))"
}

@test "three answers of 20 KB and a failure reach claude, once" { check_long_answers claude; }
@test "three answers of 20 KB and a failure reach codex, once" { check_long_answers codex; }
@test "three answers of 20 KB and a failure reach gemini, once" { check_long_answers gemini; }
@test "three answers of 20 KB and a failure reach opencode, once" { check_long_answers opencode; }
@test "three answers of 20 KB and a failure reach pi, once" { check_long_answers pi; }
@test "three answers of 20 KB and a failure reach omp, once" { check_long_answers omp; }

# The shell starts the job, and a tool of the continued conversation has to find it.
check_ending() {
	use "$1"
	shell_says "$1" 'errand run -- gate never'
	assert_json "$(requests)" 'map(select(.tail[-1][1] | test("cancel"))) | length == 1'
	await_state 1 cancelled
	assert_job 1 '.reason == "owner" and .delivery.state == "pending"'

	errand --owner "$(field 1 .owner)" run -- mark missed
	await_settled 2
	say_again "$1" "$(call_from "$1" jobs '{}')"
	assert_heard_once missed
	assert_json "$(requests)" '.[-1].results | last | contains("gate never")'
	assert_job 1 '.delivery.state == "delivered"'
}

@test "headless codex is warned of its jobs, and told the rest when continued" { check_ending codex; }
@test "headless gemini is warned of its jobs, and told the rest when continued" { check_ending gemini; }
@test "headless opencode is warned of its jobs, and told the rest when continued" { check_ending opencode; }
@test "headless pi is warned of its jobs, and told the rest when continued" { check_ending pi; }
@test "headless omp is warned of its jobs, and told the rest when continued" { check_ending omp; }

@test "claude -p is told what it missed when continued" {
	use claude
	shell_says claude 'errand owner show >owner'
	errand --owner "$(cat owner)" run -- mark missed
	await_settled 1
	say_again claude MOCK:plain
	assert_heard_once missed
}

# check_subagent CLI TOOL ARGUMENTS OPTION: a result of the parent's comes while its subagent runs a
# command and then calls `wait`.
check_subagent() {
	use "$1"
	write_script 'errand run -- mark parents
		while errand jobs --json | grep -Eq "\"state\":\"(queued|running)"; do sleep 0.1; done'
	echo 'mark subagent' >>script
	say "$1" "$(call "$2" "{$3,\"prompt\":$(hidden 'MOCK:steps <<["sh script",["wait",{}]]>>')}")" "$4"
	assert_json "$(requests_of subagent)" 'any(.[].results[]; contains("has to name its jobs"))'
	assert_json "$(requests_of subagent)" 'length > 0 and all(.marks | index("parents") | not)'
	has_heard parents
}

@test "a gemini subagent is not given its parent's result" {
	check_subagent gemini invoke_agent '"agent_name":"generalist"' --approval-mode=yolo
}

@test "a claude subagent is not given its parent's result" {
	check_subagent claude Agent '"description":"d","subagent_type":"general-purpose"' --allowedTools=Bash
}

# check_read_only CLI OPTION...
check_read_only() {
	use "$1"
	say "$1" "$(call run '{"agent":"claude","prompt":"hello"}')" "${@:2}"
	assert_job 1 '.access == "read" and .state == "completed"'
}

@test "codex in a read-only sandbox starts children at read, and otherwise at edit" {
	check_read_only codex -s read-only
	say codex "$(call run '{"agent":"claude","prompt":"hello"}')" -s workspace-write
	assert_job 2 '.access == "edit"'
}

@test "pi with no tool that writes starts children at read" {
	check_read_only pi --tools 'read,mcp__errand__*'
}

# check_plan_refuses CLI OPTION
check_plan_refuses() {
	use "$1"
	say "$1" "$(call_run)" "$2"
	assert_json "$(requests)" '.[-1].results | length == 1'
	assert_equal "$(errand jobs -A --all --json)" ''
}

@test "claude in plan mode cannot call run" { check_plan_refuses claude --permission-mode=plan; }
@test "gemini in plan mode cannot call run" { check_plan_refuses gemini --approval-mode=plan; }
