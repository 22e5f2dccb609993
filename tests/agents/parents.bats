# The real CLIs as parents, after errand setup.
# shellcheck disable=SC2016,SC2154 # quoted scripts; run sets stderr

: "${BATS_TEST_TIMEOUT:=240}" "${AWAIT_SECONDS:=120}"
load ../helper

setup() {
	common_setup
	cp -a "$HOME" "$TEST_DIR/user"
	export HOME=$TEST_DIR/user
	git init -q
	: >"$MOCK_LOG"
}

# say CLI PROMPT: one headless turn, with no more permission than the CLI has by default.
say() {
	case $1 in
	claude) claude -p "${@:3}" ;;
	codex) codex exec --dangerously-bypass-hook-trust "${@:3}" ;;
	opencode) opencode run "${@:3}" ;;
	pi | omp) "$1" -p "${@:3}" ;;
	gemini) gemini "${@:3}" ;;
	esac <<<"$2" 3>&-
}

call_run() {
	echo "MOCK:call=run <<{\"agent\":\"claude\",\"prompt\":\"hello\",\"background\":$1}>>"
}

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

# assert_one_owner CLI [OPTION...]: for those whose owner is NAME:PID-STAMP.
assert_one_owner() {
	needs "$1"
	echo 'pgrep -P "$(errand owner show | sed "s/.*://; s/-.*//")" -f "errand mcp" >server' >check
	errand setup "$1"
	say "$1" 'MOCK:sh <<sh check>>' "${@:2}"
	assert [ -s server ]
}

# Prints the Nth example of the manual.
recipe() {
	awk -v n="$1" '/^\.Ed/ { on = 0 } on; /^\.Bd -literal/ { on = ++seen == n }' \
		"$TESTS_DIR/../man/errand-parents.7" | sed 's/\\e/\\/g'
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
	say claude "$(call_run true)"
	assert_told_once claude
}

@test "an idle claude is woken with the answer" {
	errand setup claude
	errand pause
	converse
	send "$(call_run true)"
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
	send "$(call_run true)"
	send /clear
	await_state 1 cancelled
	send "$(call_run true)"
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
	say codex "$(call_run true)"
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
	say gemini "$(call_run true)"
	assert_told_once gemini
}

@test "opencode calls the tools, and the manual's recipe pushes to it" {
	errand setup opencode
	ln -s "$(command -pv jq)" "$TEST_DIR/bin/jq" # the recipe is for the real one
	recipe 1 >"$TEST_DIR/bin/tell-opencode"
	chmod +x "$TEST_DIR/bin/tell-opencode"
	errand pause
	spawn errand watch --notify tell-opencode -- opencode serve --port 4096 >served
	await grep -q listening served
	say opencode "$(call_run true)" --attach http://127.0.0.1:4096
	errand unpause
	await grep -q 'Results from errand\|remaining' "$MOCK_LOG"
	await job_is 1 '.delivery.state == "delivered"'
	kill $!
	reap $!
}

@test "pi calls the tools, and the manual's recipe pushes to it" {
	needs pi
	errand setup pi
	mkdir ~/.pi/agent/extensions
	recipe 2 >~/.pi/agent/extensions/errand.ts
	errand pause
	mkfifo input
	spawn sh -c 'exec pi --mode rpc <input >events'
	exec 7>input
	jq -nc --arg text "$(call_run true)" '{type: "prompt", message: $text}' >&7
	await grep -q agent_settled events
	errand unpause
	await grep -q remaining "$MOCK_LOG"
	grep -q 'Result from errand.*pong 0' events
	assert_job 1 '.delivery.state == "delivered" and (.owner | startswith("pi:"))'
	exec 7>&-
	reap $!
}

@test "gemini's shell commands belong to the process that has its server" {
	assert_one_owner gemini --approval-mode=yolo
}

@test "opencode's shell commands belong to the process that has its server" {
	assert_one_owner opencode
}

@test "pi's shell commands belong to the process that has its server" {
	assert_one_owner pi
}
