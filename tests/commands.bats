# The commands that look at jobs and tidy up after them, and what all commands have in common.
# shellcheck disable=SC2016,SC2154 # jobs expand their own variables; run sets $stderr
load helper

COMMANDS=(run wait jobs show result logs cancel limit status gc rm shutdown)

assert_ids() {
	assert_equal "$(errand jobs --all --json | jq -rs 'map(.id | tonumber) | sort | join(" ")')" "$1"
}

@test "--version names the program and its version" {
	run -0 errand --version
	assert_output --regexp '^errand [0-9]+\.[0-9]+\.[0-9]+$'
}

@test "--help lists every command, each has its own, and none makes a spool" {
	local command overview
	overview=$(errand --help)
	for command in "${COMMANDS[@]}"; do
		assert grep -qw "$command" <<<"$overview"
		run -0 --separate-stderr errand "$command" --help
		assert_output --partial "errand $command"
		assert_equal "$stderr" ''
	done
	assert [ ! -e "$ERRAND_SPOOL" ]
}

@test "an unknown command or option is refused by name" {
	refused 'frobnicate.*; ' errand frobnicate
	for command in "${COMMANDS[@]}"; do
		refused '--frobnicate.*; ' errand "$command" --frobnicate
	done
	run -125 errand
}

@test "a bad request makes no job and uses no id" {
	refused '; ' errand run
	refused '; ' errand run --
	refused '--timeout.*; ' errand run --timeout
	for bad in soon -1 '' 5x 1e99 99999999999999999999h; do
		refused "$bad.*; " errand run --timeout "$bad" -- true
		refused "$bad.*; " errand run --max-output "$bad" -- true
	done
	refused 'no-such-agent.*; ' errand run -a no-such-agent hello
	assert_ids ''
	run -0 errand run -- true
	assert_output 1
}

@test "a refusal stays one line, whatever it quotes" {
	refused 'a.*b' errand run --timeout $'a\nb' -- true
	refused 'a.*b' errand show $'a\nb'
	refused 'a.*b' errand $'a\nb'
}

@test "an unknown, malformed or missing id is refused" {
	errand run -w -- true
	for command in wait show result logs rm; do
		for id in 2 0 1.2 1x ../1 99999999999999999999999; do
			refused "; " errand "$command" "$id"
		done
	done
	for command in show result logs rm cancel; do
		refused '; ' errand "$command"
	done
	assert_ids 1
}

@test "bad operands of the other commands are refused" {
	refused '; ' errand limit -1
	refused '; ' errand limit 1.5
	refused '; ' errand limit a b c
	refused 'never.*; ' errand gc --older-than never
	refused 'never.*; ' errand wait --timeout never
	refused '; ' errand status extra
	refused '; ' errand shutdown extra
}

@test "wait prints results in argument order, and exits as the first that failed" {
	errand run -- sh -c 'echo a; exit 3'
	errand run -- sh -c 'echo b; exit 4'
	errand run -- echo c
	run -4 --separate-stderr errand wait 3 2 1
	assert_output $'c\nb\na'
	assert_equal "${#stderr_lines[@]}" 3
}

@test "wait with no id hands over each result once" {
	errand run -- echo a
	errand run -- echo b
	run -0 --separate-stderr errand wait
	assert_output $'a\nb'
	run -0 --separate-stderr errand wait
	assert_output ''
}

@test "wait --timeout gives 124 and leaves the job alone" {
	errand run -- gate go
	run -124 errand wait --timeout 100ms 1
	open_gate go
	run -0 errand wait 1
}

@test "cancel says what became of each job" {
	errand limit 1
	errand run -- true
	errand run -- gate never
	errand run -- touch ran
	await at_gate never
	run --separate-stderr errand cancel --json 1 3 2 9
	assert_json_lines "$output" 'map({(.id): .outcome}) | add ==
		{"1": "already_completed", "2": "cancelled", "3": "cancelled", "9": "not_found"}'
	assert_job 1 '.delivery.state == "pending"'
	assert_job 2 '.delivery.state == "suppressed"'
	assert [ ! -e ran ]
}

@test "jobs lists each job with its state, and nothing in an empty spool" {
	run -0 --separate-stderr errand jobs --json
	assert_output ''
	errand run -w -- true
	errand run -- gate never
	await at_gate never
	run -0 errand jobs
	assert_line --regexp '^ *1 .*completed.*true'
	assert_line --regexp '^ *2 .*running.*gate never'
}

@test "jobs shows the live, the undelivered and the 20 latest; --all shows the rest" {
	errand run -- gate never
	errand run -- true
	for _ in {3..25}; do errand run -w -- true; done
	assert_json_lines "$(errand jobs --json)" 'map(.id | tonumber) | sort == [1, 2, range(6; 26)]'
	assert_ids "$(echo {1..25})"
}

@test "a label cannot break a listing or drive the terminal" {
	errand run -w --label $'one\ntwo\033[2J' -- true
	run -0 errand jobs
	assert_line --regexp 'one.*two'
	refute_output --partial $'\033'
	run -0 errand show 1
	refute_output --partial $'\033'
}

@test "show has every documented field, with null for what is unknown" {
	errand run -w -- true
	assert_job 1 '["id", "state", "reason", "error", "exit_code", "signal", "owner", "parent",
		"name", "title", "label", "intent", "category", "agent", "model", "session_id", "turn",
		"attempts", "pid", "keeper_pid", "created_at", "started_at", "ended_at", "stale",
		"worktree", "progress", "delivery"] - keys == []'
	assert_job 1 '["last_at", "tool_calls", "requests", "tokens", "cost", "context_tokens",
		"context_window", "stage", "percent"] - (.progress | keys) == []'
	assert_job 1 '.id == "1" and .turn == 1 and (.attempts | length) == 1 and .stale == false'
	assert_job 1 '[.signal, .owner, .agent, .progress.tokens, .progress.cost] | all(. == null)'
	assert_job 1 '[.created_at, .started_at, .ended_at] | . == sort and
		all(test("^\\d{4}-\\d\\d-\\d\\dT\\d\\d:\\d\\d:\\d\\d(\\.\\d+)?(Z|[+-]\\d\\d:\\d\\d)$"))'
}

@test "show tells a person how a job ended" {
	run -7 errand run -w --label seven -- sh -c 'exit 7'
	run -0 errand show 1
	assert_output --regexp 'failed.*7'
	assert_output --partial seven
}

@test "result is refused until the job settles, and then exits as it did" {
	errand run -- sh -c 'echo answer; echo noise >&2; gate go; exit 5'
	await at_gate go
	refused 'wait' errand result 1
	open_gate go
	await_settled 1
	run -5 --separate-stderr errand result 1
	assert_output answer
	assert_job 1 '.delivery.state == "pending"'
}

@test "a long result is cut in JSON, and names the file that has it all" {
	seq 50000 >want
	errand run -w --json -- cat want >json
	assert_json "$(<json)" '.truncated and (.result | length == 65536 and startswith("1\n2\n"))'
	cmp want "$(jq -r .result_path json)"
}

logs_are() {
	[[ $(errand logs "${@:2}") == "$1" ]]
}

@test "logs shows either stream of a running job" {
	errand run -- sh -c 'echo out; echo err >&2; gate never'
	await logs_are out 1
	await logs_are err --stderr 1
}

@test "logs -f follows a job from the queue to its end, and consumes nothing" {
	errand limit 1
	errand run -- gate first
	errand run -- sh -c 'echo one; gate second; echo two'
	spawn errand logs -f 2 >got
	local follower=$!
	open_gate first
	await grep -q one got
	open_gate second
	reap "$follower"
	assert_equal "$status" 0
	assert_equal "$(<got)" $'one\ntwo'
	assert_job 2 '.delivery.state == "pending"'
}

@test "limit holds jobs back, and raising it lets the oldest go" {
	run -0 errand limit
	assert_output --partial 16
	errand limit 1
	for name in a b c; do errand run -- gate "$name"; done
	await at_gate a
	assert_ending 2 queued
	errand limit 2
	await at_gate b
	assert_ending 3 queued
	errand limit 0
	await at_gate c
}

@test "a limit outlasts the runner" {
	errand limit 7
	errand shutdown
	run -0 errand limit
	assert_output --partial 7
}

@test "status counts jobs and names the runner" {
	assert_json "$(errand status --json)" '.runner_pid == null and .running == 0 and .queued == 0'
	errand limit 1
	errand run -- gate never
	errand run -- true
	errand run -- true
	await at_gate never
	assert_json "$(errand status --json)" \
		".runner_pid == $(errand_pids runner) and .running == 1 and .queued == 2"
}

@test "gc removes what is old and delivered, and the undelivered only if told to" {
	errand run -w -- echo delivered
	errand run -- echo undelivered
	errand run -- gate never
	await_settled 2
	errand gc
	assert_ids '1 2 3'
	errand gc --older-than 0
	assert_ids '2 3'
	assert [ ! -e "$ERRAND_SPOOL/files/1" ]
	errand gc --older-than 0 --undelivered
	assert_ids 3
}

@test "rm removes a settled job with its output, and refuses a live one" {
	errand run -- echo gone
	errand run -- gate never
	await_settled 1
	errand rm 1
	assert [ ! -e "$ERRAND_SPOOL/files/1" ]
	refused 1 errand show 1
	refused cancel errand rm 2
	assert_ids 2
}

@test "shutdown cancels everything, and returns with nothing left" {
	errand limit 1
	errand run -- gate never
	errand run -- touch ran
	await at_gate never
	errand shutdown
	assert dead "$(<"$GATES/never.reached")"
	assert_equal "$(errand_pids runner)$(errand_pids keeper)" ''
	assert_ending 1 cancelled shutdown
	assert_ending 2 cancelled shutdown
	assert [ ! -e ran ]
	errand shutdown
	run -0 errand run -w -- echo again
	assert_output again
}

@test "--json gives one object a line from every command that prints" {
	local command
	errand run -w -- echo hi
	for command in 'run -- true' 'wait 2' jobs 'show 1' 'result 1' 'logs 1' 'cancel 1' limit \
		status 'rm 2' 'gc --older-than 0'; do
		read -ra words <<<"$command"
		run -0 --separate-stderr errand "${words[0]}" --json "${words[@]:1}"
		assert_json_lines "$output" \
			"length == ${#lines[@]} and length > 0 and all(type == \"object\")"
	done
}

@test "a closed pipe ends a command with SIGPIPE, and delivers nothing" {
	errand run -- seq 300000
	await_settled 1
	for command in result logs wait; do
		run -141 env --default-signal bash -o pipefail -c "errand $command 1 | head -n 1"
		assert_output 1
	done
	assert_job 1 '.delivery.state == "pending"'
}

@test "a failed write is 125, and delivers nothing" {
	errand run -- echo hi
	await_settled 1
	for command in 'wait 1' 'wait --json 1' 'result 1' 'logs 1' 'show 1' jobs status limit \
		--help --version 'run -w -- echo hi'; do
		refused 'No space left' sh -c "errand $command >/dev/full"
	done
	assert_job 1 '.delivery.state == "pending"'
	assert_job 2 '.delivery.state == "pending"'
}
