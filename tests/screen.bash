# shellcheck shell=bash
# A terminal for a test: a tmux server of its own, with one window of 80 by SCREEN_ROWS (24).

teardown() {
	[[ ! -S $TEST_DIR/tmux ]] || term kill-server 2>/dev/null || true
	common_teardown
}

term() {
	tmux -u -S "$TEST_DIR/tmux" -f /dev/null "$@" 3>&-
}

# open_screen CMD: runs CMD with sh. The screen stays when CMD has ended, and then says "status N".
open_screen() {
	needs tmux
	term new-session -d -x 80 -y "${SCREEN_ROWS:-24}" sh -c "$1; echo status \$?; exec cat"
}

press() {
	term send-keys -t %0 "$@"
}

# captured [PANE]
captured() {
	term capture-pane -p -t "${1:-%0}"
}

shows() {
	captured "${2-}" | grep -Eq -e "$1"
}

# await_screen PATTERN [PANE]: waits until a line of the screen matches.
await_screen() {
	await shows "$@" || fail "$(captured "${2-}")"
}

# replays CLI RECORDING: installs a stand-in for that CLI, which plays the recording.
replays() {
	ln -sf "$TESTS_DIR/programs/replay" "$TEST_DIR/bin/$1"
	export RECORDING=$TESTS_DIR/agents/recordings/$1/$2
}

# codex_runs CODE: codex is a stand-in that answers with what this shell code makes of its prompt.
codex_runs() {
	cat >"$TEST_DIR/bin/codex" <<-EOF
		#!/bin/sh
		echo '{"type":"thread.started","thread_id":"t"}'
		{ $1; } | jq -Rsc '{type: "item.completed", item: {id: "i", type: "agent_message", text: .}}'
		echo '{"type":"turn.completed","usage":{"input_tokens":1,"output_tokens":1}}'
	EOF
	chmod +x "$TEST_DIR/bin/codex"
}
