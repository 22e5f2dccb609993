#!/usr/bin/env bats
# The recipes of errand-editors(7), each typed into its real editor.
# shellcheck disable=SC2016 # text that looks like code is for a job, or must stay text
load helper
load screen

PROMPT="-shout \$(this) 'now' 100%"

# recipe SECTION: the literal block in that section of the page.
recipe() {
	awk -v section="$1" '/^\.Sh/ { within = $2 == section } /^\.Ed/ { literal = 0 }
		within && literal { gsub(/\\e/, "\\"); print }
		/^\.Bd -literal/ { literal = 1 }' "$TESTS_DIR/../man/errand-editors.7"
}

# The agent waits at a gate, adds a line to the file, and answers with its prompt in capitals.
prepare() {
	needs "$1"
	recipe "$2" >"$HOME/$3"
	[[ -s $HOME/$3 ]]
	codex_runs 'gate answer tr a-z A-Z; echo five >>text; [ ! -e "$GATES/fail" ] || kill $$'
	printf '%s\n' one two three four >text
	git init -q
	git add text
	git -c user.name=test -c user.email=test@example.invalid commit -qm start
}

# try_editor COMMAND: COMMAND starts the editor. The test defines the functions that type its keys:
# send_middle_lines, add_line TEXT, open_answer ID, open_diff ID and quit.
try_editor() {
	open_screen "$1; echo has quit; read -r _; $1"
	await_screen '^four'
	send_middle_lines
	await at_gate answer
	add_line 'still editing'
	await_screen '^still editing'
	open_gate answer
	await_screen '^THREE'
	assert_equal "$(captured | grep -Ex '[^a-z]*[A-Z]{2}[A-Z)]')" "${PROMPT^^} (IN TEXT)"$'\nTWO\nTHREE'
	assert_job 1 '.delivery.state == "delivered"'
	press -l ' here'
	await_screen '^still editing here'
	open_diff 1
	await_screen '^\+five'
	assert_equal "$(tail -n 1 text)" four

	# The second job outlives the editor, and its next session is told how it failed.
	rm "$GATES/answer.open"
	touch "$GATES/fail"
	send_middle_lines
	await at_gate answer 2
	quit
	await_screen '^has quit'
	assert_job 2 '.state == "running"'
	open_gate answer
	await_settled 2
	assert_job 2 '.reason == "signal" and .delivery.state == "pending"'
	press Enter
	await_screen '^four'
	open_answer 2
	await_screen 'job 2 failed'
}

use_vim_keys() {
	send_middle_lines() { press 2GVj && press -l ":Errand $PROMPT" && press Enter; }
	add_line() { press Go "$1"; }
	open_answer() { press ":ErrandAnswer $1" Enter; }
	open_diff() { press C-\\ C-n :only Enter ":ErrandDiff $1" Enter; }
	quit() { press ':qa!' Enter; }
}

@test "Vim" {
	prepare vim VIM recipe.vim
	use_vim_keys
	try_editor 'vim -N -n -u ~/recipe.vim -i NONE text'
}

@test "Neovim" {
	prepare nvim NEOVIM recipe.lua
	use_vim_keys
	try_editor 'nvim -n -u ~/recipe.lua -i NONE text'
}

@test "Emacs" {
	prepare emacs EMACS recipe.el
	send_middle_lines() {
		press 'M-<' C-n C-Space C-n C-n M-x errand Enter && press -l -- "$PROMPT" && press Enter
	}
	add_line() { press 'M->' "$1"; }
	open_answer() { press M-x errand-answer Enter "$1" Enter; }
	open_diff() { press M-x errand-diff Enter "$1" Enter; }
	quit() { press M-x kill-emacs Enter; }
	try_editor 'emacs -nw -Q -l ~/recipe.el --eval "(setq create-lockfiles nil auto-save-default nil)" text'
}

@test "a desktop notification says how a job ended, and leaves its result pending" {
	printf '#!/bin/sh\necho "$#:$1" >>shown\n' >"$TEST_DIR/bin/notify-send"
	chmod +x "$TEST_DIR/bin/notify-send"
	errand run --owner someone --label '$(touch ran) *' -- gate end false
	await at_gate end
	recipe DESKTOP >line
	assert_equal "$(wc -l <line)" 1
	open_screen '. ./line'
	await test -p "$ERRAND_SPOOL/bells/1"
	open_gate end
	await test -s shown
	assert_equal "$(<shown)" '1:Job 1 failed (exit 1), for someone: $(touch ran) *'
	assert_job 1 '.delivery.state == "pending"'
}
