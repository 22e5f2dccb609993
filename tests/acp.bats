#!/usr/bin/env bats
# Drivers that speak ACP, with programs/acp-agent for the agent, or a real agent's recording.
# shellcheck disable=SC2016 # jq's variables

load helper

setup() {
	common_setup
	DRIVERS=$HOME/.config/errand/drivers
	mkdir -p "$DRIVERS"
	cp "$TESTS_DIR/drivers/acp.yaml" "$DRIVERS"
	export ACP_LOG=$TEST_DIR/acp.log
}

# ends FILTER [OPTION...] PROMPT: runs the agent, and FILTER is true of its notice.
ends() {
	assert_json "$(errand run -w --json -a acp --retries 0 "${@:2}")" "$1"
}

# Prints the methods that the agent was sent, with the mode or model of those that set one.
methods() {
	jq -r 'select(.method) | [.method, .params.modeId, .params.modelId] | map(values) | join("=")' \
		"$ACP_LOG" | paste -sd ' '
	: >"$ACP_LOG"
}

lines() {
	printf '%s\n' "$@"
}

@test "an agent runs from three lines of YAML, and gets its mode again when it is resumed" {
	ends '.state == "completed" and .result == "hello" and .session_id == "stand-in-session" and
		.progress.tokens == 150' -m big 'say hello'
	assert_equal "$(methods)" \
		'initialize session/new session/set_mode=careful session/set_model=big session/prompt'

	errand resume 1 'say again'
	assert_json "$(errand wait --json)" '.result == "again" and .progress.tokens == 300'
	assert_equal "$(methods)" \
		'initialize session/load session/set_mode=careful session/set_model=big session/prompt'
	run -0 errand logs 1
	refute_output --partial 'an old answer'
}

@test "a driver that names no mode for a level is refused that level" {
	lines 'program: acp-agent' 'protocol: acp' >"$DRIVERS/acp.yaml"
	refused 'no mode that keeps to --access edit' errand run -a acp 'say hello'
	refused 'no mode that keeps to --access read' errand run -a acp --access read 'say hello'
	ends '.result == "allowed"' --access full 'run touch made'
	assert [ -e made ]
}

@test "without --ask, each permission is answered at once by the job's access" {
	mkdir -p .git ~/.ssh
	ln -s "$TEST_DIR/home" link
	ends '.result == "allowed" and .denied == []' 'write made'
	ends '.result == "allowed"' --access read 'read made'
	ends '.result == "allowed"' --add-dir "$TEST_DIR/bin" "write $TEST_DIR/bin/made"
	ends '.result == "refused" and .denied == ["edit"]' --access read 'write more'
	ends '.result == "refused" and (.withheld[0] | test("--add-dir"))' "write $HOME/more"
	for step in 'write link/more' 'write missing/../../more' 'write .git/more' 'run touch more' \
		'read /proc/self/cwd/../home/.ssh/key' "read $HOME/.ssh/key" "read $ERRAND_SPOOL/log"; do
		ends '.result == "refused"' "$step"
	done
	ends '.result == "no answer"' 'question Which? a,b'
	assert_equal "$(find "$TEST_DIR" -name more)" ''
	assert_json_lines "$(<"$ACP_LOG")" 'all(.result.outcome.optionId != "allow_always")'
}

@test "an agent in a worktree may write there, and not in the checkout" {
	git init -q
	git -c user.name=test -c user.email=test@localhost commit -q --allow-empty -m start
	ends '.denied == ["edit"]' --worktree "$(lines 'write made' "write $PWD/made")"
	assert [ -e "$(field 1 .worktree.path)/made" ]
	assert [ ! -e made ]
}

@test "an agent that leaves its mode is stopped" {
	ends '.state == "failed" and (.error | test("left the mode .careful. for .yolo."))' \
		"$(lines 'mode yolo' hang)"

	# An agent that has its mode among its configOptions announces a change there.
	local update='raw {"method": "session/update", "params": {"update": {
		"sessionUpdate": "config_option_update",
		"configOptions": [{"category": "model", "currentValue": "big"},
			{"category": "mode", "currentValue": "MODE"}]}}}'
	update=${update//$'\n'/}
	ends '.state == "completed"' "$(lines "${update/MODE/careful}" 'say hello')"
	ends '.state == "failed" and (.error | test("left the mode .careful. for .yolo."))' \
		"$(lines "${update/MODE/yolo}" 'say hello')"
}

@test "broken JSON, an endless line, a flood and an early exit each fail the job with the cause" {
	ends '.state == "failed" and .error == "acp sent broken JSON: {\"id\": 1,"' 'raw {"id": 1,'
	ends '.state == "failed" and (.error | test("not JSON-RPC"))' 'raw {"method": 7}'
	ends '.state == "failed" and (.error | test("exited with 0 before it finished"))' 'exit 0'
	ends '.state == "failed" and (.error | test("exited with 3"))' 'die {"id": 1,'
	errand run -a acp endless
	errand run -a acp flood
	assert_json_lines "$(errand wait --json 5 6)" 'all(.state == "failed") and (map(.error) | sort) ==
		["acp keeps asking, and does not read the answers", "acp sent a line of more than 32 MiB"]'
}

@test "only end_turn and max_tokens are a success, and in gemini the second is not" {
	ends '.state == "completed" and .cut' "$(lines 'say half' 'stop max_tokens')"
	ends '.fault == "refused"' 'stop refusal'
	ends '.state == "failed" and (.error | test("out_of_ink"))' 'stop out_of_ink'
	ln -s "$TESTS_DIR/programs/acp-agent" "$TEST_DIR/bin/gemini"
	assert_json "$(errand run -w --json -a gemini --ask --access full 'stop max_tokens')" '.fault == "too_long"'
}

@test "a banner, and a request that the agent can do without, do no harm" {
	ends '.state == "completed" and .result == "done"' \
		"$(lines 'raw Welcome!' 'raw {"level": 30}' 'request fs/read_text_file' 'say done')"
	assert_json_lines "$(<"$ACP_LOG")" 'any(.error.code == -32601)'
}

@test "silence fails the job, and says what the agent was waiting for" {
	lines 'program: sleep' 'protocol: acp' 'command: [{args: [600]}]' >"$DRIVERS/mute.yaml"
	errand run -a mute --access full --retries 0 --stall 300ms text
	errand run -a acp --retries 0 --stall 2s 'demand terminal/create'
	assert_json "$(errand wait --json 1)" '.reason == "stalled" and
		(.error | test("never answered .initialize."))'
	assert_json "$(errand wait --json 2)" '.reason == "stalled" and
		(.error | test("asked for terminal/create, which errand does not offer"))'
}

@test "cancel asks the agent to end its turn" {
	errand run -a acp "$(lines 'say waiting' hang)"
	await job_is 1 '.progress.last_at != null'
	errand cancel 1
	assert_ending 1 cancelled cancel
	assert_json_lines "$(<"$ACP_LOG")" 'last.method == "session/cancel"'
}

@test "a steer is answered in the same turn and session" {
	errand run -a acp 'gate first'
	await at_gate first
	errand steer 1 'say steered'
	open_gate first
	assert_json "$(errand wait --json)" '.notice == "1.1" and .result == "steered"'
}

@test "with --ask, only what the access leaves out is asked, and the model reads a refusal's reason" {
	errand run -a acp --ask "$(lines 'write made' "read $ERRAND_SPOOL/log" 'run touch one' 'run touch two')"
	run -123 errand wait --json
	assert_json "$output" '.question | .tool == "bash" and .input == {command: "touch one"}'
	errand answer "$(jq -r .notice <<<"$output")" allow
	run -123 errand wait --json
	errand answer "$(jq -r .notice <<<"$output")" 'two is too many'
	assert_json "$(errand wait --json)" '.state == "completed" and .denied == ["read", "bash"] and
		(.result | test("heard: Your call to bash was refused: two is too many"))'
	assert_equal "$(echo *)" 'made one'
}

@test "each field of a form is a question, and its answer has the field's type" {
	errand run -a acp --ask 'form {"size": {"type": "integer"}, "sure": {"type": "boolean"}, "name": {"enum": ["7", "8"]}}'
	for pair in '[] 3' '["true","false"] true' '["7","8"] 7'; do
		run -123 errand wait --json
		assert_json "$output" ".question.options == ${pair% *}"
		errand answer "$(jq -r .notice <<<"$output")" "${pair#* }"
	done
	assert_json "$(errand wait --json)" '.result | fromjson == {size: 3, sure: true, name: "7"}'
}

@test "--ask is refused for an agent that cannot ask, as a fallback too" {
	refused 'pi has no way to ask' errand run -a pi --ask text
	refused 'pi has no way to ask' errand run -a acp --fallback pi --ask text
}

# example NAME: installs the driver that errand-driver(5) shows for that program.
example() {
	sed -n "/^program: $1\$/,/^\\.Ed/p" "$TESTS_DIR/../man/errand-driver.5" | sed '$d' >"$DRIVERS/$2.yaml"
}

@test "the recordings of eight agents end as the real runs did, also where ACP calls them a success" {
	example codex-acp codex-acp
	example omp omp
	lines 'program: claude-agent-acp' 'protocol: acp' >"$DRIVERS/claude-acp.yaml"
	for program in gemini opencode kilo qwen copilot omp codex-acp claude-agent-acp; do
		ln -s "$TESTS_DIR/programs/acp-replay" "$TEST_DIR/bin/$program"
	done
	cd "$TESTS_DIR/agents/acp-recordings"
	for file in */*.jsonl; do
		RECORDING=$PWD/$file errand run -C "$TEST_DIR/work" -a "${file%/*}" --ask --access full \
			--retries 0 --label "${file%.jsonl}" text >/dev/null
	done
	assert_equal "$(errand wait --json | jq -r '[.label, .state, .fault // .result] | join(" ")' |
		LC_ALL=C sort)" "$(tr -s ' ' <<-END
			claude-acp/http-401 failed      key
			claude-acp/http-429 failed      rate_limit
			claude-acp/length   failed      other
			claude-acp/no-key   failed      key
			claude-acp/plain    completed   pong 1
			claude-acp/too-long interrupted too_long
			codex-acp/http-401  failed      key
			codex-acp/http-429  failed      rate_limit
			codex-acp/length    failed      other
			codex-acp/no-key    failed      key
			codex-acp/plain     completed   pong 1
			codex-acp/too-long  interrupted too_long
			copilot/http-401    failed      key
			copilot/http-429    failed      rate_limit
			copilot/plain       completed   pong 1
			copilot/too-long    interrupted too_long
			gemini/http-401     failed      key
			gemini/http-429     failed      rate_limit
			gemini/no-key       failed      key
			gemini/plain        completed   pong 1
			gemini/too-long     interrupted too_long
			kilo/http-401       failed      key
			kilo/http-429       failed      rate_limit
			kilo/plain          completed   pong 1
			kilo/too-long       interrupted too_long
			omp/http-401        failed      key
			omp/http-429        failed      other
			omp/plain           completed   pong 1
			omp/too-long        interrupted too_long
			opencode/http-401   failed      key
			opencode/http-429   failed      rate_limit
			opencode/plain      completed   pong 1
			opencode/too-long   interrupted too_long
			qwen/http-401       failed      key
			qwen/http-429       failed      other
			qwen/no-key         failed      key
			qwen/plain          completed   pong 1
			qwen/too-long       interrupted too_long
		END
	)"
}
