# errand watch: a main session in the foreground, as an owner.
# shellcheck disable=SC2016,SC2154 # quoted scripts; run sets stderr
# bats file_tags=slow

load helper

RECORDINGS=$TESTS_DIR/agents/recordings

teardown() {
	[[ ! -S $TEST_DIR/tmux ]] || tmux -S "$TEST_DIR/tmux" kill-server || true
	common_teardown
}

owner_is() {
	[[ $(errand owner show --json main | jq -r .state) == "$1" ]]
}

process_state_is() {
	[[ $(ps -o stat= -p "$1") == "$2"* ]]
}

# A shell with job control, on a terminal.
open_terminal() {
	tmux -S "$TEST_DIR/tmux" -f /dev/null new-session -d -x 200 -y 24 'exec bash --norc' 3>&-
}

keys() {
	tmux -S "$TEST_DIR/tmux" send-keys "$@"
}

screen_has() {
	tmux -S "$TEST_DIR/tmux" capture-pane -p | grep -q -- "$1"
}

@test "output, input, descriptors, umask and the exit code pass through" {
	head -c 3000000 /dev/urandom >in
	echo fifth >five
	run -7 sh -c 'errand watch -- sh -c "cat; cat <&5 >&2; umask >&2; exit 7" <in >out 2>err 5<five'
	cmp in out
	assert_equal "$(cat err)" $'fifth\n0022'
}

@test "stdout and stderr that go to one place stay in order" {
	run -0 errand watch -- sh -c 'for n in $(seq 1 2 199); do echo $n; echo $((n + 1)) >&2; done'
	assert_output "$(seq 200)"
}

@test "what cannot be run or understood is refused" {
	run -127 errand watch -- no-such-program
	assert_output --partial 'no such program'
	run -126 errand watch -- /
	refused 'watch' errand watch
	refused 'nosuch' errand watch --driver nosuch -- true
	refused '--stall' errand watch --stall 3,2,1 -- true
}

@test "a reader that leaves ends the session as it would have; a failed write is reported" {
	run -0 bash -c 'errand watch -- yes | head -1; echo "${PIPESTATUS[0]}"'
	assert_output $'y\n141'
	run -125 sh -c 'errand watch -- echo hi >/dev/full'
	assert_output --partial "cannot pass on the session's output"
}

@test "the session is an owner of its own, whose jobs end with it" {
	errand --owner outer run -- gate other
	ERRAND_OWNER=outer run -0 errand watch -- sh -c 'errand owner show; errand run -- gate mine'
	assert_line --index 0 --regexp '^watch:'
	assert_line --partial 'cancelled its job 2'
	assert_ending 2 cancelled owner
	assert_job 2 '.delivery.state == "pending"'
	assert_job 1 '.state == "running" or .state == "queued"'
}

@test "keep_jobs leaves them running" {
	setting owner keep_jobs yes
	errand watch --owner main -- errand run -- gate job echo finished
	owner_is closed
	open_gate job
	run -0 --separate-stderr errand wait --owner main
	assert_output finished
}

@test "a leftover that holds the pipe does not hold watch" {
	run -0 errand watch -- sh -c 'gate left 3>&- & echo ok'
	assert_output ok
	open_gate left
}

@test "inside a job, the job stays the owner and is not closed" {
	errand run -w -- errand watch -- errand run -- gate child
	await at_gate child
	open_gate child
	await_state 2 completed
}

@test "--notify and --team open the owner" {
	spawn errand watch --team --notify 'cat >>got' -- sh -c 'errand run -- echo hi; gate session'
	await grep -qs quiescent got
	assert_json_lines "$(cat got)" 'map(.kind) == ["result", "quiescent"]'
	open_gate session
	reap $!
}

@test "a signal goes to the session, and watch ends as it does" {
	local signal id=0
	for signal in HUP INT TERM; do
		spawn errand watch -- sh -c "errand run -- gate job; exec gate $signal"
		await at_gate "$signal"
		kill -s "$signal" $!
		reap $!
		assert_equal "$status" $((128 + $(kill -l "$signal")))
		assert_ending $((++id)) cancelled owner
	done
	spawn errand watch -- sh -c 'trap "exit 9" TERM; : >ready; while sleep 0.05; do :; done'
	await test -e ready
	kill $!
	reap $!
	assert_equal "$status" 9
}

@test "a signal that was ignored stays so" {
	run -0 nohup errand watch -- sh -c 'kill -HUP $$ $PPID; echo alive' </dev/null
	assert_output alive
}

@test "when watch is killed its jobs end, and so do those that the session starts later" {
	spawn errand watch --owner main -- \
		sh -c 'errand run -- gate job; gate first; errand run -- gate job >/dev/null; gate second'
	await at_gate first
	kill -KILL $!
	await_state 1 cancelled
	open_gate first
	await at_gate second
	await_state 2 running
	open_gate second
	await_state 2 cancelled
	owner_is closed
}

@test "silence gets a note, an offer and a mark, but no kill; output clears the mark" {
	setting watchdog session 300ms,1s,2s
	spawn errand watch --owner main -- sh -c 'gate one; while echo on; do sleep 0.05; done' >out 2>err
	await grep -q 'has stalled' err
	await owner_is stalled
	assert_regex "$(cat err)" "no progress for [0-9.ms]+"$'\n'".*kill $!"$'\n'".*left running"
	open_gate one
	await owner_is open
}

@test "--kill stops a stalled session and all that it started, and is never a success" {
	run -1 errand watch --kill --stall 2s -- \
		sh -c 'trap "exit 0" TERM; (setsid gate stray 3>&- &); errand run -- gate job; gate held & wait'
	assert_output --partial 'stopping it'
	dead "$(cat "$GATES/stray.reached")"
	assert_ending 1 cancelled owner
}

@test "time in errand wait does not count" {
	run -0 errand watch --kill --stall 3s -- \
		sh -c 'errand run -w -- sleep 2; errand run -w -- sleep 2; errand run -w -- sleep 4'
	refute_output --partial stalled
}

@test "time behind a slow reader does not count" {
	run -0 bash -c 'errand watch --kill --stall 1s -- head -c 1000000 /dev/zero | { sleep 2; wc -c; }'
	assert_line 1000000
}

@test "with a driver, pings are no progress and thinking is" {
	cat >"$TEST_DIR/bin/claude" <<-'END'
		#!/bin/sh
		for _ in $(seq 40); do echo "$1"; sleep 0.1; done
	END
	chmod +x "$TEST_DIR/bin/claude"
	local ping='{"type":"stream_event","event":{"type":"ping"}}' thought
	thought=$(grep -m1 thinking_delta "$RECORDINGS/claude/think.jsonl")
	run -143 errand watch --kill --stall 1s -- claude "$ping"
	run -143 errand watch --kill --stall 1s --driver claude -- sh "$TEST_DIR/bin/claude" "$ping"
	run -0 errand watch --kill --stall 2s -- claude "$thought"
	run -0 errand watch --kill --stall 2s -- claude 'plain text'
}

@test "a quiet session wakes nobody" {
	spawn errand watch -- gate session
	await at_gate session
	AWAIT_SECONDS=5 await sleeps_through 1 $!
	open_gate session
	reap $!
}

@test "on a terminal the session keeps it, gets each key once, and can be suspended" {
	cat >session <<-'END'
		import os, signal, sys
		signal.signal(signal.SIGINT, lambda *_: open("interrupts", "a").write("x"))
		open("pids", "w").write(f"{os.getpid()} {os.getppid()}\n")
		print("terminal", all(map(os.isatty, (0, 1, 2))))
		for line in sys.stdin:
		    if line == "stop\n":
		        os.kill(os.getpid(), signal.SIGTSTP)
		    print("heard", line)
	END
	local session watch
	open_terminal
	keys 'errand watch -- python3 session' Enter
	await screen_has 'terminal True'
	read -r session watch <pids
	keys C-c
	await test -s interrupts
	keys C-z
	await screen_has Stopped
	process_state_is "$session" T
	keys fg Enter
	await process_state_is "$watch" S
	keys stop Enter
	await process_state_is "$watch" T
	keys fg Enter
	await screen_has 'heard stop'
	assert_equal "$(cat interrupts)" x
	keys C-d
	await dead "$watch"
}

@test "closing the terminal ends the session and its jobs" {
	open_terminal
	keys 'exec errand watch -- sh -c "errand run -- gate job; exec gate session"' Enter
	await at_gate session
	tmux -S "$TEST_DIR/tmux" kill-server
	await_state 1 cancelled
}

@test "a job that speaks as nobody can watch too" {
	assert_equal "$(errand run -w -- env ERRAND_OWNER=nobody errand watch -- errand owner)" nobody
}

@test "a session gets TERM though its process group lies outside the PID namespace" {
	local isolate=(unshare --pid --fork --mount-proc --kill-child)
	((EUID == 0)) || isolate+=(--map-root-user)
	"${isolate[@]}" true 2>/dev/null || skip 'no PID namespace can be made here'
	setting watchdog grace 10s
	run -0 "${isolate[@]}" sh -c 'errand watch --kill --stall 2s -- sh -c "$1"; errand shutdown' - \
		'trap "touch termed; exit" TERM; gate held & wait'
	assert [ -e termed ]
}
