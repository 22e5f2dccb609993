# What a command is given, and what comes back of it.
# shellcheck disable=SC2016,SC2154 # jobs expand their own variables; run sets $stderr
load helper

@test "run prints an id alone, and does not wait for the job" {
	run -0 --separate-stderr errand run -- gate go echo hello
	assert_output 1
	assert_equal "$stderr" ''
	await_state 1 running
	assert_job 1 '.pid > 0 and .keeper_pid > 0 and .exit_code == null and .ended_at == null'
	open_gate go
	run -0 --separate-stderr errand wait 1
	assert_output hello
	assert_job 1 '.state == "completed" and .reason == null and .exit_code == 0'
}

@test "argv arrives unchanged, through no shell" {
	local arguments=('a b; c' '' '$HOME' '*' --json -- $'tab\tline\nback\\n' $'\377\001' 'k=v')
	errand run -w -- printf '%s\0' "${arguments[@]}" >got
	printf '%s\0' "${arguments[@]}" | cmp - got
}

@test "options end at the command's name" {
	run -0 errand run -w echo --json --help -w
	assert_output '--json --help -w'
}

@test "a long argument and many arguments arrive whole" {
	local long many
	printf -v long '%0100000d' 7
	mapfile -t many < <(seq 5000)
	errand run -w -- printf '%s\n' "$long" "${many[@]}" >got
	printf '%s\n' "$long" "${many[@]}" | cmp - got
}

@test "a program is found on its submitter's PATH, and a relative one in its directory" {
	errand run -- gate runner-stays
	mkdir tools
	printf '#!/bin/sh\necho found\n' >tools/mine
	chmod +x tools/mine
	run -0 env PATH="$PWD/tools:$PATH" errand run -w -- mine
	assert_output found
	run -0 errand run -w -C tools -- ./mine
	assert_output found
}

@test "a job runs in its submitter's directory, or in that of -C" {
	errand run -- gate runner-stays
	mkdir -p $'odd \t;dir/below'
	cd $'odd \t;dir'
	run -0 errand run -w -- pwd -P
	assert_output "$PWD"
	run -0 errand run -w -C below -- pwd -P
	assert_output "$PWD/below"
}

@test "a job has its submitter's environment and errand's variables, and nothing else" {
	OF_THE_RUNNER=1 errand run -- gate runner-stays
	local given=("PATH=$PATH" "ERRAND_CONFIG=$ERRAND_CONFIG" EMPTY= $'ODD=a=b\n\t\\\377')
	env -i "${given[@]}" ERRAND_SPOOL="$ERRAND_SPOOL" ERRAND_OWNER= errand run -w -- env -0 >got
	cmp <(grep -azv ^ERRAND_ got | sort -z) <(printf '%s\0' "${given[@]}" |
		grep -azv ^ERRAND_ | sort -z)
	run -0 grep -a ^ERRAND_ <(tr '\0' '\n' <got)
	assert_line ERRAND_JOB=2
	assert_line ERRAND_OWNER=job:2
	assert_line ERRAND_TURN=1
	assert_line ERRAND_ATTEMPT=1
	assert_line "ERRAND_SPOOL=$ERRAND_SPOOL"
	assert_line "ERRAND_CONFIG=$ERRAND_CONFIG"
}

@test "a job has its submitter's umask" {
	errand run -- gate runner-stays
	for mask in 0000 0027 0077; do
		assert_equal "$(umask "$mask" && errand run -w -- sh -c umask)" "$mask"
	done
}

@test "a job has default signal handling, whatever its submitter had" {
	run -0 env --ignore-signal --block-signal errand run -w -- \
		awk '/^Sig(Blk|Ign)/ { print $2 }' /proc/self/status
	assert_equal "${#lines[@]}" 2
	# The C library keeps 32 and 33 to itself.
	assert_equal $(((0x${lines[0]} | 0x${lines[1]}) & ~0x180000000)) 0
}

@test "a job has descriptors 0 to 2 and no other" {
	errand run -- sleep 600 7>extra 200>extra
	await_state 1 running
	local pid
	pid=$(field 1 .pid)
	await grep -qx sleep "/proc/$pid/comm"
	assert_equal "$(cd "/proc/$pid/fd" && echo *)" '0 1 2'
}

@test "nothing in the background keeps a descriptor of the submitter's" {
	run -0 timeout 20 bash -c 'errand run -- gate never 2>&1 7>&1 200>&1 | cat'
	assert_output 1
}

@test "run works with its stdin and stderr closed" {
	errand run -w -- sh -c 'cat; echo out' <&- 2>&- >got
	assert_equal "$(<got)" out
	assert_ending 1 completed
}

@test "a job leads its own process group" {
	run -0 errand run -w -- sh -c 'echo $$; ps -o pgid= $$ | tr -d " "'
	assert_equal "${lines[1]}" "${lines[0]}"
}

@test "a job's stdin is empty, and run leaves its own unread" {
	run -0 bash -c 'echo mine | { errand run -w -- wc -c; cat; }'
	assert_output $'0\nmine'
}

@test "-p gives a prompt on stdin, as it is" {
	errand run -w -p $' two\nlines ' -- cat >got
	printf ' two\nlines ' | cmp - got
}

@test "-p - takes it from stdin, byte for byte and past a pipe's size" {
	{ printf 'a\377\000b'; seq 200000; } >prompt
	errand run -w -p - -- cat <prompt >got
	cmp prompt got
}

@test "a job that never reads its prompt completes" {
	seq 200000 | errand run -w -p - -- true
	assert_ending 1 completed
}

@test "-w keeps stdout and stderr apart, adds nothing, and delivers" {
	run -0 --separate-stderr errand run -w -- sh -c 'echo out; echo err >&2'
	assert_output out
	assert_equal "$stderr" err
	assert_job 1 '.delivery.state == "delivered"'
}

@test "-w exits with the command's own code" {
	for code in 1 3 124 125 255; do
		run "-$code" errand run -w -- sh -c "exit $code"
	done
	assert_job 5 '.state == "failed" and .reason == "exit" and .exit_code == 255'
}

@test "--json tells a job's 125 from errand's" {
	run -125 --separate-stderr errand run -w --json -- sh -c 'exit 125'
	assert_json "$output" '.id == "1" and .reason == "exit" and .exit_code == 125'
}

@test "a job that a signal ends gives 128 and its number" {
	run -143 errand run -w -- sh -c 'kill -TERM $$'
	assert_job 1 '.state == "failed" and .reason == "signal" and .signal == 15'
}

@test "a missing program gives 127, and one that cannot be run 126" {
	run -127 errand run -w -- no-such-program
	assert_output --partial no-such-program
	assert_ending 1 interrupted launch
	touch plain
	run -126 errand run -w -- ./plain
	assert_output --partial 'ermission denied'
	assert_ending 2 interrupted launch
}

@test "-C with no such directory is a failure to launch" {
	run -126 errand run -w -C nowhere -- true
	assert_output --partial nowhere
	assert_ending 1 interrupted launch
}

@test "a directory that is gone by the start is a failure to launch" {
	errand limit 1
	errand run -- gate go
	mkdir brief
	errand run -C brief -- touch "$PWD/ran"
	rmdir brief
	open_gate go
	await_settled 2
	assert_job 2 '.state == "interrupted" and .reason == "launch" and (.error | test("brief"))'
	assert [ ! -e ran ]
}

@test "-f shows output as it comes, and once" {
	spawn errand run -f -- sh -c 'printf one; echo err >&2; gate go; echo two; exit 3' >out 2>err
	local follower=$!
	await grep -q one out
	await grep -q err err
	open_gate go
	reap "$follower"
	assert_equal "$status" 3
	assert_equal "$(<out)" onetwo
	assert_job 1 '.delivery.state == "delivered"'
}

# interrupted_by SIGNAL OPTION ID. Only a parent can tell a raised signal from an exit code.
interrupted_by() {
	spawn python3 -c 'import subprocess, sys; print(subprocess.call(sys.argv[1:]))' \
		errand run "$2" -- gate "job$3" >code
	local parent=$!
	await at_gate "job$3"
	kill "-$1" "$(pgrep -P "$parent")"
	reap "$parent"
	assert_equal "$(<code)" "-$(kill -l "$1")"
	assert_job "$3" '.state == "cancelled"'
	assert dead "$(<"$GATES/job$3.reached")"
}

@test "INT or TERM to -w or -f cancels the job and is raised again" {
	interrupted_by INT -w 1
	interrupted_by TERM -f 2
}

@test "--label is kept as it was given" {
	errand run -w --label $'café "quoted"\ttab \\n' -- true
	assert_equal "$(field 1 .label)" $'café "quoted"\ttab \\n'
	run -0 errand jobs
	assert_output --partial 'café "quoted"'
}

@test "--timeout ends a job however busy it is, and keeps its output" {
	run -1 errand run -w --timeout 1s -- sh -c 'while echo $$; do sleep 0.05; done'
	assert_ending 1 failed timeout
	assert dead "${lines[0]}"
}

@test "--timeout does not count time in the queue" {
	errand limit 1
	errand run --timeout 2.5s -- sleep 600
	run -0 errand run -w --timeout 2s -- echo ran
	assert_output ran
}

@test "a job that exits 0 when it is timed out has not completed" {
	run -1 errand run -w --timeout 500ms -- sh -c 'trap "exit 0" TERM; sleep 600 & wait'
	assert_ending 1 failed timeout
}

@test "--max-output lets that much through, and counts stderr too" {
	errand run -w --max-output 4K -- head -c 4096 /dev/zero >got
	assert_equal "$(wc -c <got)" 4096
	errand run --max-output 4K -- head -c 4097 /dev/zero
	errand run --max-output 4K -- sh -c 'yes >&2'
	await_settled 2
	await_settled 3
	assert_ending 2 failed output
	assert_ending 3 failed output
}

@test "output comes back byte for byte by every route" {
	{ head -c 300000 /dev/urandom; printf '\r\n\033[0m\000no newline'; } >want
	errand run -w -- cat want | cmp - want
	errand run -f -- cat want | cmp - want
	errand run -- cat want
	errand wait 3 | cmp - want
	errand result 3 | cmp - want
	errand logs 3 | cmp - want
}

@test "a job that closes its output is still waited for" {
	errand run -- sh -c 'echo early; exec >&- 2>&-; gate go; exit 4'
	await at_gate go
	assert_ending 1 running
	open_gate go
	run -4 --separate-stderr errand wait 1
	assert_output early
}

peak_kilobytes() {
	awk '/^VmHWM/ { print $2 }' "/proc/$1/status"
}

# streams SIZE CMD...: CMD is measured while it is blocked on its last megabyte.
streams() {
	local size=$1 writer pipe
	shift
	exec {pipe}< <(exec "$@" 3>&-)
	writer=$!
	assert_equal "$(head -c $((size - 2 ** 20)) <&"$pipe" | wc -c)" $((size - 2 ** 20))
	assert [ "$(peak_kilobytes "$writer")" -lt 40000 ]
	assert_equal "$(wc -c <&"$pipe")" $((2 ** 20))
	exec {pipe}<&-
}

@test "output passes through in constant memory (OUTPUT_MEGABYTES sets how much)" {
	local size=$((${OUTPUT_MEGABYTES:-96} * 2 ** 20))
	errand run -- sh -c "head -c $size /dev/zero; gate go"
	await at_gate go
	assert [ "$(peak_kilobytes "$(field 1 .keeper_pid)")" -lt 40000 ]
	open_gate go
	streams "$size" errand wait 1
	streams "$size" errand result 1
	streams "$size" errand logs 1
	streams "$size" errand run -f -- head -c "$size" /dev/zero
}

@test "a script with no #! line runs under sh, with as many arguments as the system allows" {
	echo 'echo $#' >script
	chmod +x script
	# shellcheck disable=SC2046 # a list of numbers
	run -0 errand run -w -- ./script $(seq 50000)
	assert_output 50000
}
