# shellcheck shell=bash
# Loaded by every bats file. A test gets its own spool, HOME, settings and working directory, and
# fails if it leaves a process or a sanitizer report. A file that needs a setup or teardown of its
# own calls common_setup first and common_teardown last.
#
# BUILD_DIR names the directory that holds errand (default: the top of the tree, else build/).
# Give `wait` a pid: bats keeps its timer as a background job of the test's shell.

bats_require_minimum_version 1.8.0

# bats_load_library would start a dirname for each of their files, in every test.
load_assertions() {
	local directories directory file
	IFS=: read -ra directories <<<"$BATS_LIB_PATH"
	for directory in "${directories[@]}"; do
		[[ -d $directory/bats-assert/src ]] || continue
		for file in "$directory"/bats-{support,assert}/src/*.bash; do
			# shellcheck source=/dev/null
			source "$file"
		done
		return
	done
	echo "bats-assert is not in $BATS_LIB_PATH; run ./bootstrap" >&2
	return 1
}
load_assertions

: "${BATS_TEST_TIMEOUT:=60}" "${AWAIT_SECONDS:=20}"
TESTS_DIR=$(cd "${BASH_SOURCE[0]%/*}" && pwd)
if [[ -z ${BUILD_DIR-} ]]; then
	BUILD_DIR=${TESTS_DIR%/*}
	[[ -x $BUILD_DIR/errand ]] || BUILD_DIR+=/build
fi

# Teardown runs even if setup did not, and picks the processes to end by this path.
TEST_DIR=$(cd "${BATS_TEST_TMPDIR:-$BATS_FILE_TMPDIR}" && pwd -P)
readonly TEST_DIR
spawned=()

setup() {
	common_setup
}

teardown() {
	common_teardown
}

common_setup() {
	trace_only_the_test
	[[ -x $BUILD_DIR/errand ]] || fail "no errand in $BUILD_DIR; run make, or set BUILD_DIR"
	: >"$TEST_DIR/began"
	mkdir "$TEST_DIR"/{home,work,gates,bin}

	# with-agent-env has made a clean environment already, with a HOME that points at the mock.
	if [[ -z ${MOCK_URL-} ]]; then
		# shellcheck disable=SC2046 # a list of names
		export -n $(compgen -e -X TMPDIR)
		# An empty owner is nobody, even when the tests run under an agent CLI or in a job.
		export HOME=$TEST_DIR/home ERRAND_OWNER='' LANG=C.UTF-8 TZ=UTC GIT_CONFIG_NOSYSTEM=1
		export SHELL=$BASH # tmux and Vim would use the login shell, which may be nologin
	fi
	export PATH=$BUILD_DIR:$TEST_DIR/bin:$TESTS_DIR/programs:$PATH
	export ERRAND_SPOOL=$TEST_DIR/spool ERRAND_CONFIG=$TEST_DIR/config GATES=$TEST_DIR/gates
	export ASAN_OPTIONS=log_path=$TEST_DIR/sanitizer
	export UBSAN_OPTIONS=log_path=$TEST_DIR/sanitizer:print_stacktrace=1
	echo '[spool] sync = no' >"$ERRAND_CONFIG"
	umask 022
	cd "$TEST_DIR/work" || return
}

# bats notes the stack before every command, at many times the cost of most.
trace_only_the_test() {
	trap '[[ $BASH_SOURCE != "$BATS_TEST_SOURCE" ]] || bats_debug_trap "$BASH_SOURCE"' DEBUG
}

# Under any other directory teardown would find, and end, processes that are not the test's.
has_test_dir() {
	[[ $TEST_DIR == /?*/?* && $TEST_DIR -ef ${BATS_TEST_TMPDIR-} ]]
}

# Stops $TEST_DIR/spool*, so name further spools that way.
common_teardown() {
	local spool result=0
	trap - DEBUG
	has_test_dir || return 0
	cd / || return
	end_spawned
	for spool in "$TEST_DIR"/spool*; do
		[[ -d $spool ]] || continue
		ERRAND_SPOOL=$spool ERRAND_CONFIG=$TEST_DIR/none ERRAND_OWNER='' \
			timeout 20 errand shutdown >/dev/null 2>&1 || true
	done
	if ! AWAIT_SECONDS=10 await nothing_left; then
		end_leftovers
		result=1
	fi
	if show_sanitizer_reports; then
		result=1
	elif [[ -z $BATS_TEST_COMPLETED ]]; then
		tail -v -n 20 "$TEST_DIR"/spool*/log 2>/dev/null || true
	fi
	return "$result"
}

show_sanitizer_reports() {
	local file found=1
	for file in "$TEST_DIR"/spool*/log "$TEST_DIR"/sanitizer.*; do
		[[ -s $file ]] && grep -sHE -A40 'Sanitizer|runtime error:' "$file" && found=0
	done
	return "$found"
}

needs() {
	command -v "$1" >/dev/null || skip "$1 is not installed"
}

## Settings

# setting SECTION KEY VALUE: sets or replaces it. VALUE goes into the file as it is.
setting() {
	local line
	while IFS= read -r line; do
		[[ $line == "[$1] $2 = "* ]] || printf '%s\n' "$line"
	done <"$ERRAND_CONFIG" >"$ERRAND_CONFIG.new"
	printf '[%s] %s = %s\n' "$1" "$2" "$3" >>"$ERRAND_CONFIG.new"
	mv "$ERRAND_CONFIG.new" "$ERRAND_CONFIG"
}

## Waiting

# await CMD...: repeats CMD until it succeeds, for at most $AWAIT_SECONDS.
await() {
	local began=$SECONDS pause=0.02
	until "$@"; do
		((SECONDS <= began + AWAIT_SECONDS)) || fail "gave up waiting for: $*" || return
		sleep "$pause"
		((SECONDS - began < 4)) && pause=0.05 || pause=0.2
	done
}

# not CMD...: for `await not ...`, and for mid-test, where bats overlooks a failed `! CMD`.
not() {
	! "$@"
}

# A job that runs `gate NAME [CMD...]` is held until open_gate NAME.
open_gate() {
	: >"$GATES/$1.open"
}

# at_gate NAME [N]: N processes (default 1) have come to it.
at_gate() {
	local arrivals
	[[ -e $GATES/$1.reached ]] && mapfile arrivals <"$GATES/$1.reached" &&
		((${#arrivals[@]} >= ${2:-1}))
}

## Jobs, of any owner

# field ID FILTER: prints jq's FILTER of the job, as in `field 1 .delivery.state`.
field() {
	errand show -A --json "$1" | jq -r "$2"
}

# job_is ID FILTER: the FILTER is true, as in `await job_is 1 '.stale'`.
job_is() {
	[[ $(field "$1" "$2") == true ]]
}

# assert_job ID FILTER: the same, and shows the job if not.
assert_job() {
	assert_json "$(errand show -A --json "$1")" "$2"
}

# state_is ID PATTERN: show takes no lock, so it can see an ending before the record has moved.
state_is() {
	# shellcheck disable=SC2053 # a pattern
	[[ $(errand show -A --json "$1") =~ \"state\":\ *\"([a-z]+) && ${BASH_REMATCH[1]} == $2 ]] &&
		[[ ${BASH_REMATCH[1]} == @(queued|running) || ! -e $ERRAND_SPOOL/live/$1 ]]
}

# await_state ID STATE
await_state() {
	await state_is "$1" "$2" || fail "$(errand show -A --json "$1")"
}

# await_settled ID: consumes nothing.
await_settled() {
	await state_is "$1" '!(queued|running)'
}

# assert_ending ID STATE [REASON]
assert_ending() {
	assert_job "$1" ".state == \"$2\" and (.reason // \"\") == \"${3-}\""
}

## Output

# assert_json TEXT FILTER: TEXT is one JSON value, of which FILTER is true.
assert_json() {
	[[ $(jq "$2" <<<"$1") == true ]] || fail "not true: $2"$'\n'"of: $1"
}

# assert_json_lines TEXT FILTER: the same of the array of TEXT's lines.
assert_json_lines() {
	[[ $(jq -s "$2" <<<"$1") == true ]] || fail "not true: $2"$'\n'"of: $1"
}

# refused PATTERN CMD...: CMD exits 125, with no output but one line on stderr that matches.
# shellcheck disable=SC2154 # run sets them
refused() {
	local pattern=$1
	shift
	run --separate-stderr "$@"
	[[ $status == 125 && -z $output && ${#stderr_lines[@]} == 1 && $stderr =~ $pattern ]] ||
		fail "expected 125 and one line with /$pattern/ from: $*
status: $status
stdout: $output
stderr: $stderr"
}

## Processes

# spawn CMD...: runs it in the background, with INT and QUIT not ignored, and leaves its pid in $!.
# Teardown ends it.
spawn() {
	env --default-signal "$@" <&0 3>&- &
	spawned+=("$!")
}

# reap PID: waits for a spawned process and leaves its exit code in $status.
reap() {
	status=0
	wait "$1" || status=$?
}

end_spawned() {
	local pid
	((${#spawned[@]})) || return 0
	for pid in $(jobs -p); do
		[[ " ${spawned[*]} " == *" $pid "* ]] || continue
		kill -KILL "$pid" && wait "$pid"
	done 2>/dev/null || true
}

# alive PID: it exists and is no zombie.
alive() {
	local stat
	{ read -r stat <"/proc/$1/stat"; } 2>/dev/null && [[ ${stat##*) } != [ZX]* ]]
}

dead() {
	! alive "$1"
}

is_stopped() {
	local stat
	read -r stat <"/proc/$1/stat" && [[ ${stat##*) } == T* ]]
}

# suspend_process PID...: one after another. kill alone returns before a process has stopped.
suspend_process() {
	local pid
	for pid; do
		kill -STOP "$pid"
		await is_stopped "$pid"
	done
}

runner_pid() {
	errand status --json | jq -r '.runner_pid // empty'
}

# has_open PID PATTERN: a file whose path matches.
has_open() {
	[[ -n $(find "/proc/$1/fd" -lname "$2" 2>/dev/null) ]]
}

# pids_with TEST...: the processes with a descriptor or a directory that passes these tests of
# find's. An entry in /proc is no older than its process, so most need not be looked into.
pids_with() {
	local process links=() link
	local -A found=()
	trap - DEBUG
	for process in /proc/[0-9]*; do
		[[ $process -ot $TEST_DIR/began ]] || links+=("$process"/{fd,cwd})
	done
	((${#links[@]})) || return 0
	for link in $(find "${links[@]}" -maxdepth 1 "$@" 2>/dev/null || true); do
		process=${link#/proc/}
		found[${process%%/*}]=
	done
	((${#found[@]} == 0)) || printf '%s\n' "${!found[@]}"
}

# errand_pids [ROLE]: this spool's runner, keeper, sentinel or courier processes; else all that
# have it open. Unlike a command, this wakes nothing.
# shellcheck disable=SC2120 # the tests pass one
errand_pids() {
	local pid
	for pid in $(pids_with -lname "$ERRAND_SPOOL/locks"); do
		[[ -z ${1-} ]] || has_role "$pid" "$1" 2>/dev/null || continue
		echo "$pid"
	done
}

# has_role PID ROLE: a process that has just been forked still bears its parent's title.
has_role() {
	local title stat parent inherited=
	read -r -d '' title <"/proc/$1/cmdline" && [[ $title == "errand: $2"* ]] &&
		read -r stat <"/proc/$1/stat" && read -r _ parent _ <<<"${stat##*) }" || return
	read -r -d '' inherited <"/proc/$parent/cmdline" || true
	[[ $inherited != "$title" ]]
}

# has_one ROLE [OLD]: there is just one such process, and it is not OLD. Leaves its pid in $one.
has_one() {
	one=$(errand_pids "$1")
	[[ $one =~ ^[0-9]+$ && $one != "${2-}" ]]
}

# kill_runner: await it, since there is a moment between one runner and the next.
kill_runner() {
	local runner
	runner=$(runner_pid) && kill -KILL "$runner" && await dead "$runner"
}

# sleeps_through SECONDS PID...: none of them wakes. Await it, since they may not have settled down.
sleeps_through() {
	local before files=("${@:2}")
	files=("${files[@]/#//proc/}")
	(($# > 1)) && before=$(grep ctxt_switches "${files[@]/%//status}") && sleep "$1" &&
		[[ $(grep ctxt_switches "${files[@]/%//status}") == "$before" ]]
}

no_errand_runs() {
	[[ -z $(errand_pids) ]]
}

# A job is known by its directory, which it keeps even under `env -i`.
leftovers() {
	has_test_dir || return 0
	pids_with -lname "$TEST_DIR/*/locks" -o -name cwd -lname "$TEST_DIR/*"
}

nothing_left() {
	[[ -z $(leftovers) ]]
}

# Stopped first, since errand's processes restart each other.
end_leftovers() {
	local pids
	mapfile -t pids < <(leftovers)
	((${#pids[@]})) || return 0
	echo 'left behind:'
	ps -o pid,ppid,stat,args "${pids[@]}"
	kill -STOP "${pids[@]}"
	kill -KILL "${pids[@]}"
}
