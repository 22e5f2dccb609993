#!/usr/bin/env bats
# Who sees a job, who may stop it, and who hears of it.
# shellcheck disable=SC2016 # jobs expand their own variables
# shellcheck disable=SC2154 # run sets $stderr, and spawn_asleep $waiter
# shellcheck disable=SC2030,SC2031 # each test is a subshell

load helper
load notices

# Jobs 1, 2 and 3, each started by the one before, and held at the gates one, two and three.
three_generations() {
	echo 'errand run -- gate three echo third; gate two echo second' >second
	errand run -- sh -c 'errand run -- sh second >&2; gate one echo first'
	await at_gate one
	await at_gate two
	await at_gate three
}

## Scope

@test "the caller is --owner, else ERRAND_OWNER, else nobody" {
	as ann errand run --owner bob -- true
	as ann errand run -- true
	errand run -- true
	assert_gives '.id + ":" + .owner' '1:bob 2:ann 3:' errand jobs -A --json
	assert_gives .id 1 as ann errand jobs --json --owner bob
	assert_gives .id 2 as ann errand jobs --json
	assert_gives .id 3 errand jobs --json
}

@test "another owner's job is not found, by any command" {
	as ann errand run -p a -- gate go cat
	as ann errand run -p a -- cat
	await_settled 2
	for caller in bob ''; do
		for command in 'show 1' 'logs 1' 'wait 1' 'steer 1 x' 'interrupt 1' 'result 2' 'wait 2' \
			'resume 2 x' 'redeliver 2' 'rm 2' 'run --after 2 true'; do
			# shellcheck disable=SC2086 # a command and its arguments
			refused '[12]' as "$caller" errand $command
		done
		run as "$caller" errand cancel --json 1
		assert_line --partial '"not_found"'
		as "$caller" errand cancel --all
		assert_prints '' as "$caller" errand wait
		assert_prints '' as "$caller" errand inbox
		assert_prints '' as "$caller" errand history --json
	done
	open_gate go
	assert_prints aa as ann errand wait
}

@test "a person's not_found suggests -A, and a job's does not" {
	as ann errand run -- true
	refused ' -A' errand show 1
	run -125 errand run -w -- errand show 1
	refute_output --partial ' -A'
}

@test "a listing notes on stderr how many jobs run for others" {
	as ann errand run -- gate never
	as bob errand run -- gate never
	await at_gate never 2
	for form in '' --json; do
		run -0 --separate-stderr errand jobs $form
		assert_output ''
		assert_regex "$stderr" '2 .*other'
	done
	run -0 --separate-stderr errand jobs -A
	assert_equal "$stderr" ''
	assert_output --regexp 'ann.*bob'
}

@test "for nobody, wait and cancel --all keep to the terminal session, and inbox has them all" {
	setsid -w errand run -- gate there echo there
	errand run -- echo here
	assert_prints here errand wait
	errand run -- gate never
	assert_gives '.id, .outcome' '3 cancelled' errand cancel --all --json
	assert_gives .id '1 2 3' errand jobs --json
	open_gate there
	await_state 1 completed
	assert_prints '' errand wait
	assert_prints there errand inbox
}

@test "an id, or a named owner, reaches across terminal sessions" {
	setsid -w errand run -- echo unowned
	assert_prints unowned errand wait 1
	as ann setsid -w errand run -- echo owned
	assert_prints owned as ann errand wait
}

@test "-A reads another owner's result without consuming it" {
	as ann errand run -- echo hers
	assert_prints hers errand wait -A 1
	assert_prints hers errand wait --all-owners
	assert_prints hers errand inbox -A
	assert_prints hers errand result -A 1
	assert_gives '.notice, .handover' '1.1 recovered' as ann errand inbox --json
}

@test "wait -A does not hold back another owner's push" {
	as ann errand run --notify 'cat >>got' -- gate go
	await at_gate go
	spawn_asleep out wait -A 1
	suspend_process "$waiter"
	open_gate go
	await has_lines got 1
}

@test "cancel -A suppresses the caller's own notices only" {
	as ann errand run -- gate never
	as bob errand run -- gate never
	assert_gives .outcome 'cancelled cancelled' as bob errand cancel -A --all --json
	assert_gives '.state, .reason' 'cancelled cancel' as ann errand inbox --json
	assert_job 2 '.delivery.state == "suppressed"'
}

@test "inside a job -A only lists, and --owner is refused" {
	as ann errand run -- gate never
	assert_gives .id '1 2' errand run -w -- errand jobs -A --json
	for command in 'cancel -A 1' 'cancel -A --all' 'interrupt -A 1' 'jobs --owner ann' \
		'run --owner ann true'; do
		# shellcheck disable=SC2086 # a command and its arguments
		run -125 errand run -w -- errand $command
		assert_output --regexp '(-A|--owner)'
	done
	assert_job 1 '.state == "running"'
}

@test "owners' names are text, and similar ones stay apart" {
	names=(a/b a_b a%2fb A/B .. 'two words' é "$(printf 'x%.0s' {1..200})"{1,2})
	for name in "${names[@]}"; do
		as "$name" errand run --name same --key same -- echo "$name"
	done
	for name in "${names[@]}"; do
		assert_prints "$name" as "$name" errand wait same
	done
}

## owner

@test "owner show names the caller, and owner list every owner" {
	as ann errand owner open
	as bob errand run -- true
	assert_gives .owner ann as ann errand owner show --json
	assert_gives .owner null errand owner show --json
	assert_gives .owner job:2 errand run -w -- errand owner show --json
	run -0 errand owner list
	assert_line --partial ann
	assert_line --partial bob
}

@test "owner open --notify also pushes what was already pending" {
	export ERRAND_OWNER=ann
	errand run -- echo hi
	await idle
	errand owner open --notify 'cat >>got'
	await has_lines got 1
	assert_gives .notice 1.1 cat got
}

@test "owner open again replaces a notify command that does not work" {
	export ERRAND_OWNER=ann
	setting delivery backoff 20ms
	errand owner open --notify false
	errand run -- echo hi
	await job_is 1 '.delivery.last_error != null'
	errand owner open --notify 'cat >>got'
	await has_lines got 1
}

@test "owner close cancels the owner's jobs and theirs, and no one else's" {
	as ann three_generations
	as ann errand run --after 1 -- true
	as bob errand run -- gate never
	as ann errand owner close
	assert_gives 'select(.id != "5") | .state + ":" + .reason' \
		'cancelled:owner cancelled:owner cancelled:owner cancelled:owner' errand jobs -A --json
	assert dead "$(<"$GATES/three.reached")"
	await_state 5 running
}

@test "owner close stops its pushes and loses no result, and the owner can open again" {
	export ERRAND_OWNER=ann
	setting delivery backoff 20ms
	errand run --notify false -- echo hi
	await job_is 1 '.delivery.last_error != null'
	errand owner close
	await idle
	errand owner open
	assert_prints hi errand wait
	assert_prints again errand run -w -- echo again
}

## Cancelling

@test "cancel reports cancelled, already_completed or not_found for each id" {
	errand run -- gate never
	errand run -- echo finished
	await_settled 2
	run --separate-stderr errand cancel --json 1 2 99
	assert_json_lines "$output" 'map({(.id): .outcome}) | add ==
		{"1": "cancelled", "2": "already_completed", "99": "not_found"}'
	assert_ending 1 cancelled cancel
	assert_prints finished errand wait
}

@test "an owner is not told of a job that it cancelled, running or queued" {
	errand limit 1
	errand run --notify 'cat >>got' -- gate never
	errand run --notify 'cat >>got' -- touch ran
	await at_gate never
	errand cancel 2 1
	await drained
	assert_gives .delivery.state 'suppressed suppressed' errand jobs --json
	assert_prints '' errand inbox --json
	assert_prints '' errand wait --json
	assert [ ! -e got ]
	assert [ ! -e ran ]
}

@test "a waiter learns that its job was cancelled" {
	errand run -- gate never
	spawn_asleep out wait --json
	errand cancel 1
	reap "$waiter"
	assert_equal "$status" 1
	assert_gives .state cancelled cat out
}

@test "cancelling a later turn leaves an earlier turn's notice pending" {
	errand run -p true -- sh
	await_settled 1
	errand resume 1 'gate never'
	errand cancel 1
	assert_gives '.notice, .state' '1.1 completed' errand inbox --json
}

@test "cancelling a job cancels and names its descendants, which are dead on return" {
	three_generations
	run -0 errand cancel --json 1
	for gate in one two three; do
		assert dead "$(<"$GATES/$gate.reached")"
	done
	assert_json_lines "$output" 'map({(.id): .outcome}) | add ==
		{"1": "cancelled", "2": "cancelled", "3": "cancelled"}'
	assert_gives .reason 'cancel owner owner' errand jobs -A --json
	assert_prints '' errand inbox --json
}

@test "cancelling reaches a descendant whose own parent has ended" {
	three_generations
	open_gate two
	await_settled 2
	errand cancel 1
	assert_gives .state 'cancelled completed cancelled' errand jobs -A --json
}

@test "a job whose child is cancelled from outside is told, and goes on" {
	errand run -- sh -c 'errand run -- gate never >&2; errand wait --json; exit 0'
	await at_gate never
	errand cancel -A 2
	errand wait 1 >out
	assert_gives '.notice, .state' '2.1 cancelled' cat out
}

@test "a job that is being cancelled can start no more" {
	errand run -- sh -c 'trap "errand run -- true 2>why; echo \$? >code; exit" TERM; gate never & wait'
	await at_gate never
	errand cancel 1
	assert_prints 125 cat code
	assert grep -q cancel why
	assert_gives .id 1 errand jobs -A --json
}

@test "a job can cancel its children, but neither itself nor its parent" {
	cat >child <<-'END'
		errand run -- gate never
		errand cancel 1
		errand cancel 2
		errand cancel --all
	END
	errand run -w -- errand run -w -- sh child
	assert_gives .state 'completed completed cancelled' errand jobs -A --json
	assert_prints '' errand inbox --json
}

## Jobs that start jobs

@test "a job owns the jobs that it starts, and sees only those" {
	export ERRAND_OWNER=ann
	errand run -- sh -c 'errand run -- echo inner >&2; gate go; errand jobs --json; errand wait --json'
	await at_gate go
	await_settled 2
	assert_job 2 '.owner == "job:1" and .parent == "1"'
	assert_gives .id 1 errand jobs --json
	assert_prints '' errand inbox
	open_gate go
	assert_gives '.id, .notice' '2 null 2 2.1' errand wait
	assert_prints '' errand inbox
}

@test "a job is known as the caller with its environment wiped, even from a new session" {
	errand run -w -- sh -c 'env -i ERRAND_SPOOL="$ERRAND_SPOOL" PATH="$PATH" \
		setsid sh -c "errand run -- true & wait"; errand wait'
	assert_job 2 '.owner == "job:1" and .parent == "1"'
}

@test "a job's notices pass to the nearest live ancestor, then to the first owner" {
	export ERRAND_OWNER=ann
	three_generations
	open_gate two
	await_settled 2
	assert_job 3 '.owner == "job:1" and .parent == "2" and .state == "running"'
	assert_prints '' errand inbox
	open_gate one
	await_settled 1
	assert_job 3 '.owner == "ann" and .parent == "2" and .state == "running"'
	assert_gives '.id, .remaining' '2 1' errand wait --json 2
	open_gate three
	assert_gives .id '1 3' errand wait --json
}

@test "an ancestor collects what its child left behind" {
	errand run -- sh -c 'errand run -w -- errand run -- gate go echo third >&2; gate go errand wait'
	await at_gate go 2
	open_gate go
	assert_prints third errand wait
	assert_prints '' errand inbox
}

@test "children run on when their parent is killed or lost, and the first owner hears" {
	export ERRAND_OWNER=ann
	errand owner open --notify 'cat >>got'
	three_generations
	kill -KILL "$(field 1 .pid)" "$(field 2 .keeper_pid)"
	await has_lines got 2
	open_gate three
	await drained
	assert_json_lines "$(<got)" 'sort_by(.id) | map(.reason) == ["signal", "lost", null]'
}

@test "a pending notice that passes up is pushed as its parent's was" {
	errand run --notify 'cat >>got' -- sh -c 'errand run -- echo inner; gate go'
	await at_gate go
	await_settled 2
	open_gate go
	await drained
	assert_json_lines "$(<got)" 'map(.notice) | sort == ["1.1", "2.1"]'
}

@test "a notice still passes up after its parent's record was collected" {
	export ERRAND_OWNER=ann
	errand run -w -- errand run -- echo inner
	await_settled 2
	errand gc --older-than 0
	assert_prints inner errand wait
}

@test "a script that submits itself is refused a fourth level, with the reason" {
	echo 'errand run -- sh again 2>>why' >again
	sh again
	await_state 1 completed
	await_state 2 completed
	await_settled 3
	assert_gives '.parent, .exit_code' 'null 0 1 0 2 125' errand jobs -A --json
	assert grep -q 'depth' why
}

@test "the depth is a setting, and neither a wiped environment nor another owner hides it" {
	setting limits depth 1
	run -125 errand run -w -- env -u ERRAND_JOB -u ERRAND_OWNER errand run -- true
	assert_output --partial depth
	run -125 errand run -w -- env -u ERRAND_JOB ERRAND_OWNER=ann errand run -- true
	assert_output --partial depth
}

## Names and keys

@test "a name stands for its owner's latest job of that name" {
	errand run --name build -- echo old
	errand run --name build -p new -- cat
	as ann errand run --name build -- echo hers
	assert_prints new errand wait build
	errand resume build newer
	assert_prints newer errand wait build
	assert_prints new errand result build.1
	assert_prints hers as ann errand wait build
	refused build as bob errand wait build
	assert_prints old errand wait
}

@test "a name that could be taken for anything else is refused" {
	for name in '' 1 2x -x _x a.b 'a b' a,b a/b é; do
		refused name errand run --name="$name" -- true
	done
	assert_prints 1 errand run --name Az_0-9 -- true
}

@test "the same owner and key give the same job, running or settled" {
	work=(sh -c 'echo >>ran; gate go echo result')
	assert_prints 1 errand run --key 'fix a/b' -- "${work[@]}"
	assert_prints 1 errand run --key 'fix a/b' -- "${work[@]}"
	open_gate go
	errand wait
	assert_prints 1 errand run --key 'fix a/b' -- "${work[@]}"
	assert_prints result errand run -w --key 'fix a/b' -- "${work[@]}"
	assert_equal "$(wc -l <ran)" 1
	assert_prints 2 errand run --key 'fix a/c' -- true
	assert_prints 3 as ann errand run --key 'fix a/b' -- true
}

@test "twenty racing submits with one key make one job" {
	seq 20 | xargs -P 20 -I{} errand run --key once -- sh -c 'echo >>ran' >ids
	assert_equal "$(uniq -c ids | xargs)" '20 1'
	errand wait
	assert_equal "$(wc -l <ran)" 1
}

@test "a key whose job was removed starts a new one" {
	errand run -w --key once -- true
	errand rm 1
	assert_prints 2 errand run --key once -- true
}

## History

@test "history has one line for each of the owner's jobs, and outlives gc" {
	export ERRAND_OWNER=ann
	errand run --name lint --label $'two\nlines' --intent 'keep it tidy' --category ci -- false
	run -1 errand wait
	errand run -- gate never
	as bob errand run -- true
	await at_gate never
	errand gc --older-than 0
	refused 1 errand show 1
	assert_gives '.id, .state, .name, .intent, .category' \
		'1 failed lint keep it tidy ci 2 running null null null' errand history --json
	run errand history
	assert_equal "${#lines[@]}" 3
	assert_line --regexp 'lint +failed.*two.*lines'
	assert_equal "$(errand history --format markdown | grep -c '^- job')" 2
}

@test "history keeps an owner's last 100" {
	as bob errand run -- true
	export ERRAND_OWNER=ann
	seq 103 | errand run --each -w -- true
	errand run -w -- true
	assert_gives .id "$(seq -s' ' 6 105)" errand history --json
	errand gc --older-than 0
	assert_gives '.id + .state' "$(seq -s' ' -f %gcompleted 6 105)" errand history --json
	assert_gives .id 1 as bob errand history --json
}

@test "the name nobody, as owner show prints it, is nobody" {
	id=$(ERRAND_OWNER=$(errand owner show) errand run -- echo hi)
	assert_job "$id" '.owner == null'
}

@test "opening an owner again keeps what is not given" {
	export ERRAND_OWNER=lead
	errand owner open --team
	assert_json "$(errand owner open --json --notify cat)" '.team and .notify == "cat"'
	assert_json "$(errand owner open --json --team)" '.team and .notify == "cat"'
	assert_json "$(errand owner open --json --notify '')" '.team and .notify == null'
}

@test "gc forgets an owner that has long had no job, unless it has a push" {
	errand run --owner gone -w -- true
	errand run --owner unread -- true
	errand owner open editor --notify cat
	await_settled 2
	errand gc --older-than 0
	touch -d '40 days ago' "$ERRAND_SPOOL"/owners/*/* "$ERRAND_SPOOL"/owners/*
	errand gc
	assert_equal "$(cd "$ERRAND_SPOOL/owners" && echo *)" 'editor unread'
}

@test "nobody cannot be closed, which would cancel other terminals' jobs" {
	setsid -w errand run -- gate held
	refused 'cancel --all' errand owner close
	await_state 1 running
}

@test "owner list refuses a name, which it would ignore" {
	refused 'takes no name' errand owner list someone
}

@test "a job is known by its keeper, though it hides its variables and names an owner" {
	local hidden='env -u ERRAND_JOB -u ERRAND_TOKEN ERRAND_OWNER=other errand run -- true'
	errand run -w -- sh -c "$hidden; setsid -w sh -c '$hidden; :'; :"
	errand run -w -- sh -c "setsid -w sh -c '(gate orphaned $hidden; touch asked) &'
		touch leaderless; until [ -e asked ]; do sleep 0.05; done" &
	local job=$!
	await test -e leaderless
	open_gate orphaned
	wait "$job"
	assert_json_lines "$(errand jobs -A --all --json)" 'map(.parent) == [null, "1", "1", null, "4"]'
}
