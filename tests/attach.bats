#!/usr/bin/env bats
# attach, with a stand-in for the agent's screen. agents/attach.bats has the real ones.
# shellcheck disable=SC2016 # quoted scripts
load stub
load screen

# The driver "visual" is the stub, whose program runs ~/screen when it is attached to.
offer_screen() {
	sed 's/^program: .*/program: visual/' "$DRIVERS/stub.yaml" >"$DRIVERS/visual.yaml"
	echo 'attach: [{args: [--screen, $session]}, {when: model, args: [$model]}]' >>"$DRIVERS/visual.yaml"
	printf '%s\n' '#!/bin/sh' '[ "$1" = --screen ] || exec stub "$@"' 'shift' "$1" >"$TEST_DIR/bin/visual"
	chmod +x "$TEST_DIR/bin/visual"
}

# attach_refused PATTERN COMMAND: on a terminal, the shell command exits 125 with that complaint.
attach_refused() {
	needs tmux
	local pane
	pane=$(term new-session -dP -F '#{pane_id}' -x 200 sh -c "$2; echo status \$?; exec cat")
	await_screen '^status 125' "$pane"
	shows "^errand: .*$1" "$pane" || fail "$(captured "$pane")"
}

make_repository() {
	git init -q
	git -c user.name=test -c user.email=test@example.invalid commit -q --allow-empty -m start
}

@test "the CLI gets the session, the job's directory and login, and this terminal" {
	offer_screen 'echo "$*|${PWD##*/}|$LOGIN|$TERM|${NO_COLOR-}|${ERRAND_JOB-}"; read -r code; exit $code'
	mkdir there
	LOGIN=saved TERM=dumb NO_COLOR=1 agent 'answer done' -w -a visual -m big -C there
	open_screen 'export LOGIN=mine TERM=vt100; errand attach 1; echo "left $?"; errand attach --env 1'
	await_screen '^s1 big\|there\|saved\|vt100\|\|$'
	press 3 Enter
	await_screen '^left 3'
	await_screen '^s1 big\|there\|mine\|vt100\|\|$'
}

@test "no turn starts while the session is open, and one can once the CLI has quit" {
	offer_screen 'trap "echo caught" INT; echo open; until read -r _; do :; done'
	agent 'answer done' -w -a visual
	open_screen 'trap : INT; errand attach 1'
	await_screen '^open'
	press C-c
	await_screen 'caught'
	refused 'open in errand attach' errand resume 1 again
	refused 'open in errand attach' errand steer 1 again
	attach_refused 'open in another errand attach' 'errand attach 1'
	run ! errand rm 1
	errand gc --older-than 0
	press Enter
	await_screen '^status 0'
	assert_equal "$(errand resume -w 1 again)" 'done'
	assert_job 1 '.turn == 2'
}

@test "closing the terminal ends the CLI and frees the session" {
	offer_screen 'echo $$ >pid; echo open; exec sleep 600'
	agent 'answer done' -w -a visual
	open_screen 'errand attach 1'
	await_screen '^open'
	term kill-server
	await dead "$(<pid)"
	await errand resume -w 1 again
}

@test "a removed worktree comes back, and what the person changes there can be applied" {
	offer_screen 'read -r name; [ -z "$name" ] || echo mine >"$name"'
	make_repository
	agent 'answer done' -w -a visual --worktree
	local path
	path=$(field 1 .directory)
	await test ! -e "$path"
	open_screen 'errand attach 1; echo "first $?"; read -r _; errand attach 1'
	press Enter
	await_screen '^first 0'
	[[ ! -e $path ]]
	press Enter added Enter
	await_screen '^status 0'
	errand apply 1
	assert_equal "$(<added)" mine
}

@test "what cannot be attached to is refused, with the remedy" {
	offer_screen 'touch ~/opened'
	errand run -w -- true
	agent 'gate never' -a visual
	agent 'answer done' -w
	DEAF=1.1 agent 'exit 1' -w -a visual --retries 0 || true
	mkdir gone
	agent 'answer done' -w -a visual -C gone
	rmdir gone
	refused 'needs a terminal' errand attach 5
	attach_refused 'is a command' 'errand attach 1'
	attach_refused 'has not settled' 'errand attach 2'
	attach_refused "stub has no 'attach' rules" 'errand attach 3'
	attach_refused 'before it had a session' 'errand attach 4'
	attach_refused 'its directory.*gone' 'errand attach 5'
	attach_refused 'not found' 'errand attach --owner other 5'

	export SCRIPT='answer done'
	run errand run -w -- sh -c 'script -qec "errand attach $(errand run -a visual child)" /dev/null'
	assert_output --partial 'inside a job'
	[[ ! -e ~/opened ]]
}
