#!/usr/bin/env bats
# What can happen to a spool and its processes from outside, and the races between those.
# bats file_tags=slow

load helper

# Later commands, and the runners that they start, have tests/proof/shim.c preloaded.
shim() {
	mkdir "$TEST_DIR/shim"
	export SHIM_DIR=$TEST_DIR/shim LD_PRELOAD=$BUILD_DIR/tests/bin/shim.so
	export PATH=$BUILD_DIR/tests/bin/shimmed:$PATH ASAN_OPTIONS+=:verify_asan_link_order=0
}

# stop_at GLOB: the first process to take such a step stops just before it.
stop_at() {
	shim
	export SHIM_AT=$1 SHIM_DO=stop
}

# Leaves its pid in $stopped.
has_stopped() {
	local step
	step=$(cat "$SHIM_DIR/struck" 2>/dev/null) && [[ $step ]] &&
		stopped=$(grep -m1 -F " $step" "$SHIM_DIR/trace" | cut -d ' ' -f 1) &&
		[[ $(ps -o stat= "$stopped") == T* ]]
}

set_clock() {
	ln -sfn -- "$1" "$SHIM_DIR/clock"
}

# It runs no command, which would mend the spool.
on_record() {
	grep -qsP "^\d+\t$2(\t|$)" "$ERRAND_SPOOL"/{live,unread,done}/"$1"
}

# The command has ended, or some process waits for one of the spool's locks.
has_got_as_far_as_it_can() {
	dead "$1" || grep -q -- "-> POSIX .*:$(stat -c %i "$ERRAND_SPOOL/locks") " /proc/locks
}

has_one_runner() {
	[[ $(errand_pids runner) == "$(runner_pid)" ]]
}

# pad_journal SEGMENT SIZE: with lines that say nothing.
pad_journal() {
	local file=$ERRAND_SPOOL/journal/$1 size
	size=$(stat -c %s "$file")
	((size < $2))
	yes "$(printf '%1000s' '')" | head -c $(($2 - size - 1)) >>"$file"
	echo >>"$file"
}

SEGMENT=$((4 << 20))

## Runners

@test "of runners that race to start, one stays, and each job runs once" {
	local pid pids=()
	for _ in {1..8}; do
		# shellcheck disable=SC2016 # the job expands it
		spawn errand run -- gate go sh -c 'echo "$ERRAND_JOB" >>ran' >>ids
		pids+=("$!")
	done
	for pid in "${pids[@]}"; do wait "$pid"; done
	await at_gate go 8
	await has_one_runner
	open_gate go
	errand wait
	assert_equal "$(sort -n ids)" "$(seq 8)"
	assert_equal "$(sort -n ran)" "$(seq 8)"
}

@test "a runner that starts while another is starting gives way" {
	stop_at 'runner create */bells/runner'
	spawn errand run -- gate go
	local first=$! second
	await has_stopped
	spawn errand run -- gate go
	second=$!
	await has_got_as_far_as_it_can "$second"
	kill -CONT "$stopped"
	wait "$first"
	wait "$second"
	await at_gate go 2
	await has_one_runner
	open_gate go
	errand wait 1 2
}

killed_as_it_starts() {
	stop_at "$1"
	spawn errand run -- true
	local first=$! second
	await has_stopped

	# Left alone, the command that started the runner would start another.
	kill -KILL "$first"
	spawn errand run -- true >id
	second=$!
	await has_got_as_far_as_it_can "$second"
	kill -KILL "$stopped"
	wait "$second"
	await on_record "$(<id)" settled
}

@test "a job given to a runner that dies before it has cleared rest still runs" {
	killed_as_it_starts 'runner remove */rest'
}

@test "a job given to a runner that dies before it has a sentinel still runs" {
	killed_as_it_starts 'runner fork *'
}

@test "a job that arrives as the runner leaves gets another" {
	stop_at 'runner link */rest'
	errand run -w -- true
	await has_stopped
	spawn errand run -- true
	local second=$!
	await has_got_as_far_as_it_can "$second"
	kill -CONT "$stopped"
	wait "$second"
	await on_record 2 settled
}

@test "a runner does not leave while a job is on its way" {
	errand run -- gate go
	stop_at 'command create */live/2'
	spawn errand run -- true
	local second=$! runner
	await has_stopped
	runner=$(runner_pid)
	open_gate go
	errand wait 1

	# Longer than an idle runner lingers.
	run -124 timeout 1.5 tail --pid "$runner" -s 0.1 -f /dev/null
	kill -CONT "$second"
	wait "$second"
	await on_record 2 settled
}

@test "a job whose keeper dies as it opens the gate does not run after its turn" {
	stop_at 'keeper exec *'
	errand run -- touch ran
	await has_stopped
	kill -KILL "$(field 1 .keeper_pid)"
	await_settled 1
	assert_ending 1 interrupted lost
	run dead "$stopped"
	kill -CONT "$stopped" 2>/dev/null || true
	assert_success
	assert [ ! -e ran ]
}

@test "a job that never gets as far as its exec does not hold its keeper for ever" {
	stop_at 'keeper exec *'
	run -126 errand run -w -- touch ran
	assert_job 1 '.reason == "launch" and (.error | test("touch.*timed out"))'
	assert [ ! -e ran ]
}

@test "a push that outlives its courier is ended, though a waiter takes its notice" {
	errand run --notify 'gate never' -- true
	await at_gate never
	local runner
	runner=$(runner_pid)
	suspend_process "$runner"
	kill -KILL "$(errand_pids courier)"
	errand wait 1
	kill -CONT "$runner"
	await dead "$(head -n 1 "$GATES/never.reached")"
}

## Files

@test "a spool deleted under its runner ends its waiters and leaves a new one alone" {
	errand run -- gate old
	errand run --after 1 -- touch queued-ran
	await at_gate old
	spawn errand wait 1 2>complaint
	local waiter=$! old
	await compgen -G "$ERRAND_SPOOL/bells/1"
	old=$(runner_pid)
	await rm -rf "$ERRAND_SPOOL"

	run -0 errand run -- gate new echo new
	assert_output 1
	await at_gate new
	open_gate old
	reap "$waiter"
	assert_equal "$status" 125
	assert [ -s complaint ]
	await dead "$old"
	assert_job 1 '.state == "running"'
	open_gate new
	run -0 --separate-stderr errand wait 1
	assert_output new
	assert [ ! -e queued-ran ]
}

@test "jobs go on, and a runner is restarted, after the program is replaced" {
	cp "$BUILD_DIR/errand" "$TEST_DIR/bin/installed"
	installed run -- gate go sh -c 'exit 7'
	installed run -- gate go true
	installed run --after 2 --notify 'cat >told' -- echo later
	await at_gate go 2
	printf '#!/bin/sh\nexit 1\n' >new
	chmod +x new
	mv new "$TEST_DIR/bin/installed"
	kill -KILL "$(runner_pid)"
	open_gate go
	await on_record 3 delivered
	assert_json "$(<told)" '.result == "later\n"'
	run -7 errand wait 1
}

@test "a record cut short is the job as it was, or is damaged, and spoils no other" {
	errand run -- echo one
	errand run -- echo two
	errand wait 1 2
	errand shutdown
	local record=$ERRAND_SPOOL/done/1 size
	size=$(stat -c %s "$record")

	truncate -s $((size - 1)) "$record"
	assert_job 1 '.state == "completed" and .delivery.state == "pending"'
	run -0 --separate-stderr errand wait 1
	assert_output one
	assert_job 1 '.delivery.state == "delivered"'
	assert_equal "$(grep -c delivered "$record")" 1

	truncate -s 20 "$record"
	refused damaged errand show 1
	run -0 errand result 2
	assert_output two
}

@test "a record that ends within settled is a lost turn, and is not run again" {
	errand run -- sh -c 'echo ran >>log'
	await_settled 1
	errand shutdown
	truncate -s -3 "$ERRAND_SPOOL/unread/1"
	mv "$ERRAND_SPOOL/unread/1" "$ERRAND_SPOOL/live/1"
	rm "$ERRAND_SPOOL/rest"
	run -1 errand wait 1
	assert_ending 1 interrupted lost
	assert_equal "$(<log)" ran
}

# Of jobs 1 to 3, the second never reached the disk, and nor did the counter's later writes.
cut_the_power() {
	errand run -w -- true
	errand run -w -- true
	errand run -w -- echo third
	errand shutdown
	rm "$ERRAND_SPOOL/done/2"
	printf '%013d %013d 00000000\n' 2 0 >"$ERRAND_SPOOL/next"
	ln -sfn '00000000 idle' "$ERRAND_SPOOL/rest"
}

@test "after a power cut, a batch takes no id that was printed" {
	cut_the_power
	run -0 errand run --each -- echo <<<$'a\nb\nc'
	refute_line 3
	errand wait
	run -0 errand result 3
	assert_output third
}

@test "after a power cut, the id of a job that is then removed is not used again" {
	cut_the_power
	errand rm 3
	run -0 errand run -- true
	assert [ "$output" -gt 3 ]
}

## The journal

@test "a reader follows the journal over its segments, with no gap and no repeat" {
	errand run -- gate go
	await at_gate go
	spawn errand events --follow --json >seen
	await compgen -G "$ERRAND_SPOOL/bells/1"
	for segment in 1 2 3 4 5; do
		pad_journal "$segment" $((SEGMENT - segment * 30))
		errand run -w -- true
		await grep -q "\"id\":\"$((segment + 1))\".*delivered" seen
	done
	assert [ ! -e "$ERRAND_SPOOL/journal/1" ]
	assert_json_lines "$(<seen)" '[.[] | select(.id != "1") | .event] ==
		[range(5) | "queued", "started", "settled", "delivered"]'
	open_gate go
	errand wait 1
}

@test "a line torn at the very end of a segment holds up no reader" {
	errand run -- gate go
	await at_gate go
	pad_journal 1 $((SEGMENT - 5))
	printf @1700 >>"$ERRAND_SPOOL/journal/1"
	errand run -- true
	await on_record 2 settled
	open_gate go
	errand wait 1 2
}

## The clock

@test "a clock stepped forward times out and stalls no running job" {
	shim
	errand run --timeout 10m --stall 10m -- gate go echo fine
	await at_gate go
	set_clock 7200
	errand run -w -- true
	kill -KILL "$(runner_pid)"
	errand run -w -- true
	open_gate go
	run -0 --separate-stderr errand wait 1
	assert_output fine
}

@test "a clock stepped past keep collects no undelivered job" {
	shim
	errand run -- echo kept
	errand run -w -- true
	await_settled 1
	set_clock $((30 * 86400))
	errand gc

	# The shim leaves files' times alone, so `rest` would look a month old for ever.
	set_clock 0
	refused 'not found' errand show 2
	run -0 --separate-stderr errand wait 1
	assert_output kept
}

@test "a clock stepped back delays no timeout" {
	shim
	errand run --timeout 1s -- gate never
	await on_record 1 started
	set_clock -7200
	await_settled 1
	assert_ending 1 failed timeout
}

@test "a clock stepped back delays no retry" {
	setting watchdog backoff 100ms
	shim
	# shellcheck disable=SC2016 # the job expands it
	errand run --retries 1 -- gate go sh -c '[ "$ERRAND_ATTEMPT" = 2 ] && gate again'
	await at_gate go
	errand pause
	open_gate go
	await on_record 1 requeued
	set_clock -7200
	errand unpause
	errand status
	kill -KILL "$(runner_pid)"
	open_gate again
	await_state 1 completed
}

@test "a clock stepped back delays no push" {
	setting delivery backoff 100ms
	setting delivery max_backoff 200ms
	shim
	errand run --notify 'test -e ready' -- true
	await on_record 1 missed
	set_clock -7200
	kill -KILL "$(runner_pid)"
	touch ready
	await on_record 1 delivered
}
