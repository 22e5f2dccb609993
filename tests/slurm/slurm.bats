#!/usr/bin/env bats
# --via slurm, on a real cluster of one node.
# shellcheck disable=SC2016,SC2030,SC2031 # the jobs expand them; each test is a subshell

load ../helper

# It notes a TERM, and writes nothing: its keeper may be gone.
export POLITE='exec >/dev/null 2>&1; trap "touch termed; exit" TERM; touch ready; while :; do sleep 0.1; done'

teardown() {
	local result=0
	scontrol update PartitionName=main State=UP
	common_teardown || result=1
	await queue_is '' || result=1
	return "$result"
}

queue_is() {
	[[ $(squeue --noheader --format=%T) == "$1" ]]
}

hold_queue() {
	scontrol update PartitionName=main State=DOWN
}

@test "a job gets its prompt, arguments, environment, directory and umask" {
	mkdir 'a dir'
	umask 027
	SECRET=$'x\ny' run -0 errand run -w --via slurm -C 'a dir' -p 'the prompt' -- sh -c \
		'printf "<%s>" "$(cat)" "$@" "$SECRET" "$ERRAND_JOB" "$(pwd -P)" "$(umask)" "${SLURM_JOB_ID:+on}"' \
		sh 'a b' '' '$(c);' : ::d
	assert_output $'<the prompt><a b><><$(c);><:><::d><x\ny><1><'"$PWD"'/a dir><0027><on>'
}

@test "output is byte for byte, on its own stream, and goes to no terminal" {
	head -c 300000 /dev/urandom >bytes
	errand run -w --via slurm -- sh -c 'cat bytes; [ -t 1 ] || printf aside >&2' >out 2>err
	cmp bytes out
	assert_equal "$(<err)" aside
}

@test "an exit code is the job's, and is told from a signal" {
	run -3 errand run -w --via slurm -- sh -c 'exit 3'
	assert_ending 1 failed exit
	run -137 errand run -w --via slurm -- sh -c 'printf unfinished >&2; kill -KILL $$'
	assert_job 2 '.reason == "signal" and .signal == 9'
	run -137 errand run -w --via slurm -- sh -c 'exit 137'
	assert_job 3 '.reason == "exit" and .exit_code == 137'
}

@test "a job that cannot start says why" {
	run -127 errand run -w --via slurm -- no-such-program
	assert_job 1 '.reason == "launch" and (.error | test("no such program on .*: no-such-program"))'
	setting 'launcher far' command 'srun --partition=nowhere'
	run -126 errand run -w --via far -- true
	assert_job 2 '.reason == "launch" and (.error | test("partition"))'
}

@test "a job is not run elsewhere when its node lacks its directory" {
	mkdir gone
	hold_queue
	errand run --via slurm -C gone -- touch "$PWD/ran"
	await queue_is PENDING
	mv gone elsewhere
	scontrol update PartitionName=main State=UP
	run -126 errand wait 1
	assert_job 1 '.reason == "launch" and (.error | test("no such directory"))'
	assert [ ! -e ran ]
}

@test "time in the queue is no stall, and time on the node is" {
	hold_queue
	errand run --via slurm --stall 2s -- sh -c 'echo began; sleep 600'
	await queue_is PENDING
	run -1 errand run -w --stall 3s -- sleep 600
	assert_job 1 '.state == "running" and .stale == false'
	scontrol update PartitionName=main State=UP
	run -1 --separate-stderr errand wait 1
	assert_output began
	assert_ending 1 failed stalled
}

@test "cancel gives a running job TERM, and empties the queue" {
	errand run --via slurm -- sh -c "$POLITE"
	await test -e ready
	errand cancel 1
	assert [ -e termed ]
	assert_ending 1 cancelled cancel
	await queue_is ''
}

@test "cancel takes a pending job out of the queue" {
	hold_queue
	errand run --via slurm -- true
	await queue_is PENDING
	errand cancel 1
	assert queue_is ''
	assert_ending 1 cancelled cancel
}

@test "a running job whose keeper is killed gets TERM, and is lost" {
	# Without errand's token it is out of any sweep's reach, as it is on another node.
	errand run --via slurm -- env -u ERRAND_TOKEN sh -c "$POLITE"
	await test -e ready
	kill -KILL "$(field 1 .keeper_pid)"
	await_settled 1
	assert [ -e termed ]
	assert_ending 1 interrupted lost
	await queue_is ''
}

@test "a pending job leaves the queue when its keeper or its srun is killed" {
	local victim
	hold_queue
	for victim in keeper_pid pid; do
		id=$(errand run --via slurm -- true)
		await queue_is PENDING
		kill -KILL "$(field "$id" ".$victim")"
		await_settled "$id"
		assert queue_is ''
	done
}

@test "within an allocation, cancel ends only the job's step" {
	run -0 salloc --quiet --ntasks=1 sh -ec 'errand run --via slurm -- sh -c "$POLITE"
		until [ -e ready ]; do sleep 0.05; done; errand cancel 1; srun echo still ours'
	assert_line 'still ours'
	assert [ -e termed ]
}

@test "its notice is pushed, and it can be resumed" {
	errand run --via slurm --notify 'cat >>got' -p one -- cat
	await job_is 1 '.delivery.state == "delivered"'
	assert_json "$(<got)" '.notice == "1.1" and .result == "one" and .via == "slurm"'
	run -0 errand resume -w 1 two
	assert_output two
}

@test "a real agent completes through it, and goes on in its session" {
	run -0 --separate-stderr errand run -w --via slurm -a claude --access full \
		'MOCK:sh <<echo "$SLURM_JOB_ID" >where>>'
	assert_output 'tool finished'
	assert_regex "$(<where)" '^[0-9]+$'
	run -0 --separate-stderr errand resume -w 1 MOCK:plain
	assert_output 'pong 2'
}

# confined_on_node CLI: at the default access, its shell and its check run on the node, confined.
confined_on_node() {
	needs "$1"
	mkdir -p ~/.ssh
	echo LEAKED >~/.ssh/id
	printf 'test:\n\techo "$$SLURM_JOB_ID" >where\n\t-cat ~/.ssh/id >seen\n\t-touch ~/outside\n' >Makefile
	run -0 --separate-stderr errand run -w --json --via slurm -a "$1" \
		--check 'test -s where && ! touch ~/outside' 'MOCK:sh <<make test>>'
	assert_json "$output" '.check.status == "passed"'
	assert_regex "$(<where)" '^[0-9]+$'
	[[ -e seen && ! -s seen && ! -e ~/outside ]]
}

@test "claude's shell is confined on the node" { confined_on_node claude; }
@test "codex's shell is confined on the node" { confined_on_node codex; }
@test "gemini's shell is confined on the node" { confined_on_node gemini; }
@test "omp's shell is confined on the node" { confined_on_node omp; }
@test "opencode's shell is confined on the node" { confined_on_node opencode; }
@test "pi's shell is confined on the node" { confined_on_node pi; }

@test "cancel ends a confined command on the node, and what it left behind" {
	errand run --via slurm -a claude 'MOCK:sh <<setsid /bin/sleep 601 & /bin/sleep 602>>'
	AWAIT_SECONDS=40 await pgrep -f '^/bin/sleep 602$'
	errand cancel 1
	assert_ending 1 cancelled cancel
	await not pgrep -f '^/bin/sleep 60[12]$'
}
