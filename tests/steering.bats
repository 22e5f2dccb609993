#!/usr/bin/env bats
# steer, interrupt and resume, on commands with a prompt and on agents, live or not.
# shellcheck disable=SC2016 # scripts are expanded by the job

load stub

# Answers with its input; the first attempt is held at the gate "first" before it does.
echoer() {
	errand run -p first "$@" -- sh -c \
		'[ "$ERRAND_TURN.$ERRAND_ATTEMPT" != 1.1 ] || gate first; cat'
}

ECHO='[[ $run != 1.1 ]] || gate first; answer "re: ${message//$'\''\n'\''/ }"'

@test "a second turn has its own notice" {
	errand run -p a -- cat
	notice '.notice == "1.1" and .result == "a"'
	errand resume 1 b
	notice '.notice == "1.2" and .result == "b" and .turn == 2'
	errand steer 1 c
	notice '.notice == "1.3" and .result == "c"'
	assert_equal "$(errand result 1.2)" b
}

@test "a steered command runs again with the message, and is heard once" {
	echoer
	await at_gate first
	errand steer 1 second
	echo third | errand steer 1 -
	assert_job 1 '.waiting_messages >= 2'
	open_gate first
	notice '.notice == "1.1" and .result == "second\nthird\n" and .waiting_messages == 0 and
		(.attempts | map(.cause)) == ["first", "steer"]'
}

@test "an agent that is not live gets a steer in a new attempt of the same session" {
	agent "$ECHO"' ; echo "$session" >"resumed.$run"'
	await at_gate first
	errand steer 1 second
	open_gate first
	notice '.notice == "1.1" and .result == "re: second" and
		(.attempts | map(.cause)) == ["first", "steer"]'
	assert_equal "$(cat resumed.1.1),$(cat resumed.1.2)" ,s1
}

@test "a live agent takes steers in the attempt that is running" {
	agent 'call sh; gate first true; receive; take; receive; take; answer "re: $message"; cat' \
		-a stub-live
	await at_gate first
	errand steer 1 second
	errand steer 1 third
	open_gate first
	notice '.result == "re: third" and (.attempts | length) == 1 and .waiting_messages == 0'
	assert_equal "$(heard 1.1.1)" $'first\nsecond\nthird'
}

@test "a live agent that answers before it takes a steer is kept for that too" {
	agent 'gate first true; receive; answer early; take; answer "re: $message"; cat' -a stub-live
	await at_gate first
	errand steer 1 second
	open_gate first
	notice '.result == "re: second" and (.attempts | length) == 1'
}

@test "a message that was written but never confirmed is replayed" {
	agent '[[ $run != 1.1 ]] || { gate first true; receive; answer early; exit; }
		answer "re: $message"' -a stub-live
	await at_gate first
	errand steer 1 second
	open_gate first
	notice '.result == "re: second" and (.attempts | map(.cause)) == ["first", "steer"]'
	assert_equal "$(heard 1.1.1),$(heard 1.1.2)" $'first\nsecond,second'
}

@test "a prompt that was not confirmed before an interrupt is given again" {
	DEAF=1.1 agent "$ECHO"
	await at_gate first
	errand steer 1 second
	errand interrupt --resume 1
	notice '.state == "completed" and .result == "re: first  second"'
}

@test "a message to a queued job waits for it" {
	errand pause
	agent 'answer done'
	errand run -p first -- cat
	errand steer 1 second
	errand steer 2 second
	errand unpause
	notices 'map([.notice, .state, .result]) ==
		[["1.1", "completed", "done"], ["2.1", "completed", "second"]]'
	assert_equal "$(heard 1.1.1)" $'first\n\nsecond'
}

@test "a turn that fails lists the messages that were waiting" {
	agent 'gate first true; fail 400 broken'
	await at_gate first
	errand steer 1 second
	open_gate first
	notice '.state == "failed" and .unread_messages == ["second"]'
}

@test "steer and interrupt --resume are heard once, as completed, with the steered reply" {
	notify="cat >>$PWD/pushed"
	echoer --notify "$notify"
	agent "$ECHO" --notify "$notify"
	agent "$ECHO" --notify "$notify" -a stub-live
	await at_gate first 3
	for id in 1 2 3; do
		errand steer $id second
		errand interrupt --resume $id
	done
	for id in 1 2 3; do await job_is $id '.delivery.state == "delivered"'; done
	assert_json_lines "$(<pushed)" 'map([.notice, .state, .result]) | sort == [
		["1.1", "completed", "second"], ["2.1", "completed", "re: second"],
		["3.1", "completed", "re: second"]]'
	assert_equal "$(errand inbox)" ''
	while read -r pid; do dead "$pid"; done <"$GATES/first.reached"
}

@test "any other interrupt is heard once, as cancelled" {
	agent "$ECHO"
	agent "$ECHO"
	await at_gate first 2
	errand interrupt --resume 1
	errand steer 2 second
	errand interrupt 2
	notices 'map([.state, .reason, .unread_messages]) ==
		[["cancelled", "interrupt", []], ["cancelled", "interrupt", ["second"]]]'

	refused 'cancelled.*resume' errand steer 1 more
	errand resume 1 more
	errand resume 2
	notices 'map([.notice, .result]) == [["1.2", "re: more"], ["2.2", "re: second"]]'
}

@test "an abrupt driver's CLI is given no TERM, and another is" {
	{ cat "$DRIVERS/stub.yaml" && echo 'abrupt: yes'; } >"$DRIVERS/stub-abrupt.yaml"
	script='trap "touch term.$ERRAND_JOB; exit" TERM; gate first & wait'
	agent "$script" -a stub-abrupt
	agent "$script"
	await at_gate first 2
	errand cancel 1 2
	assert_equal "$(ls)" term.2
}

@test "resume with no text tells an agent to go on, and runs a command again" {
	agent 'answer "re: $message"'
	errand run -p a -- cat
	errand run -- sh -c 'echo $ERRAND_TURN; exit 3'
	run -3 errand wait
	for id in 1 2 3; do errand resume $id; done
	notices 'map(.result) == ["re: Go on from where you were.", "a", "2\n"]'
}

@test "what cannot be steered or resumed is refused, and left as it was" {
	errand run -- gate first
	agent "$ECHO"
	await at_gate first 2
	refused 'no prompt' errand steer 1 text
	refused 'not settled' errand resume 2 text
	refused 'empty' errand steer 2 ''
	refused '9' errand steer 9 text
	errand cancel 2
	refused 'cancelled' errand steer 2 text
	assert_job 2 '.turn == 1 and .waiting_messages == 0'
}

@test "a steer at any moment around the exit is answered, in this turn or the next" {
	for pause in 0 0.01 0.02 0.03 0.05 0.08; do
		for start in command stub stub-live; do
			if [[ $start == command ]]; then
				id=$(errand run -p first -- cat)
			else
				id=$(agent 'answer "$message"; while [[ $live ]] && receive; do
					take; answer "$message"; done' -a $start)
			fi
			sleep $pause
			errand steer "$id" second
		done
	done
	notices 'all(.state == "completed") and (map(.notice) | unique | length) == length and
		(group_by(.id) | length == 18 and all(max_by(.turn).result | endswith("second")))'
}

@test "a resume that became a new session is an error, and the old one is kept" {
	SCRIPT='answer "$session"' errand run -a stub first
	notice '.session_id == "s1"'
	printf '#!/bin/sh\nNEW_SESSION=other exec %s/programs/stub\n' "$TESTS_DIR" >../bin/stub
	chmod +x ../bin/stub
	errand resume 1 second
	notice '.state == "interrupted" and .reason == "prompt" and .session_id == "s1" and
		(.error | test("other instead of resuming s1"))'

	rm ../bin/stub
	errand resume 1
	notice '.state == "completed" and .result == "s1"'
	assert_equal "$(heard 1.3.1)" second
}

@test "stopping a turn that is over leaves the next alone" {
	errand run -w -p a -- sh -c '[ "$ERRAND_TURN" = 1 ] || gate second'
	errand resume 1 b
	await at_gate second
	refused 'turn 1 of job 1 is over' errand interrupt 1.1
	refused 'turn 1 of job 1 is over' errand cancel 1.1
	assert_job 1 '.state == "running"'
	errand interrupt 1.2
	assert_ending 1 cancelled interrupt
}
