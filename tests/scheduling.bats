#!/usr/bin/env bats
# When a job starts: limits, lending, dependencies, batches and launchers.
# shellcheck disable=SC2016 # jobs expand their own variables
# shellcheck disable=SC2154 # run sets $stderr, and spawn_asleep $waiter

load helper
load notices

# Of each unsettled job, `ID` if it runs and `ID<WHAT` if it waits.
QUEUE='select(.ended_at == null) | .id + if .state == "queued" then "<" + .waits_for else "" end'

# await_queue PATTERN: the words that QUEUE gives match the whole of that glob.
await_queue() {
	await queue_is "$1" || fail "$(errand jobs -A)"
}

queue_is() {
	# shellcheck disable=SC2053 # a pattern
	[[ $(errand jobs -A --json | jq -r "$QUEUE" | paste -sd' ') == $1 ]]
}

## Limits

@test "by default 16 jobs run at once, 5 of them on one model, and a queued job is no process" {
	seq 6 | errand run --each -m p/m -- gate never true
	seq 13 | errand run --each -- gate never true
	await at_gate never 16
	await_queue '1 2 3 4 5 6<*model:p/m* 7 8 9 10 11 12 13 14 15 16 17 18<*global* 19<*global*'
	assert_equal "$(errand_pids keeper | wc -l)" 16
}

@test "jobs start oldest first, whoever owns them" {
	errand limit 1
	errand pause
	for owner in ann bob ann cy bob ann ann cy bob bob ann; do
		as "$owner" errand run -- sh -c 'echo "$ERRAND_JOB" >>order'
	done
	errand unpause
	errand wait -A
	seq 11 | cmp - order
}

@test "every limit on a job must have room, and a blocked job holds up no other" {
	errand limit 5
	errand limit gpu 1
	errand limit provider:p 2
	errand limit model:p/a 1
	errand run -m p/a -- gate first
	errand run -m p/a -- gate never
	errand run -m p/b -- gate never
	errand run -m p/c -- gate never
	errand run --pool gpu -- gate never
	errand run --pool gpu -m q/a -- gate never
	seq 3 | errand run --each -m q/a -- gate never true
	await_queue '1 2<*model:p/a* 3 4<*provider:p* 5 6<*gpu* 7 8 9<*global*'
	run errand jobs
	assert_line --regexp '^ *6 +queued.*waits for .*gpu'
	open_gate first
	await_queue '2 3 4<*provider:p* 5 6<*gpu* 7 8 9<*global*'
}

@test "limits come from the settings, and limit overrides them" {
	setting limits pool 1
	setting 'pool wide' limit 2
	setting 'provider p' limit 1
	setting 'model q/m' limit 1
	for option in --pool=narrow --pool=wide --model=p/m --model=q/m; do
		seq 2 | errand run --each "$option" -- gate never true
	done
	await_queue '1 2<*narrow* 3 4 5 6<*provider:p* 7 8<*model:q/m*'
	errand limit provider:p 2
	await_queue '1 2<*narrow* 3 4 5 6 7 8<*model:q/m*'
}

@test "raising a limit starts jobs at once, lowering it stops none, and 0 lifts it" {
	errand limit 1
	for gate in first never never never; do
		errand run -- gate "$gate"
	done
	await_queue '1 2<* 3<* 4<*'
	errand limit 2
	await at_gate never
	errand limit 1
	open_gate first
	await_queue '2 3<* 4<*'
	errand limit 0
	await at_gate never 3
}

@test "limit shows what was set, which outlasts the runner" {
	errand limit 7
	errand limit gpu 3
	errand run -w -- true
	errand shutdown
	run -0 errand limit
	assert_line --regexp 'global.* 7'
	assert_line --regexp 'gpu.* 3'
	run -0 errand limit gpu
	assert_output --partial 3
	refute_output --partial 7
}

@test "a limit that is no count is refused" {
	for count in -1 1.5 many '' 99999999999999999999; do
		refused . errand limit gpu "$count"
	done
	refused . errand limit 1.5
	refused . errand limit gpu 1 2
}

@test "a pool cannot be named like a count or another kind of limit" {
	for pool in '' 4 provider:p model:p/m; do
		refused pool errand run --pool "$pool" -- true
	done
}

@test "a fallback counts against its own model's limit" {
	setting watchdog backoff 1ms
	errand limit model:p/second 1
	errand run -m p/second -- gate go
	errand run -m p/first,p/second --retries 1 -- sh -c 'test "$ERRAND_MODEL" = p/second'
	await_queue '1 2<*model:p/second*'
	open_gate go
	errand wait
}

@test "no ending leaks a slot, though nothing is collected" {
	errand limit 1
	errand run -- no-such-program
	errand run -- sh -c 'kill -KILL $$'
	errand run --timeout 50ms -- gate never
	errand run -- gate cancelled
	errand run -- gate lost
	errand run -- touch last
	await at_gate cancelled
	errand cancel 4
	await at_gate lost
	kill -KILL "$(field 5 .keeper_pid)"
	await test -e last
}

@test "pause holds the queue and lets running jobs finish" {
	errand run -- gate go echo running
	await at_gate go
	errand pause
	errand run -- echo held
	open_gate go
	assert_prints running errand wait 1
	await_queue '2<*pause*'
	run errand status
	assert_output --partial paused
	errand unpause
	assert_prints held errand wait
}

@test "a job that is queued too long fails as expired" {
	setting limits queue 100ms
	errand pause
	errand run -- touch ran
	run -1 errand wait
	assert_ending 1 failed expired
	assert [ ! -e ran ]
}

## Lending

@test "with limit 1, run -w nests three deep and a fourth level is refused with the reason" {
	errand limit 1
	nest=(errand run -w --)
	assert_prints deep "${nest[@]}" "${nest[@]}" "${nest[@]}" echo deep
	run -125 "${nest[@]}" "${nest[@]}" "${nest[@]}" "${nest[@]}" touch ran
	assert_output --regexp 'depth'
	assert [ ! -e ran ]
}

@test "a job lends its pool's, provider's and model's slots too" {
	for limit in gpu provider:p model:p/m; do
		errand limit "$limit" 1
	done
	nest=(errand run -w --pool gpu -m p/m --)
	assert_prints deep "${nest[@]}" "${nest[@]}" echo deep
}

@test "a slot is lent only during a wait, to one descendant at a time, and to no one else" {
	errand limit 1
	errand run -- sh -c 'gate submit; errand run -- gate three; errand run -- gate four
		gate wait errand wait; gate end'
	errand run -- true
	open_gate submit
	await at_gate wait
	await_queue '1 2<* 3<* 4<*'
	open_gate wait
	await_queue '1 2<* 3 4<*'
	open_gate three
	await_queue '1 2<* 4'
	open_gate four
	await at_gate end
	await_queue '1 2<*'
	open_gate end
	errand wait
}

@test "parents in every slot all finish" {
	errand limit 2
	seq 4 | errand run --each -- sh -c 'gate go; seq 2 | errand run --each -w -- printf "$0.%s "'
	await at_gate go 2
	open_gate go
	assert_prints '1.1 1.2 2.1 2.2 3.1 3.2 4.1 4.2 ' errand wait
}

@test "a loan ends when the waiter is killed" {
	errand limit gpu 1
	errand run --pool gpu -- sh -c 'errand run --pool gpu -- gate two; errand run --pool gpu -- touch ran
		errand wait & echo $! >waiter; gate end'
	await at_gate two
	await at_gate end
	kill -KILL "$(<waiter)"
	await dead "$(<waiter)"
	open_gate two
	await_settled 2
	round_trip
	await_queue '1 3<*'
	assert [ ! -e ran ]
}

## Dependencies

@test "--after starts a job when all that it names have completed, and holds no slot meanwhile" {
	errand limit 3
	errand run -- gate one
	errand run --name second -- gate two
	errand run --after 1,second -- echo last
	errand run -w -- true
	open_gate one
	await_queue '2 3<*2*'
	open_gate two
	assert_prints last errand wait 3
	assert_prints late errand run -w --after 1 --after 3 -- echo late
	assert_gives .id '1 2' errand wait --json
}

@test "a failure fails the whole chain after it, without waiting for other dependencies" {
	errand run -- gate go false
	errand run -- gate never
	errand run --after 2,1 -- touch ran
	errand run --after 3 -- touch ran
	open_gate go
	run -1 errand wait --json 3 4
	assert_json_lines "$output" 'map([.state, .reason]) == [["failed", "dependency"],
		["failed", "dependency"]] and (.[0].error | test("job 1"))'
	run -1 errand run -w --after 1 -- touch ran
	assert [ ! -e ran ]
}

@test "the owner is told of a job whose dependency it cancelled" {
	errand run -- gate never
	errand run --after 1 -- true
	errand cancel 1
	assert_gives '.id, .reason' '2 dependency' errand wait --json
}

@test "--after an unknown job is refused" {
	errand run -- true
	for after in 2 1,99 nameless '' ','; do
		refused . errand run --after "$after" -- true
	done
	assert_gives .id 1 errand jobs --json
}

@test "gc keeps a job that a queued one is to run after" {
	errand run -w -- true
	errand run -- gate go
	errand run --after 1,2 -- echo last
	errand gc --older-than 0
	open_gate go
	assert_prints last errand wait 3
}

## Batches

@test "--each takes every line as text, and skips empty ones" {
	items=('two  words' ' padded ' "it's \"quoted\"" '$(touch x) `touch x`; *' 'back\slash' '{}' -n)
	{
		printf '%s\n\n' "${items[@]}"
		printf 'windows\r\n\r\nunfinished'
	} >list
	assert_prints "$(seq 9)" errand run --each -- printf '[%s]' <list
	assert_prints "$(printf '[%s]' "${items[@]}" windows unfinished)" errand wait
	assert [ ! -e x ]
}

@test "--each puts the line in place of every {}, once" {
	echo 'a{}&' | errand run --each -- echo {} 'x{}y{}' end
	assert_prints 'a{}& xa{}&ya{}& end' errand wait
}

@test "--each passes over a byte order mark" {
	assert_prints '[one]' errand run --each -w -- printf '[%s]' < <(printf '\357\273\277one\r\n')
}

@test "--each -0 keeps line ends and bytes that are not UTF-8" {
	printf 'a\nb\0\0c\r\0\377\0' | errand run --each -0 -- printf '[%s]'
	errand wait | cmp - <(printf '[a\nb][c\r][\377]')
}

@test "--each fills an agent's prompt" {
	install_parrot
	printf '%s\n' a.c '$(b) c.c' | errand run --each -a parrot 'review {} twice'
	echo d.c | errand run --each -a parrot review
	assert_json_lines "$(errand wait --json)" 'map(.result | rtrimstr("\n")) |
		.[:2] == ["review a.c twice", "review $(b) c.c twice"] and (.[2] | test("^review\\s+d.c$"))'
}

@test "--each makes all of its jobs or none" {
	printf 'fine\nnot\0fine\n' >list
	refused 'NUL|-0' errand run --each -- touch <list
	{ echo fine && head -c 3000000 /dev/zero | tr '\0' x; } >list
	refused 'line 2' errand run --each -- touch <list
	assert_prints '' errand jobs --json
	assert [ ! -e fine ]
}

@test "--each with no lines makes no job" {
	run --separate-stderr errand run --each -- touch ran <<<$'\n\r'
	assert_output ''
	assert_prints '' errand jobs --json
}

@test "--each -w prints in the order of the lines, and exits as the first failure" {
	run -3 --separate-stderr errand run --each -w -- sh -c 'echo "$0"; exit "$0"' <<<$'0\n3\n4'
	assert_output $'0\n3\n4'
}

@test "--each with a key gives the same jobs again" {
	assert_prints $'1\n2' errand run --each --key 'lint {}' -- echo <<<$'a\nb'
	assert_prints $'1\n2' errand run --each --key 'lint {}' -- echo <<<$'a\nb'
}

## The progress line

@test "a long wait shows one line of progress on a terminal, and none elsewhere" {
	errand run -- gate one echo one
	errand run -- gate two echo two
	spawn_asleep piped wait 1 2 2>said
	spawn script -qfec 'errand wait 1 2' /dev/null >screen </dev/null
	terminal=$!
	await grep -q '0.*2' screen
	open_gate one
	await grep -qE '1( of |/)2' screen
	assert_equal "$(grep -v -e completed -e one screen | tr -cd '\n')" ''
	open_gate two
	wait "$terminal"
	wait "$waiter"
	assert_equal "$(wc -l <screen)" 7 # two headings and results, the sum, and two gaps
	assert_equal "$(grep -cv '^[[:print:]]* completed [[:print:]]*$' said)" 0
}

## Launchers

@test "--via puts a launcher's words before the job's, with no shell" {
	setting 'launcher show' command "printf '[%s]' 'two words' \$HOME"
	assert_prints '[two words][$HOME][job][a; b]' errand run -w --via show -- job 'a; b'
}

@test "prompt, environment, exit code and agents work through a launcher" {
	setting 'launcher marked' command 'env MARK=yes'
	run -7 --separate-stderr errand run -w --via marked -p hello -- \
		sh -c 'cat; echo " $MARK $ERRAND_JOB"; exit 7'
	assert_output 'hello yes 1'
	install_parrot
	assert_prints hello errand run -w --via marked -a parrot hello
}

@test "cancel ends a launcher and what it launched" {
	setting 'launcher apart' command 'setsid -fw'
	errand run --via apart -- gate never
	await at_gate never
	errand cancel 1
	assert dead "$(<"$GATES/never.reached")"
}

@test "an unknown launcher is refused, and a missing one never lets the job run without it" {
	refused nowhere errand run --via nowhere -- touch ran
	setting 'launcher broken' command no-such-launcher
	run -127 errand run -w --via broken -- touch ran
	assert_output --partial no-such-launcher
	assert [ ! -e ran ]
}

@test "srun's word of a signal counts however much of the job's stderr follows it" {
	cat >"$TEST_DIR/bin/srun" <<-'END'
		#!/bin/sh
		echo @errand-started
		{ printf 'unfinished'; echo "srun: error: node: task 0: $ENDING"; seq 50000; } >&2
		exit 137
	END
	chmod +x "$TEST_DIR/bin/srun"
	ENDING=Killed errand run --via slurm -- true
	ENDING='Exited with exit code 137' errand run --via slurm -- true
	assert_gives '"\(.reason):\(.signal // .exit_code)"' 'signal:9' errand wait --json 1
	assert_gives '"\(.reason):\(.signal // .exit_code)"' 'exit:137' errand wait --json 2
}

@test "two parents that each hold the pool that the other's child needs both complete" {
	errand limit a 1
	errand limit b 1
	errand run --pool a -- gate both errand run -w --pool b -- echo one
	errand run --pool b -- gate both errand run -w --pool a -- echo two
	await at_gate both 2
	open_gate both
	assert_equal "$(errand wait --timeout 30 1 2)" $'one\ntwo'
}

@test "a report for a model lists the start of a long queue, and counts the rest" {
	errand pause
	seq 130 | errand run --each -- true
	run -0 errand jobs --format markdown
	assert_equal "$(grep -c '^- job ' <<<"$output")" 100
	assert_line --partial '- job 100 queued'
	assert_line '- and 30 more'
}
