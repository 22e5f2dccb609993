#!/usr/bin/env bats
# Jobs whose submitter and runner differ: in mounts, namespaces, priority, limits or settings.
# shellcheck disable=SC2016,SC2154 # the jobs expand them; run sets them

load helper

# isolated FLAG... CMD...: unshare(1), in a way that also works without root.
isolated() {
	if ((EUID == 0)); then unshare "$@"; else unshare --map-root-user "$@"; fi
}

needs_namespaces() {
	isolated --mount --net --pid --fork --mount-proc true || skip 'cannot make namespaces'
}

# unprivileged CMD...: without root's right to raise a priority or a hard limit.
unprivileged() {
	if ((EUID == 0)); then setpriv --bounding-set=-sys_nice,-sys_resource "$@"; else "$@"; fi
}

# with_other_files CMD...: where ./here is really ./there.
with_other_files() {
	isolated --mount sh -c 'mount --bind there here && exec "$@"' - "$@"
}

make_two_directories() {
	needs_namespaces
	mkdir here there
	echo mine >here/file
	echo other >there/file
}

# says PATTERN: both a submit and doctor tell of it, and the job runs all the same.
says() {
	run -0 --separate-stderr errand run -w -- echo ran
	assert_output ran
	assert_regex "$stderr" "$1.*ERRAND_SPOOL"
	PATH=$TEST_DIR/bin run -0 "$BUILD_DIR/errand" doctor
	assert_line --regexp "^surroundings +warning .*$1"
}

# Prints all that a job is to have of its submitter's.
SELF='nice; ionice; chrt -p $$ | grep -o "SCHED_.*"; grep Cpus_allowed_list /proc/self/status; cat /proc/self/limits'

@test "a runner in the submitter's own surroundings is not remarked on" {
	errand run -- gate stay
	run -0 --separate-stderr nice errand run -- true
	assert_equal "$stderr" ''
	PATH=$TEST_DIR/bin run -0 "$BUILD_DIR/errand" doctor
	refute_line --regexp '^(surroundings|queue)'
}

@test "a job is not run on other files than its submitter's" {
	make_two_directories
	with_other_files errand run -- gate stay
	refused 'other files at .*/here;.*ERRAND_SPOOL' errand run -C here -- cat file
	refused 'other files at .*/here/file;' errand run -- cat here/file
	says 'other mounts'
}

@test "a queued job fails if the runner that comes to start it has other files" {
	make_two_directories
	errand pause
	errand run -C here -- cat file
	errand run -- cat there/file
	await no_errand_runs
	with_other_files errand unpause
	await_settled 1
	assert_job 1 '.reason == "launch" and (.error | test("other files at .*/here;"))'
	run -0 --separate-stderr errand wait 2
	assert_output other
}

@test "a directory that is made again while its job is queued is still the job's" {
	mkdir build
	errand pause
	errand run -C build -- cat file
	mv build old && mkdir build && echo new >build/file
	errand unpause
	run -0 --separate-stderr errand wait 1
	assert_output new
}

@test "an idle runner with other files gives way to one with the submitter's" {
	make_two_directories
	with_other_files errand run -w -- true
	run -0 --separate-stderr errand run -w -C here -- cat file
	assert_output mine
	assert_equal "$stderr" ''
}

@test "a runner with another network says so" {
	needs_namespaces
	isolated --net errand run -- gate stay
	says 'another network'
}

@test "a further turn is told of the runner too, and does not run on other files" {
	make_two_directories
	errand run -w -C here -p one -- cat file
	with_other_files errand run -- gate stay
	run -126 --separate-stderr errand resume -w 1 two
	assert_output ''
	assert_regex "$stderr" 'other mounts.*other files at'
}

@test "a runner in a container says that jobs end with it" {
	needs_namespaces
	local isolate=(unshare --pid --fork --mount-proc --kill-child)
	((EUID == 0)) || isolate+=(--map-root-user)
	spawn "${isolate[@]}" sh -c 'errand run -- gate stay; gate container; errand shutdown'
	await at_gate stay
	says 'jobs end if its container does'
	open_gate container
	reap $!
}

@test "a runner with other groups says so" {
	setpriv --groups 4242 true 2>/dev/null || skip 'cannot change groups'
	setpriv --groups 4242 errand run -- gate stay
	says 'other groups'
}

@test "a runner with no_new_privs says so" {
	grep -q '^NoNewPrivs:.0' /proc/self/status || skip 'the tests have no_new_privs themselves'
	setpriv --no-new-privs errand run -- gate stay
	says no_new_privs
}

@test "a submit from an agent's sandbox runs outside it, with no remark" {
	needs_namespaces
	errand run -w -- true
	errand run -- gate stay
	CODEX_SANDBOX=1 run -0 --separate-stderr isolated --mount --net \
		errand run -w -- readlink /proc/self/ns/net
	assert_output "$(readlink /proc/self/ns/net)"
	assert_equal "$stderr" ''
}

@test "a job has its submitter's priority, CPUs and limits, in every turn" {
	local cpu lowered
	cpu=$(grep -oP 'Cpus_allowed_list:.*\D\K\d+$' /proc/self/status)
	lowered=(nice -n 7 ionice -c 3 chrt --batch 0 taskset -c "$cpu"
		prlimit --nofile=100:200 --fsize=1000000: --cpu=500:600)
	errand run -- gate stay
	"${lowered[@]}" sh -c "$SELF" >expected
	run -0 --separate-stderr "${lowered[@]}" errand run -w -p one -- sh -c "$SELF"
	assert_output "$(<expected)"
	run -0 --separate-stderr errand resume -w 2 two
	assert_output "$(<expected)"

	# The next job of the same keeper has none of that.
	run -0 --separate-stderr errand run -w -- sh -c "$SELF"
	assert_output "$(sh -c "$SELF")"
}

@test "a job has none of the CPUs and soft limits that the runner was started with" {
	local cpu
	cpu=$(grep -oP 'Cpus_allowed_list:.*\D\K\d+$' /proc/self/status)
	unprivileged ionice -c 3 taskset -c "$cpu" prlimit --nofile=100: --fsize=32768: --stack=4000000: \
		errand run -- gate stay
	run -0 --separate-stderr errand run -w -- sh -c "$SELF"
	assert_output "$(sh -c "$SELF")"
	assert_equal "$stderr" ''
	errand run -w -- head -c 100000 /dev/zero >zeros
	assert_equal "$(stat -c %s zeros)" 100000
}

@test "a privileged runner gives back the priority that it was started without" {
	[[ $(nice -n -1 nice 2>/dev/null) != "$(nice)" ]] || skip 'cannot raise a priority'
	nice -n 19 errand run -- gate stay
	run -0 --separate-stderr errand run -w -- nice
	assert_output "$(nice)"
	assert_equal "$stderr" ''
}

@test "what the kernel does not allow is said, and the job has the nearest to it" {
	(($(nice) < 19 && $(ulimit -n) > 100)) || skip 'the tests are as limited themselves'
	unprivileged prlimit --nice=0 --nofile=50:100 nice -n 39 errand run -- gate stay
	says 'nice 19.* a lower nofile limit \(100\)'
	run -0 --separate-stderr errand run -w -- sh -c 'nice; ulimit -n'
	assert_output $'19\n100'
}

@test "no runner starts under a limit on file size that would stop it" {
	refused 'files are limited to 32.*raise ulimit -f' unprivileged prlimit --fsize=32768 errand run -- true
	run -1 unprivileged prlimit --fsize=32768 env PATH="$TEST_DIR/bin" \
		"$BUILD_DIR/errand" doctor
	assert_line --regexp '^queue +broken .*ulimit -f'
	errand run -w -- true
}

@test "a submit that its own limit on file size keeps from writing says so" {
	errand run -- gate stay
	head -c 40000 /dev/zero | tr '\0' '\n' >>"$ERRAND_SPOOL/journal/1"
	refused 'raise ulimit -f' prlimit --fsize=32768 errand run -- true
}

@test "settings that the runner does not follow are named, unless they are the same" {
	cp "$ERRAND_CONFIG" first
	ERRAND_CONFIG=$PWD/first errand run -- gate stay
	run -0 --separate-stderr errand run -w -- true
	assert_equal "$stderr" ''
	setting limits global 1
	says "limits .* from $PWD/first, not from $ERRAND_CONFIG"
}

@test "an idle runner with other settings gives way" {
	cp "$ERRAND_CONFIG" first
	setting limits global 1
	ERRAND_CONFIG=$PWD/first errand run -w -- true
	seq 2 | errand run --each -- gate go true
	await at_gate go
	errand run -w --priority 1 --queue-timeout 200ms -- true || true
	assert_ending 4 failed expired
}

# Over NFS the locks are shared, but each host has its own ends of a FIFO.
on_another_host() {
	isolated --mount --uts sh -c 'hostname second && mount -t tmpfs none "$ERRAND_SPOOL/bells" &&
		mkfifo "$ERRAND_SPOOL/bells/runner" && exec "$@"' - "$@"
}

@test "a second host is refused while the first has a runner, and takes over after it" {
	local command remedy="is on the host $HOSTNAME.*ERRAND_SPOOL"
	needs_namespaces
	errand run -- gate stay
	for command in 'run -- true' 'cancel 1' 'wait 1' shutdown; do
		# shellcheck disable=SC2086 # several words
		refused "$remedy" on_another_host errand $command
	done
	run -1 on_another_host env PATH="$TEST_DIR/bin" "$BUILD_DIR/errand" doctor
	assert_line --regexp "^queue +broken .*$remedy"
	errand shutdown
	run -0 --separate-stderr on_another_host errand run -w -- hostname
	assert_output second
	await no_errand_runs
}
