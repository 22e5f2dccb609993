#!/usr/bin/env bats
# Every settled turn reaches its owner: by a push, by wait, or by inbox.
# shellcheck disable=SC2016 # jobs and notify commands expand their own variables
# shellcheck disable=SC2154 # run sets $stderr, and spawn_asleep $waiter

load helper
load notices

WHEN_UP='test -e up && cat >>got'

setup() {
	common_setup
	setting delivery backoff 20ms
	setting delivery max_backoff 80ms
}

# retried NOTIFY PATTERN: a notify command that fails so is tried until `up` exists.
retried() {
	errand run --notify "if test -e up; then cat >>got; else $1; fi" -- echo hi
	await job_is 1 '.delivery.tries >= 2 and .delivery.last_error'
	assert_job 1 ".state == \"completed\" and .delivery.state == \"pending\" and
		(.delivery.last_error | test(\"$2\"))"
	touch up
	await has_lines got 1
	await drained
	assert_gives '.notice, .result == "hi\n"' '1.1 true' cat got
	assert_job 1 '.delivery.state == "delivered"'
}

# Leaves job 1 with one failed push, and the next an hour away.
fail_one_push() {
	setting delivery backoff 1h
	setting delivery max_backoff 1h
	errand run --notify "$WHEN_UP || { echo nobody home >&2; exit 1; }" -- echo hi
	await job_is 1 '.delivery.last_error != null'
	await none_runs courier
}

none_runs() {
	[[ -z $(errand_pids "$1") ]]
}

## Pushes

@test "a push carries the notice as one line of JSON, and delivers it" {
	as ann errand run --notify 'cat >>got' --name build --label 'the build' --intent 'see it link' \
		--category ci --context model=m/1 --context 'query=a=b c' --context empty= -- echo hi
	await_delivery 1 delivered
	assert_equal "$(wc -l <got)" 1
	assert_json "$(<got)" '{notice, kind, id, turn, state, owner, result, truncated} == {
		notice: "1.1", kind: "result", id: "1", turn: 1, state: "completed", owner: "ann",
		result: "hi\n", truncated: false} and
		[.name, .label, .intent, .category] == ["build", "the build", "see it link", "ci"] and
		.context == {model: "m/1", query: "a=b c", empty: ""} and
		.remaining == 0 and .reply and (has("handover") | not)'
	assert_prints '' as ann errand inbox
}

@test "a push that fails is retried, and what it said is recorded" {
	retried 'echo no route >&2; exit 3' 'no route'
}

@test "a push whose program is missing is retried" {
	retried 'no-such-receiver' '127|not found'
}

@test "a push that is killed is retried" {
	retried 'cat >/dev/null; kill -KILL $$' 'KILL|signal|[Kk]illed'
}

@test "a push that hangs is ended with all that it started, and retried" {
	setting delivery timeout 200ms
	errand run --notify 'test -e up || { setsid gate never & gate never; }; cat >>got' -- echo hi
	await at_gate never 2
	await job_is 1 '.delivery.last_error // "" | test("time|200ms")'
	touch up
	setting delivery timeout 30s
	await_delivery 1 delivered
	assert_gives .notice 1.1 tail -n 1 got
	while read -r pid; do
		await dead "$pid"
	done <"$GATES/never.reached"
}

@test "a push that hangs without reading a large notice is retried" {
	setting delivery timeout 200ms
	errand run --notify 'test -e up || gate never; cat >got' -- head -c 60000 /dev/zero
	await job_is 1 '.delivery.state == "pending" and .delivery.last_error != null'
	touch up
	setting delivery timeout 30s
	await_delivery 1 delivered
	assert_gives '.result | length' 60000 cat got
}

@test "exit 0 confirms a large notice that was not read, and exit 1 does not" {
	errand run --notify 'test -e up' -- head -c 60000 /dev/zero
	await job_is 1 '.delivery.state == "pending" and .delivery.tries >= 2'
	touch up
	await_delivery 1 delivered
}

@test "a push may print more than a pipe holds before it reads" {
	errand run --notify 'seq 50000; seq 50000 >&2; cat >got' -- head -c 60000 /dev/zero
	await_delivery 1 delivered
	assert_gives '.result | length' 60000 cat got
}

@test "a push is over when its command exits, whatever still holds its pipes" {
	errand run --notify 'cat >got; gate never &' -- true
	await_delivery 1 delivered
	assert_job 1 '.delivery.tries == 1'
	open_gate never
}

@test "pushes go on when the runner is killed during the backoff" {
	setting delivery backoff 300ms
	setting delivery max_backoff 300ms
	errand run --notify "$WHEN_UP" -- echo hi
	await job_is 1 '.delivery.last_error != null'
	for _ in 1 2; do
		runner=$(runner_pid)
		kill -KILL "$runner"
		await has_one runner "$runner"
	done
	touch up
	await has_lines got 1
	await idle
	assert_gives .notice 1.1 cat got
}

@test "a runner that is killed during a push does not let a second one overlap it" {
	notify='flock -n -E 9 busy gate push sh -c "cat >>got"; s=$?; test $s != 9 || touch overlap; exit $s'
	errand run --notify "$notify" -- echo one
	await at_gate push
	runner=$(runner_pid)
	kill -KILL "$runner"
	await has_one runner "$runner"
	errand run --notify "$notify" -- echo two
	await_settled 2
	round_trip
	open_gate push
	await drained
	assert [ ! -e overlap ]
	assert_gives .notice '1.1 2.1' cat got
}

@test "a push whose courier is killed is ended, and made again" {
	errand run --notify 'flock -n busy gate push sh -c "cat >>got"' -- echo hi
	await at_gate push
	first=$(<"$GATES/push.reached")
	kill -KILL "$(errand_pids courier)"
	await at_gate push 2
	assert dead "$first"
	open_gate push
	await drained
	assert_gives .notice 1.1 cat got
	assert_job 1 '.delivery.state == "delivered"'
}

@test "an owner's pushes go one at a time, and what gathers meanwhile goes as one batch" {
	as ann errand owner open --notify 'gate push; jq -r .notice | paste -sd" " >>batches'
	as ann errand run -- true
	await at_gate push
	for id in 2 3 4; do
		as ann errand run -- true
		await_settled "$id"
	done
	round_trip
	refute at_gate push 2
	open_gate push
	await drained
	assert_prints $'1.1\n2.1 3.1 4.1' cat batches
}

@test "a later notice does not overtake one whose push failed" {
	setting delivery backoff 400ms
	setting delivery max_backoff 400ms
	errand run --notify "$WHEN_UP" -- true
	await job_is 1 '.delivery.last_error != null'
	touch up
	errand run --notify "$WHEN_UP" -- true
	await drained
	assert_gives .notice '1.1 2.1' cat got
}

@test "each notice goes to its own job's notify command, else to the owner's" {
	export ERRAND_OWNER=ann
	errand owner open --notify 'cat >>default'
	errand pause
	errand run --notify 'cat >>first' -- true
	errand run -- true
	errand run --notify 'cat >>third' -- true
	errand unpause
	await drained
	assert_gives .notice 1.1 cat first
	assert_gives .notice 2.1 cat default
	assert_gives .notice 3.1 cat third
}

@test "a slow push holds no slot and delays no other owner" {
	errand limit 1
	as ann errand run --notify 'gate push' -- true
	await at_gate push
	as bob errand run --notify 'cat >>got' -- true
	await_delivery 2 delivered
	assert_prints more as ann errand run -w -- echo more
	assert_job 1 '.delivery.state == "pending"'
	open_gate push
}

@test "a notice whose pushes gave up is dead, and can still be collected" {
	setting delivery give_up 100ms
	errand run --notify false -- echo hi
	await drained
	assert_job 1 '.delivery | .state == "dead" and .tries >= 1 and .last_error != null'
	run errand jobs
	assert_output --regexp 'undelivered.*errand redeliver'
	errand gc --older-than 0
	assert_gives '.notice, .handover' '1.1 recovered' errand inbox --json
	assert_job 1 '.delivery.state == "delivered"'
}

@test "redeliver pushes dead notices again: those named, or all of the caller's" {
	setting delivery give_up 50ms
	for owner in ann ann ann bob; do
		as "$owner" errand run --notify "$WHEN_UP" -- true
	done
	await drained
	touch up
	as ann errand redeliver 2
	await drained
	assert_gives .notice 2.1 cat got
	refused 4 as ann errand redeliver 4
	as ann errand redeliver
	await drained
	assert_equal "$(jq -r .notice got | sort | paste -sd' ')" '1.1 2.1 3.1'
	assert_job 4 '.delivery.state == "dead"'
}

@test "redeliver does not sit out a backoff" {
	fail_one_push
	touch up
	errand redeliver
	await_delivery 1 delivered
}

@test "a push runs in the directory and environment of whoever set it" {
	mkdir opener submitter elsewhere
	report='echo "$PWD $WHO" >>"$HOME/pushed"'
	(cd opener && WHO=opener errand owner open --owner ann --notify "$report")
	(cd submitter && WHO=submitter errand run --owner ann -- true)
	await_delivery 1 delivered
	(cd submitter && WHO=submitter errand run --owner ann -C ../elsewhere --notify "$report" -- true)
	await_delivery 2 delivered
	assert_prints "$PWD/opener opener"$'\n'"$PWD/submitter submitter" cat "$HOME/pushed"
}

@test "a push whose directory is gone is retried until it is back" {
	mkdir away
	(cd away && errand run -C .. --notify 'cat >>got' -- gate go)
	rmdir away
	open_gate go
	await job_is 1 '.delivery.last_error // "" | contains("away")'
	mkdir away
	await has_lines away/got 1
}

@test "a job's text stays text in a push" {
	export text=$'$(touch x) `touch x`; touch x \'" %s%n {} \\ \n touch x'
	errand run --notify 'echo "$#" >count; cat >got' --label "$text" --intent "$text" \
		--context "k=$text" -- printf %s "$text"
	await_delivery 1 delivered
	assert_json "$(<got)" '[.label, .intent, .context.k, .result] | unique == [env.text]'
	assert_prints 0 cat count
	assert [ ! -e x ]
}

@test "endings that never ran a program are pushed too" {
	as ann errand owner open --notify 'cat >>got'
	as ann errand run -- no-such-program
	as ann errand run --after 1 -- true
	await drained
	assert_gives '.reason, .reply' 'launch true dependency true' cat got
}

## wait

@test "wait prints results byte for byte in argument order, with a status line each on stderr" {
	errand run -- printf 'a\377\000b'
	errand run -- printf 'no newline'
	errand run -- echo three
	errand wait 3 1 2 >out 2>err
	printf 'three\na\377\000bno newline' | cmp - out
	assert_equal "$(grep -o 'job [0-9] completed' err | paste -sd,)" \
		'job 3 completed,job 1 completed,job 2 completed'
	assert_equal "$(wc -l <err)" 3
}

@test "wait with no id takes the unsettled and the undelivered, by id" {
	errand run -w -- echo old
	errand run -- gate go echo slow
	errand run -- echo fast
	await_settled 3
	spawn_asleep out wait
	open_gate go
	wait "$waiter"
	assert_prints $'slow\nfast' cat out
	assert_prints '' errand wait
}

@test "wait exits as the first job in order that did not complete" {
	errand run -- true
	errand run -- sh -c 'exit 3'
	errand run -- sh -c 'exit 4'
	run -3 errand wait
	run -4 errand wait 1 3 2
	run -0 errand wait 1
}

@test "wait with an unknown id is refused at once, and consumes nothing" {
	errand run -- echo hi
	await_settled 1
	refused 99 errand wait 1 99
	refused 'no turn 2' errand wait 1.2
	assert_job 1 '.delivery.state == "pending"'
}

@test "an id that is given twice is handed over once as new" {
	errand run --name twice -- echo hi
	assert_gives 'select(.handover != "already").notice' 1.1 errand wait --json 1 twice 1.1
}

@test "wait --any takes one job at a time as they settle, then exits 127" {
	errand run -- gate one echo one
	errand run -- gate two sh -c 'echo two; exit 3'
	spawn_asleep out wait --any
	open_gate two
	reap "$waiter"
	assert_equal "$status" 3
	assert_prints two cat out
	open_gate one
	assert_prints one errand wait --any
	run -127 errand wait --any
}

@test "wait --any takes the first that settled, and leaves the rest" {
	errand run -- gate one echo one
	errand run -- echo two
	await_settled 2
	open_gate one
	await_settled 1
	assert_prints two errand wait --any 1 2
	assert_job 1 '.delivery.state == "pending"'
}

@test "wait --timeout exits 124, leaves the jobs alone and loses no result" {
	errand run -- gate go echo slow
	errand run -- echo fast
	await_settled 2
	run -124 --separate-stderr errand wait --timeout 50ms
	early=$output
	run -124 errand wait --timeout 0 1
	open_gate go
	assert_equal "$({ echo "$early" && errand wait; } | grep . | sort | paste -sd' ')" 'fast slow'
}

@test "a second turn has a notice of its own" {
	errand run -p a -- cat
	assert_gives '.notice, .result' '1.1 a' errand wait --json
	errand resume 1 b
	assert_gives '.notice, .result' '1.2 b' errand wait --json
}

@test "wait prints every undelivered turn, and JOB.TURN only that one" {
	errand run -p a -- cat
	for prompt in b c; do
		await_settled 1
		errand resume 1 "$prompt"
	done
	assert_gives .result b errand wait --json 1.2
	assert_gives '.notice, .result' '1.1 a 1.3 c' errand wait --json 1
	assert_gives '.notice, .handover' '1.3 already' errand wait --json 1
}

@test "a write that fails leaves the notice pending" {
	errand run -- echo hi
	await_settled 1
	for command in wait 'wait --json' 'wait --format markdown' inbox 'inbox --json' \
		'inbox --follow'; do
		refused 'space' sh -c "errand $command >/dev/full"
	done
	run -125 sh -c 'errand wait >&-'
	assert_gives .handover recovered errand wait --json
}

@test "a closed pipe ends wait with SIGPIPE, and leaves the notice pending" {
	errand run -- seq 100000
	run -141 bash -c 'set -o pipefail; env --default-signal errand wait | head -n 1'
	assert_job 1 '.delivery.state == "pending"'
	errand wait | cmp - <(seq 100000)
}

@test "a sleeping wait does not poll" {
	errand run -- gate go
	await at_gate go
	spawn_asleep out wait
	await sleeps_through 1.1 "$waiter"
}

## Between push and pull

@test "a live wait holds back the pushes of its jobs, so that each is told once" {
	for gate in one two three; do
		errand run --notify 'cat >>got' -- gate "$gate"
	done
	spawn_asleep out wait --json
	open_gate two
	open_gate three
	await_settled 2
	await_settled 3
	round_trip
	open_gate one
	reap "$waiter"
	await drained
	assert_gives '.notice, .handover' '1.1 waited 2.1 waited 3.1 waited' cat out
	assert [ ! -e got ]
}

@test "a wait holds back no push of a job that it does not wait for" {
	errand run --notify 'cat >>got' -- gate go
	spawn_asleep out wait 1
	errand run --notify 'cat >>got' -- true
	await has_lines got 1
	assert_gives .notice 2.1 cat got
}

@test "the push goes out when the waiter is killed" {
	setting delivery timeout 1h
	errand run --notify 'cat >>got' -- gate go
	await at_gate go
	spawn_asleep out wait
	suspend_process "$waiter"
	open_gate go
	await_settled 1
	round_trip
	assert [ ! -e got ]
	kill -KILL "$waiter"
	await has_lines got 1
}

@test "the push goes out when wait --timeout or --any leaves without it" {
	setting delivery timeout 1h
	errand run --notify 'cat >>got' -- gate one
	errand run --notify 'cat >>got' -- gate two
	run -124 errand wait --timeout 10ms
	spawn_asleep out wait --any
	open_gate one
	reap "$waiter"
	open_gate two
	await drained
	assert_gives .notice 2.1 cat got
}

@test "the push goes out when the waiter is stopped, which then finds it delivered" {
	setting delivery timeout 300ms
	errand run --notify 'cat >>got' -- gate go
	await at_gate go
	spawn_asleep out wait --json
	suspend_process "$waiter"
	open_gate go
	await_delivery 1 delivered
	kill -CONT "$waiter"
	wait "$waiter"
	assert_gives .handover already cat out
}

@test "the push goes out when the waiter is blocked on a pipe" {
	setting delivery timeout 300ms
	errand run --notify 'cat >>got' -- gate go seq 100000
	mkfifo pipe
	spawn sh -c 'exec gate never <pipe'
	spawn_asleep pipe wait
	open_gate go
	await_delivery 1 delivered
	assert alive "$waiter"
	assert_gives .notice 1.1 tail -n 1 got
}

@test "of two waiters, one gets the result as new and the other as already delivered" {
	errand run -- gate go echo hi
	spawn_asleep first wait --json 1
	other=$waiter
	spawn_asleep second wait --json 1
	open_gate go
	wait "$other"
	wait "$waiter"
	assert_json_lines "$(cat first second)" \
		'(map(.handover) | sort) == ["already", "waited"] and all(.result == "hi\n")'
}

@test "handover is recovered for a job that had settled, then already" {
	errand run -- echo hi
	await_settled 1
	assert_gives .handover recovered errand wait --json 1
	assert_gives '.handover, .result == "hi\n"' 'already true' errand wait --json 1
}

@test "handover is superseded when a queued push is withdrawn, and the push does not come" {
	fail_one_push
	touch up
	assert_gives .handover superseded errand wait --json
	await idle
	assert [ ! -e got ]
}

@test "a notice that is being pushed is not also handed over as new" {
	errand run --notify 'gate push; cat >>got' -- echo hi
	await at_gate push
	spawn errand wait --json 1 >out
	waiter=$!
	round_trip
	open_gate push
	reap "$waiter"
	await drained
	touch got
	assert_gives 'select(.handover != "already").notice' 1.1 cat got out
}

## inbox

@test "inbox hands over what has settled, once, without blocking" {
	assert_prints '' errand inbox
	errand run -- gate never
	errand run -- echo two
	errand run -- echo three
	await_settled 2
	await_settled 3
	assert_equal "$(errand inbox | sort | paste -sd' ')" 'three two'
	assert_prints '' errand inbox
}

@test "inbox --peek consumes nothing, and withdraws no push" {
	fail_one_push
	assert_prints hi errand inbox --peek
	assert_gives .notice 1.1 errand inbox --peek --json
	assert_job 1 '.delivery | .state == "pending" and .next_try_at != null'
	assert_gives .handover superseded errand inbox --json
}

@test "inbox --follow hands over each notice as it comes, even after the runner has left" {
	errand run -- true
	await_settled 1
	spawn errand inbox --follow --json >out
	await has_lines out 1
	await none_runs runner
	as bob errand run -- true
	errand run -- false
	await has_lines out 2
	await_delivery 3 delivered
	assert_gives '.notice, .handover' '1.1 recovered 3.1 waited' cat out
}

@test "inbox --follow --peek shows each notice once, and consumes none" {
	spawn errand inbox --follow --peek --json >out
	errand run -- true
	await has_lines out 1
	errand run -- true
	await has_lines out 2
	assert_gives .notice '1.1 2.1' cat out
	assert_gives .notice '1.1 2.1' errand inbox --json
}

## What a notice says

@test "remaining counts the owner's unsettled jobs, and reply is for the last or a failure" {
	as bob errand run -- gate never
	errand run -- gate go
	errand run --after 2 -- true
	errand run -- true
	errand run -- false
	await_settled 5
	assert_gives '.remaining, .reply' '2 false' errand wait --json 4
	assert_gives '.remaining, .reply' '2 true' errand wait --json 5
	open_gate go
	assert_gives '.remaining, .reply' '0 true' errand wait --json 3
}

@test "remaining is counted when a notice is pushed, not when its job settled" {
	errand run -- gate go
	errand run --notify "$WHEN_UP" -- true
	await job_is 2 '.delivery.last_error != null'
	open_gate go
	errand wait 1
	tries=$(field 2 .delivery.tries)
	await job_is 2 ".delivery.tries > $tries + 1"
	touch up
	await has_lines got 1
	assert_gives '.remaining, .reply' '0 true' cat got
}

@test "a result past 64 KiB is cut between characters, and says where all of it is" {
	head -c 65536 /dev/zero | tr '\0' x >fits
	{ head -c 65535 fits && printf 'é and more'; } >long
	errand run -- cat fits
	errand run -- cat long
	errand wait --json >out
	assert_gives '.truncated, (.result | length), .result[-1:]' 'false 65536 x true 65535 x' cat out
	cmp long "$(jq -r '.result_path // empty' out)"
	errand wait 2 | cmp - long
}

@test "context comes back with every turn, and a pair with no = is refused" {
	errand run --context agent=plan --context 'tools=["a", "b"]' -p a -- cat
	await_settled 1
	errand resume 1 b
	assert_json_lines "$(errand wait --json)" \
		'length == 2 and all(.context == {agent: "plan", tools: "[\"a\", \"b\"]"})'
	refused 'KEY=VALUE' errand run --context plan -- true
}

## Listings

@test "no listing consumes a result, and neither does gc" {
	errand run -- echo hi
	await_settled 1
	for command in jobs 'jobs --json' 'jobs --format markdown' 'show 1' 'result 1' 'logs 1' \
		history status 'owner show' 'gc --older-than 0'; do
		# shellcheck disable=SC2086 # a command and its arguments
		errand $command >/dev/null
	done
	assert_prints hi errand wait
}

@test "jobs and status show an undelivered result, its last error and its next try" {
	fail_one_push
	for command in jobs status; do
		run errand "$command"
		assert_output --partial undelivered
		assert_output --regexp 'next try in [0-9]+m.*nobody home'
	done
	errand wait
	run errand jobs
	refute_output --partial undelivered
}

@test "jobs lists an undelivered job however many came after it" {
	errand run -- echo hi
	seq 25 | errand run --each -w -- true
	assert_json_lines "$(errand jobs --json)" 'map(.id | tonumber) | sort == [1, range(7; 27)]'
}

## Markdown

@test "a Markdown report is never empty" {
	for command in wait inbox jobs history; do
		run -0 --separate-stderr errand "$command" --format markdown
		assert_output --regexp '[a-z]'
	done
	errand run -- gate never
	run -124 --separate-stderr errand wait --timeout 0 --format markdown
	assert_output --partial 'timed out'
	assert_output --partial 'job 1 '
}

@test "a Markdown report has the cancelled, the completed, the running and others' jobs, in order" {
	errand run -- sh -c 'errand progress --stage linking --percent 40; gate never'
	errand run -p 'the answer' -- cat
	errand run -- gate never
	as bob errand run -- gate never
	await at_gate never 3
	errand interrupt 3
	await_settled 2
	await_settled 3
	run -1 --separate-stderr errand wait --format markdown 2 3
	assert_equal "$(grep '^## ' <<<"$output" | paste -sd' ')" \
		'## Cancelled ## Completed ## Still running ## For other owners'
	refute_output --partial 'recovered'
	assert_line --partial 'errand resume 2'
	assert_line 'the answer'
	assert_line --regexp '^- job 1 running for .*40%.*linking'
	assert_line --regexp '^- job 4 running .*bob'
}

@test "a Markdown report does not repeat a result that was delivered" {
	errand run -- expr 4000 + 321
	run errand wait --format markdown 1
	assert_line 4321
	run errand wait --format markdown 1
	refute_output --partial 4321
	assert_output --partial 'errand result 1'
}

@test "a job's text cannot leave its fence" {
	printf '%s\n' '```' '## Forged' '`````' '~~~' >text
	errand run --label $'x`\n## Forged' --intent $'\n## Forged' -- cat text
	errand wait --format markdown >report
	sed -n '/^``````$/,/^``````$/p' report | sed '1d;$d' | cmp - text
	assert_equal "$(sed '/^``````$/,/^``````$/d' report | grep '^## ')" '## Completed'
}

@test "a Markdown report names a job with no keeper, and the command that clears it" {
	errand run -- gate never
	await at_gate never
	runner=$(runner_pid)
	keeper=$(field 1 .keeper_pid)
	suspend_process "$runner"
	kill -KILL "$keeper"
	await dead "$keeper"
	run timeout 10 errand jobs --format markdown
	kill -CONT "$runner"
	assert_line '## Running with no keeper'
	assert_line --partial 'errand cancel 1'
}
