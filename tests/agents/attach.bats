#!/usr/bin/env bats
# attach, with each CLI's real screen. The mock answers "pong N" to the Nth prompt of a session, so
# the count shows that the job, the person and the next turn all had one conversation.

: "${BATS_TEST_TIMEOUT:=240}" "${AWAIT_SECONDS:=90}"
# shellcheck disable=SC2016 # quoted scripts
load ../helper
load ../screen

setup() {
	common_setup
	cp -a "$HOME" "$TEST_DIR/user"
	export HOME=$TEST_DIR/user OMP_SKIP_SETUP=1
	git init -q
	mkdir -p .errand/agents elsewhere
	echo 'You are MARK:careful.' >.errand/agents/helper.md
	: >"$MOCK_LOG"
}

# Each CLI asks these questions once, the first time that a person opens it in a directory.
answer_first_questions() {
	case $1 in
	claude)
		jq --arg here "$PWD" '.hasCompletedOnboarding = true |
			.customApiKeyResponses.approved = ["dummy"] |
			.projects[$here].hasTrustDialogAccepted = true' ~/.claude.json >answered
		mv answered ~/.claude.json
		;;
	codex) printf '[projects."%s"]\ntrust_level = "trusted"\n' "$PWD" >>~/.codex/config.toml ;;
	esac
}

shows_or_enter() {
	shows "$1" || { press Enter && false; }
}

# enter TEXT RESULT: Enter is pressed until the screen matches RESULT, because gemini takes an Enter
# that comes soon after a paste as part of the paste.
enter() {
	term set-buffer -- "$1"
	term paste-buffer -p -t %0
	await_screen "$1"
	await shows_or_enter "$2" || fail "$(captured)"
}

# Some CLIs want Ctrl-D twice.
has_quit() {
	[[ -s status ]] || { press C-d && false; }
}

# converses CLI READY: its screen matches READY once it takes input.
converses() {
	needs "$1"
	assert_equal "$(errand run -w -a helper --driver "$1" 'MOCK:plain first')" 'pong 1'
	answer_first_questions "$1"

	open_screen 'cd elsewhere && errand attach 1; echo $? >../status'
	await_screen 'pong 1'
	await_screen "$2"
	enter 'MOCK:plain second' 'pong 2'
	instructed=$(jq -s 'map(select(.tools != []))[-1].marks | any(. == "careful")' "$MOCK_LOG")
	refused 'open in errand attach' errand resume 1 'MOCK:plain too early'

	await has_quit || fail "$(captured)"
	assert_equal "$(<status)" 0
	assert_equal "$(errand resume -w 1 'MOCK:plain third')" 'pong 3'
}

@test "claude" {
	converses claude 'shift\+tab|for shortcuts'
	assert_equal "$instructed" true
}

@test "codex" {
	converses codex 'mock-model'
	assert_equal "$instructed" true
}

@test "gemini" {
	converses gemini 'Type your message'
	assert_equal "$instructed" true
}

@test "opencode, which goes on as its own default agent" {
	converses opencode 'ctrl\+p'
}

@test "pi" {
	converses pi 'mock-model'
	assert_equal "$instructed" true
}

@test "omp" {
	converses omp 'mock-model'
	assert_equal "$instructed" true
}
