# The real CLIs as parents on a terminal.
# shellcheck disable=SC2016 # quoted scripts

load parents

# end_job ID MARK: the job that waits at the gate of that name ends, and the idle model hears of it.
end_job() {
	open_gate "$2"
	await has_heard "$2" || fail "$(captured)"
	await_delivered "$1"
	assert_heard_once "$2"
}

# gemini drops an Enter that it reads soon after a paste, as it may on a busy machine.
has_entered_tool() {
	at_gate tool || { press Enter && false; }
}

# crash CLI: the parent is killed in a tool, with a result that it has not been given and a job that runs on.
crash() {
	write_script 'mkdir once || exit; errand run -- mark early; errand run -- gate late mark late; gate tool'
	type_in 'MOCK:sh <<sh script>>'
	await has_entered_tool
	await_settled 1

	# claude saves a conversation a moment after it begins. Until then there is none to continue.
	[[ $1 != claude ]] || await grep -rqs '"tool_use"' ~/.claude/projects
	kill_tree "$(cat pid)"
	open_gate tool
	assert_job 1 '.delivery.state == "pending"'
	refute has_heard early
}

# Only the CLI's own processes: a launcher and the program that it started.
kill_tree() {
	local pids
	mapfile -t pids < <(pgrep -P "$1" -f 'codex|gemini')
	kill -KILL "${pids[@]}" "$1"
	await dead "$1"
}

# check_wake CLI: a result wakes it, so does a question, and quitting cancels what still runs.
check_wake() {
	use "$1"
	mkdir -p ~/.config/errand/drivers
	cp "$TESTS_DIR/drivers/acp.yaml" ~/.config/errand/drivers
	printf '%s\n' 'gate ask' 'write MARK:asked' >prompt
	open_tui "$1"
	tui_runs 'errand run -- gate one mark one; errand run -- gate two mark two
		errand run -a acp --ask --access read --label asker - <prompt'
	end_job 1 one
	end_job 2 two
	assert_heard_once one
	open_gate ask
	await has_heard asked
	type_in /quit
	await_state 3 cancelled
}

@test "an idle claude is woken" { check_wake claude; }
@test "an idle codex is woken" { check_wake codex; }
@test "an idle opencode is woken" { check_wake opencode; }
@test "an idle pi is woken" { check_wake pi; }
@test "an idle omp is woken" { check_wake omp; }

check_escape() {
	use "$1"
	open_tui "$1"
	write_script 'errand run -- mark queued; errand run -- gate later mark later; gate tool'
	type_in 'MOCK:sh <<sh script>>'
	await at_gate tool
	await_settled 1
	assert_job 1 '.delivery.state == "pending"'
	press Escape
	await has_heard queued
	end_job 2 later
	assert_heard_once queued
	open_gate tool
}

@test "after Esc, claude gets the result that was waiting, and is woken for the next" { check_escape claude; }
@test "after Esc, pi gets the result that was waiting, and is woken for the next" { check_escape pi; }

check_crash_and_wake() {
	use "$1"
	open_tui "$1"
	crash "$1"
	open_tui "$1" --continue
	await has_heard early
	end_job 2 late
	assert_heard_once early
}

@test "claude, killed and continued, is woken with what it missed" { check_crash_and_wake claude; }
@test "pi, killed and continued, is woken with what it missed" { check_crash_and_wake pi; }
@test "omp, killed and continued, is woken with what it missed" { check_crash_and_wake omp; }

check_crash_and_prompt() {
	use "$1"
	open_tui "$1"
	crash "$1"
	open_gate late
	await_settled 2
	say_again "$1" MOCK:plain
	assert_heard_once early late
}

@test "codex, killed and continued, is told what it missed" { check_crash_and_prompt codex; }
@test "gemini, killed and continued, is told what it missed" { check_crash_and_prompt gemini; }
@test "opencode, killed and continued, is told what it missed" { check_crash_and_prompt opencode; }
