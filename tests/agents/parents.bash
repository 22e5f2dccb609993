# shellcheck shell=bash
# The real CLIs as parents, after errand setup. What a model was told is read from the mock's log.
# shellcheck disable=SC2016 # quoted scripts

: "${BATS_TEST_TIMEOUT:=240}" "${AWAIT_SECONDS:=90}"
load ../helper
load ../screen

setup() {
	common_setup
	cp -a "$HOME" "$TEST_DIR/user"
	export HOME=$TEST_DIR/user
	git init -q
	: >"$MOCK_LOG"

	# The mark is put together when this runs, so that no command line holds it.
	printf '%s\n' '#!/bin/sh' 'echo "MARK:$1"' >"$TEST_DIR/bin/mark"
	chmod +x "$TEST_DIR/bin/mark"
}

use() {
	needs "$1"
	errand setup "$1"
}

# codex runs its commands in a login shell, which resets the PATH.
write_script() {
	printf '%s\n' "PATH='$PATH'" "{ $1; } >/dev/null" >script
}

## Headless

# say CLI PROMPT [OPTION...]: one turn, with no more permission than the CLI has by default.
say() {
	case $1 in
	claude) claude -p "${@:3}" ;;
	codex) codex exec --dangerously-bypass-hook-trust "${@:3}" ;;
	opencode) opencode run --title test "${@:3}" ;;
	pi | omp) "$1" -p "${@:3}" ;;
	gemini) gemini "${@:3}" ;;
	esac <<<"$2" 3>&-
}

# shell_says CLI SCRIPT: the model runs the script.
shell_says() {
	local options=()
	case $1 in
	claude) options=(--allowedTools=Bash) ;;
	codex) options=(-s danger-full-access) ;;
	gemini) options=(--approval-mode=yolo) ;;
	esac
	write_script "$2"
	say "$1" 'MOCK:sh <<sh script>>' "${options[@]}"
}

# say_again CLI PROMPT: continues the latest conversation.
say_again() {
	case $1 in
	codex) say codex "$2" resume --last - ;;
	gemini) say gemini "$2" --resume latest ;;
	*) say "$1" "$2" --continue ;;
	esac
}

# call TOOL JSON: a prompt that makes the model call one of errand's tools.
call() {
	echo "MOCK:call=$1 <<$2>>"
}

# hidden PROMPT: as a JSON string whose keyword is escaped, so that only a subagent acts on it.
hidden() {
	jq -n --arg prompt "$1" '$prompt' | sed 's/MOCK:/MOCK\\u003a/; s/>>/\\u003e\\u003e/'
}

# call_from CLI TOOL JSON: omp's model reaches an MCP tool by writing to an address.
call_from() {
	if [[ $1 == omp ]]; then
		call write "$(jq -nc --arg path "xd://mcp__errand_$2" --arg content "$3" '{$path, $content}')"
	else
		call "$2" "$3"
	fi
}

call_run() {
	call run "{\"agent\":\"${1:-claude}\",\"prompt\":\"hello\",\"background\":true}"
}

## On a terminal

# open_tui CLI [OPTION...]: returns once it takes a prompt. Its pid is in the file `pid`.
# shellcheck disable=SC2034 # screen.bash reads SCREEN_ROWS
open_tui() {
	local ready options=() SCREEN_ROWS=24
	case $1 in
	claude)
		ready='shift\+tab|for shortcuts' options=(--allowedTools=Bash --permission-mode=default)
		jq --arg here "$PWD" '.hasCompletedOnboarding = true | .customApiKeyResponses.approved = ["dummy"] |
			.projects[$here].hasTrustDialogAccepted = true' ~/.claude.json >onboarded
		mv onboarded ~/.claude.json
		;;
	codex)
		ready='mock-model' options=(--dangerously-bypass-hook-trust -s danger-full-access)
		printf '[projects."%s"]\ntrust_level = "trusted"\n' "$PWD" >>~/.codex/config.toml
		;;
	gemini) ready='Type your message' options=(--approval-mode=yolo) ;;
	opencode) ready='ctrl\+p' ;;
	pi) ready='mock-model' ;;
	omp)
		# It draws this last, below its welcome. It never shows a turn that begins earlier.
		ready='Model scope' options=(--models mock-model) SCREEN_ROWS=50
		;;
	esac
	[[ ! -S $TEST_DIR/tmux ]] || term kill-server
	rm -f "$TEST_DIR/tmux"
	open_screen "OMP_SKIP_SETUP=1 sh -c 'echo \$\$ >pid; exec $1 ${options[*]} ${*:2}'"
	await_screen "$ready"
}

# type_in TEXT: Enter is pressed apart from the text, or it would count as part of a paste.
type_in() {
	term set-buffer -- "$1"
	term paste-buffer -p -t %0
	await_screen "$(grep -Eo '^[A-Za-z/:]+' <<<"$1")"
	press Enter
}

# tui_runs SCRIPT: the model runs the script, and ends its turn.
tui_runs() {
	write_script "$1"
	type_in 'MOCK:sh <<sh script>>'
	await_screen 'tool finished'
}

## The mock's log

# The requests in which a model could call tools, as an array. The others ask for a title or such.
requests() {
	jq -s 'map(select(.tools != []))' "$MOCK_LOG"
}

# Those of one conversation, which has this mark.
requests_of() {
	requests | jq --arg mark "$1" 'map(select(.marks | index($mark)))'
}

has_heard() {
	[[ $(requests | jq --arg mark "$1" 'any(.marks | index($mark))') == true ]]
}

# assert_heard_once MARK...: the model's latest request, which has all its history, holds each once.
assert_heard_once() {
	local mark
	for mark; do
		[[ $(requests | jq --arg mark "$mark" '.[-1].marks | map(select(. == $mark)) | length') == 1 ]] ||
			fail "not once: $mark"$'\n'"$(requests | jq -c '.[] | [.marks, .tail]')"
	done
}

await_delivered() {
	await job_is "$1" '.delivery.state == "delivered"'
}
