#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154 # jobs expand their own variables; run sets $stderr
# --check and --rounds.

load stub

repository() {
	git init -q .
	git -c user.name=t -c user.email=t@example.invalid commit -q --allow-empty -m first
}

@test "an agent is told why its check failed, in the same session and turn, until it passes" {
	agent '[[ $run == 1.1 ]] || touch mended; answer "run $run"' \
		--check 'echo out; echo why >&2; test -e mended'
	notice '.state == "completed" and .turn == 1 and .result == "run 1.3" and
		.check == {command: "echo out; echo why >&2; test -e mended", status: "passed",
			rounds: 2, output: "out\nwhy\n"} and
		[.attempts[] | "\(.kind) \(.cause) \(.state)"] == ["work first completed",
			"check first failed", "work check completed", "check first completed"] and
		.attempts[2].session_id == "s1" and .session_id == "s1"'
	run -0 heard 1.1.3
	assert_output --partial $'It exited with 1. The end of its output:\n\n```\nout\nwhy\n```'
	refute_output --partial first
}

@test "after --rounds failed checks the turn fails as check, and keeps the answer" {
	agent 'echo "$run" >>log; answer tried' --rounds 2 --check 'echo no; exit 4'
	run -1 --separate-stderr errand wait 1
	assert_output tried
	assert_regex "$stderr" 'failed \(check\).*2 rounds'
	assert_job 1 '.reason == "check" and .error == "its check exited with 4" and
		.check.status == "failed" and .check.rounds == 2 and .check.output == "no\n"'
	assert_equal "$(paste -sd ' ' log)" '1.1 1.3'
}

@test "the default is five rounds" {
	agent 'echo "$run" >>log; answer tried' --check false
	notice '.reason == "check" and .check.rounds == 5 and (.attempts | length) == 10'
}

@test "a round that changed no file ends the turn" {
	repository
	agent '[[ $run == 1.5 ]] || echo "$run" >>log; answer done' --check 'echo x >>made; false'
	notice '.reason == "check" and (.error | test("changed no file")) and .check.rounds == 2 and
		.result == "done"'
}

@test "a command is checked once, and its result is its own output alone" {
	run -1 --separate-stderr errand run -w --check 'echo checked; false' -- echo result
	assert_output result
	assert_regex "$stderr" checked
	assert_job 1 '.reason == "check" and .check.rounds == 1'
	run -0 --separate-stderr errand run -w --check 'test -s made' -- sh -c 'echo a | tee made'
	assert_output a
	run -3 errand run -w --check 'touch never' -- sh -c 'exit 3'
	assert_job 3 '.reason == "exit" and .check.status == null and .check.rounds == 0'
	assert [ ! -e never ]
}

@test "a check can be cancelled, and leaves nothing" {
	agent 'answer a' --access full --check 'gate held'
	await at_gate held
	run -0 errand jobs
	assert_output --partial 'running (check)'
	errand cancel 1
	assert dead "$(<"$GATES/held.reached")"
	assert_job 1 '.reason == "cancel" and .check.status == null'
}

@test "a check counts towards --timeout, and is not retried" {
	agent 'answer a' --timeout 2s --check 'sleep 600'
	notice '.reason == "timeout" and [.attempts[].kind] == ["work", "check"] and .result == "a"'
}

@test "a check survives a killed runner, and the owner hears once" {
	agent 'answer a' --access full --check 'gate held true' --notify 'cat >>told'
	await at_gate held
	await kill_runner
	open_gate held
	await job_is 1 '.delivery.state == "delivered"'
	assert_json_lines "$(<told)" 'length == 1 and .[0].check.status == "passed"'
	assert_equal "$(wc -l <"$GATES/held.reached")" 1
}

@test "a check whose keeper is killed is lost, and never passes" {
	agent 'answer a' --access full --check 'gate held true'
	await at_gate held
	kill -KILL "$(field 1 .keeper_pid)"
	notice '.reason == "lost" and .check.status == null and .result == "a"'
	assert dead "$(<"$GATES/held.reached")"
}

@test "a message that comes during a check is taken, and checked again" {
	agent 'answer "$message"' --access full --check 'gate held true'
	await at_gate held
	errand steer 1 more
	open_gate held
	notice '.result == "more" and .check.rounds == 2 and .state == "completed"'
}

@test "each turn has its own rounds" {
	agent 'answer a' --rounds 1 --check 'test -e mended'
	notice '.reason == "check"'
	touch mended
	errand resume -w 1 again
	assert_job 1 '.check.status == "passed" and .check.rounds == 1'
	assert_job 1.1 '.check.status == "failed"'
}

@test "below full, a check is confined" {
	echo secret >"$HOME/outside"
	agent 'answer a' --rounds 1 --check 'touch inside; echo changed >"$HOME/outside"; true'
	notice '.check.status == "passed"'
	assert [ -e inside ]
	assert_equal "$(<"$HOME/outside")" secret
}

@test "a check that cannot be confined is refused at submit" {
	printf '#!/bin/sh\necho "bwrap: No permissions to create new namespace" >&2; exit 1\n' \
		>"$TEST_DIR/bin/bwrap"
	chmod +x "$TEST_DIR/bin/bwrap"
	refused 'check runs confined' agent 'answer a' --check true
	agent 'answer a' --access full --check true
	notice '.check.status == "passed"'
}

@test "logs and show have the check" {
	agent 'answer said' --rounds 1 --check 'echo from the check; false'
	await_settled 1
	run -0 errand logs 1
	assert_line said
	assert_line 'from the check'
	run -0 errand show 1
	assert_line --regexp 'attempt 2 +check: failed'
}

@test "only the end of a long output is kept, from the start of a line" {
	run -1 errand run -w --check 'seq 100000; printf "\033[31mred\033[0m\n"; false' -- true
	assert_job 1 '.check.output | length < 9000 and test("^9[0-9]{4}\n") and
		endswith("100000\nred\n")'
}

@test "options that could have no effect are refused" {
	refused 'check is empty' errand run --check ' ' -- true
	refused 'give --check' agent 'answer a' --rounds 3
	refused 'from 1 up' agent 'answer a' --rounds 0 --check true
	refused 'rounds is for agents' errand run --rounds 3 --check true -- true
}

@test "a retry tells the agent of the check that failed its turn" {
	agent '[[ $message == *"no such widget"* ]] && touch mended; answer a' --access full --rounds 1 \
		--check 'test -e mended || { echo "no such widget"; exit 3; }'
	notice '.reason == "check"'
	errand retry -w 1
	run -0 heard 1.2.1
	assert_line --partial 'It exited with 3.'
	errand resume -w 1
	assert_equal "$(heard 1.3.1)" 'Go on from where you were.'
}

@test "a wrong check can be replaced, and the steps after it keep their own" {
	agent 'answer a' --access full --rounds 1 --check 'mkae test'
	errand run --after 1 --check 'touch second' -- true
	errand run -- true
	run -1 errand wait
	refused 'is empty' errand resume --check ' ' 1
	refused 'no check to replace' errand resume --check true 3
	errand retry -w --check 'touch first' 1
	assert_job 1 '.check.command == "touch first" and .check.status == "passed"'
	assert_equal "$(heard 1.2.1)" 'Go on from where you were.'
	assert [ -e first ]
	assert [ -e second ]
}

@test "logs names the signal that killed a check" {
	run -1 errand run -w --check 'kill -9 $$' -- true
	assert_line -- '--- check failed (signal 9)'
}
