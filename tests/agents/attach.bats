#!/usr/bin/env bats
# attach, with each CLI's real screen. The marks in the model's last request show that the job, the
# person and the next turn all had one conversation.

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

# The requests that offer no tool only ask for a title or such.
last_marks() {
	jq -rs 'map(select(.tools != []))[-1].marks | unique[]' "$MOCK_LOG"
}

# Some CLIs want Ctrl-D twice.
has_quit() {
	[[ -s status ]] || { press C-d && false; }
}

# converses CLI READY: its screen matches READY once it takes input.
converses() {
	needs "$1"
	assert_equal "$(errand run -w -a helper --driver "$1" 'MOCK:plain MARK:first')" 'pong 1'
	answer_first_questions "$1"

	open_screen 'cd elsewhere && errand attach 1; echo $? >../status'
	await_screen 'pong 1'
	await_screen "$2"
	enter 'MOCK:plain MARK:typed' 'pong 2'
	instructed=$(last_marks | grep -c careful || true)
	refused 'open in errand attach' errand resume 1 'MOCK:plain too early'

	await has_quit || fail "$(captured)"
	assert_equal "$(<status)" 0
	errand resume -w 1 'MOCK:plain MARK:third'
	assert_equal "$(last_marks | grep -v careful | xargs)" 'first third typed'
}

@test "claude" {
	converses claude 'shift\+tab|for shortcuts'
	assert_equal "$instructed" 1
}

@test "codex" {
	converses codex 'mock-model'
	assert_equal "$instructed" 1
}

@test "codex keeps to a permission profile of the person's" {
	needs codex
	echo MARK:secret >secret
	echo MARK:public >public
	sed -i '1i default_permissions = "mine"' ~/.codex/config.toml
	printf '[permissions.mine]\nextends = ":workspace"\nfilesystem = { "%s" = "deny" }\n' "$PWD/secret" \
		>>~/.codex/config.toml
	errand run -w -a codex MOCK:plain
	answer_first_questions codex
	open_screen 'errand attach 1'
	await_screen 'pong 1'
	await_screen mock-model
	enter 'MOCK:sh <<cat secret public>>' 'tool finished'
	assert_equal "$(last_marks)" public
}

@test "gemini" {
	converses gemini 'Type your message'
	assert_equal "$instructed" 1
}

@test "opencode, which goes on as its own default agent" {
	converses opencode 'ctrl\+p'
}

@test "pi" {
	converses pi 'mock-model'
	assert_equal "$instructed" 1
}

@test "omp" {
	echo 'enabledModels: [mock-model]' >>~/.omp/agent/config.yml
	SCREEN_ROWS=50 converses omp 'Model scope'
	assert_equal "$instructed" 1
}
