# errand's own processes: when they live, what they end, and what their death costs.
# `errand_pids` and files are watched where a command would itself set recovery off.
# shellcheck disable=SC2016,SC2154 # jobs expand their own variables; run sets $stderr
load helper

# kill_together PID...: stopped first, so that none can restart another.
kill_together() {
	local pid
	kill -STOP "$@"
	kill -KILL "$@"
	for pid; do await dead "$pid"; done
}

# kill_roles ROLE...: the one process of each. Leaves the last pid in $one.
kill_roles() {
	local role pids=()
	for role; do
		await has_one "$role"
		pids+=("$one")
	done
	kill_together "${pids[@]}"
}

kill_all_of_errand() {
	local pids
	mapfile -t pids < <(errand_pids)
	kill_together "${pids[@]}"
}

assert_all_dead() {
	local pid
	while read -r pid; do
		assert dead "$pid"
	done <"$GATES/$1.reached"
}

# Its four processes arrive at the gate `tree`: in its group, in a session of their own, and
# orphaned.
TREE='gate tree & setsid gate tree & (setsid gate tree &); exec gate tree'

@test "the runner is killed: a job keeps its true exit code, and the queue goes on" {
	errand limit 1
	errand run -- sh -c 'echo before; gate go; echo after; exit 7'
	errand run -- sh -c 'echo ran >>ran'
	await at_gate go
	kill_roles runner
	open_gate go
	await test -s ran
	run -7 --separate-stderr errand wait
	assert_output $'before\nafter'
	assert_equal "$(<ran)" ran
}

@test "the runner is killed again and again: there is one new one each time" {
	errand run -- gate go
	await at_gate go
	for _ in 1 2 3; do
		kill_roles runner
		await has_one runner "$one"
	done
	open_gate go
	errand wait 1
}

@test "the sentinel is killed: it is replaced" {
	errand run -- gate never
	kill_roles sentinel
	await has_one sentinel "$one"
}

@test "runner and sentinel are killed together: the queue goes on" {
	errand limit 1
	errand run -- gate go
	errand run -- touch ran
	await at_gate go
	kill_roles runner sentinel
	open_gate go
	await test -e ran
	errand wait
}

@test "a wait goes on through the runner's death" {
	spawn errand run -w -- gate go echo through >got
	local waiter=$!
	await at_gate go
	kill_roles runner
	open_gate go
	reap "$waiter"
	assert_equal "$status $(<got)" '0 through'
}

@test "a keeper is killed: its tree dies, its job is lost, and no other is touched" {
	errand limit 2
	errand run -- sh -c "echo partial; $TREE"
	errand run -- sh -c '(setsid gate other &); gate go'
	errand run -- touch ran
	await at_gate tree 4
	await at_gate other
	await test -s "$ERRAND_SPOOL/files/1/1.1.out"
	kill_together "$(field 1 .keeper_pid)"
	await test -e ran
	assert_all_dead tree
	assert alive "$(<"$GATES/other.reached")"
	run -1 --separate-stderr errand wait 1
	assert_output partial
	assert_ending 1 interrupted lost
	assert_job 1 '.exit_code == null'
	open_gate go
	errand wait 2
}

@test "a keeper is killed: a child that cleared its environment dies too" {
	errand run -- sh -c '(setsid env -i GATES="$GATES" PATH="$PATH" gate tree &); exec gate tree'
	await at_gate tree 2
	kill_together "$(field 1 .keeper_pid)"
	await_state 1 interrupted
	assert_all_dead tree
}

@test "a keeper is killed under a restarted runner, which is not its orphans' reaper" {
	errand run -- sh -c "$TREE"
	await at_gate tree 4
	kill_roles runner
	await has_one runner "$one"
	kill_together "$(field 1 .keeper_pid)"
	await grep -rqs reason=lost "$ERRAND_SPOOL/unread"
	assert_all_dead tree
}

@test "everything is killed: the next command recovers, and nothing runs twice" {
	errand limit 1
	errand run -- echo finished
	errand run -- sh -c "echo second >>ran; $TREE"
	errand run -- sh -c 'echo third >>ran'
	await at_gate tree 4
	await has_one keeper
	kill_all_of_errand
	assert no_errand_runs
	errand jobs
	await grep -q third ran
	assert_all_dead tree
	run -1 --separate-stderr errand wait
	assert_output finished
	assert_ending 2 interrupted lost
	assert_ending 3 completed
	assert_equal "$(<ran)" $'second\nthird'
}

@test "everything but a waiter is killed: it recovers the spool" {
	spawn errand run -w -- gate never
	local waiter=$!
	await at_gate never
	kill_roles runner sentinel keeper
	reap "$waiter"
	assert_equal "$status" 1
	assert_ending 1 interrupted lost
}

@test "runners killed amid a burst of jobs lose none and repeat none" {
	errand limit 2
	local runner
	for n in {1..30}; do
		errand run -- sh -c "echo $n >>ran"
		((n % 5 == 0)) || continue
		for runner in $(errand_pids runner); do kill -KILL "$runner" || true; done
	done
	errand wait
	assert_equal "$(sort -n ran)" "$(seq 30)"
}

@test "a killed waiter loses no result" {
	spawn errand run -w -- gate go echo kept
	local waiter=$!
	await at_gate go
	kill -KILL "$waiter"
	reap "$waiter"
	open_gate go
	run -0 --separate-stderr errand wait 1
	assert_output kept
}

@test "a job outlives its submitter's session" {
	run setsid -w sh -c 'errand run -- gate go echo lived; kill -KILL 0'
	open_gate go
	run -0 --separate-stderr errand wait 1
	assert_output lived
}

@test "cancel ends a whole tree, through setsid, orphaning and env -i" {
	errand run -- sh -c '(setsid env -i GATES="$GATES" PATH="$PATH" gate tree &); '"$TREE"
	await at_gate tree 5
	errand cancel 1
	assert_all_dead tree
}

@test "what a finished job left running is ended, and gets TERM first" {
	errand run -- sh -c '(setsid env -i GATES="$GATES" PATH="$PATH" \
		sh -c "trap \"touch warned; exit\" TERM; gate tree & wait" &); gate go'
	await at_gate tree
	open_gate go
	errand wait 1
	assert_all_dead tree
	assert [ -e warned ]
}

@test "a stopped job is continued, so that it can act on TERM" {
	errand run -- sh -c 'trap "touch warned; exit" TERM; gate tree & wait'
	await at_gate tree
	suspend_process "$(field 1 .pid)"
	errand cancel 1
	assert [ -e warned ]
}

@test "a tree that ignores TERM and keeps forking is killed after the grace" {
	setting watchdog grace 300ms
	errand run -- sh -c 'trap "" TERM
		while :; do setsid sh -c "echo \$\$ >>$GATES/tree.reached; exec sleep 600" & sleep 0.02
		done'
	await at_gate tree 3
	errand cancel 1
	assert_all_dead tree
	assert_ending 1 cancelled cancel
}

@test "a job's orphans are reaped while it runs" {
	errand run -- sh -c '(gate orphan &); gate never'
	await at_gate orphan
	open_gate orphan
	await test ! -e "/proc/$(<"$GATES/orphan.reached")"
}

@test "a job that signals its own group harms nothing of errand's" {
	run -137 errand run -w -- sh -c 'kill -KILL 0'
	assert_ending 1 failed signal
}

@test "with nothing to do no process is left, and reading starts none" {
	errand run -- echo undelivered
	await_settled 1
	AWAIT_SECONDS=5 await no_errand_runs
	errand jobs
	errand show 1
	errand logs 1
	errand status
	assert no_errand_runs
	run -0 --separate-stderr errand wait
	assert_output undelivered
}

all_sleep_through() {
	local pids
	pids=$(errand_pids | sort)
	# shellcheck disable=SC2086 # a list of pids
	sleeps_through "$1" $pids && [[ $(errand_pids | sort) == "$pids" ]]
}

@test "with idle jobs running, queued and waited for, nothing wakes up" {
	errand limit 2
	for _ in 1 2 3; do errand run -- sleep 600; done
	spawn errand wait
	spawn errand logs -f 1
	await_state 2 running
	AWAIT_SECONDS=8 await all_sleep_through 3
}

@test "a runner that a job started for another spool outlives that job" {
	local other=$TEST_DIR/spool-other
	errand run -- sh -c 'ERRAND_SPOOL=$1 errand run -- gate inner echo spared; gate outer' - "$other"
	await at_gate inner
	local runner
	runner=$(ERRAND_SPOOL=$other errand_pids runner)
	open_gate outer
	errand wait 1
	assert alive "$runner"
	open_gate inner
	run -0 --separate-stderr env ERRAND_SPOOL="$other" errand wait -A 1
	assert_output spared
}

@test "that runner also outlives the death of the keeper that adopted it" {
	local other=$TEST_DIR/spool-other
	errand run -- sh -c 'ERRAND_SPOOL=$1 errand run -- gate inner echo spared; gate outer' - "$other"
	await at_gate inner
	await at_gate outer
	kill_together "$(field 1 .keeper_pid)"
	await_state 1 interrupted
	open_gate inner
	run -0 --separate-stderr env ERRAND_SPOOL="$other" errand wait -A 1
	assert_output spared
}

@test "a runner is not started inside an agent's sandbox" {
	refused 'sandbox.*errand mcp' env CODEX_SANDBOX=seatbelt errand run -- true
	assert no_errand_runs
	assert_equal "$(errand run -- gate never)" 1
	run -0 env CODEX_SANDBOX=seatbelt errand run -w -- echo outside
	assert_output outside
}
