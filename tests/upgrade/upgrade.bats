#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154 # jobs expand their own variables; run sets $stderr
# The released program, in RELEASE_DIR, is replaced by this one while its runner is at work.

load ../helper

setup() {
	common_setup
	PATH=$TEST_DIR/installed:$PATH
	mkdir "$TEST_DIR/installed"
	install_from "$RELEASE_DIR"
}

install_from() {
	cp "$1/errand" "$TEST_DIR/installed/new"
	mv "$TEST_DIR/installed/new" "$TEST_DIR/installed/errand"
}

runs_new_program() {
	[[ /proc/$1/exe -ef $TEST_DIR/installed/errand ]]
}

@test "running jobs keep their endings, queued ones run, and a new option holds" {
	errand limit 3
	errand run -- gate go sh -c 'echo seven; exit 7'
	errand run -- gate go sh -c 'kill -TERM $$'
	errand run -- gate never true
	errand run --after 1 -- true
	errand run -- echo queued
	await at_gate go 2
	local old
	old=$(runner_pid)

	install_from "$BUILD_DIR"
	errand run --check 'exit 9' -- true
	assert dead "$old"
	assert runs_new_program "$(runner_pid)"
	assert_job 5 '.state == "queued"'
	errand cancel 3
	open_gate go
	run -7 --separate-stderr errand wait --json
	assert_json_lines "$output" 'map("\(.id) \(.reason) \(.exit_code) \(.result)") == [
		"1 exit 7 seven\n", "2 signal null ", "4 dependency null ", "5 null 0 queued\n",
		"6 check 9 "]'
	assert_equal "$(wc -l <"$GATES/go.reached")" 2
	run -1 grep damaged "$ERRAND_SPOOL/log"
}

@test "a push under way ends once, and one that had failed goes out" {
	setting delivery backoff 50ms
	setting delivery max_backoff 50ms
	errand run --owner a --notify 'gate push cat >>first' -- echo one
	errand run --owner b --notify 'test -e ready && cat >>second' -- echo two
	await at_gate push
	await job_is 2 '.delivery.tries > 1'

	install_from "$BUILD_DIR"
	errand run -w -- true
	touch ready
	open_gate push
	await job_is 1 '.delivery.state == "delivered"'
	await job_is 2 '.delivery.state == "delivered"'
	assert_json_lines "$(cat first second)" 'map(.result) == ["one\n", "two\n"]'
}

@test "an old keeper cannot bring its own runner back" {
	errand run -- gate go true
	await at_gate go
	install_from "$BUILD_DIR"
	errand pause
	errand run --check false -- true
	for _ in 1 2 3; do
		await kill_runner
		await has_one runner
		assert runs_new_program "$one"
	done
	errand unpause
	open_gate go
	run -1 errand wait
	assert_ending 1 completed
	assert_ending 2 failed check
}

@test "an old wait, and an old job that starts new ones, go on" {
	errand run -- gate go sh -c 'errand run -w --check "echo checked" -- echo inner'
	await at_gate go
	spawn errand wait 1 >got
	local waiter=$!
	await has_open "$waiter" "$ERRAND_SPOOL/bells/*"

	install_from "$BUILD_DIR"
	open_gate go
	reap "$waiter"
	assert_equal "$status $(<got)" '0 inner'
	assert_job 2 '.check.status == "passed"'
}

@test "a job that an old keeper runs takes a message, and its next turn is the new program's" {
	errand run -p one -- sh -c 'gate go cat'
	await at_gate go
	install_from "$BUILD_DIR"
	errand steer 1 two
	open_gate go
	run -0 --separate-stderr errand wait 1
	assert_output two
	run -0 --separate-stderr errand resume -w 1 three
	assert_output three
}

@test "looking changes no format, and after an upgrade the old program refuses the spool" {
	errand run -- gate go true
	install_from "$BUILD_DIR"
	errand jobs
	assert_equal "$(<"$ERRAND_SPOOL/format")" 'errand spool 1'
	errand run -w -- true
	refused 'newer format' "$RELEASE_DIR/errand" run -- true
	open_gate go
	errand wait 1
}

@test "a runner that cannot be reached is left alone, and the submit is refused" {
	unshare --user --map-current-user --pid --fork true || skip 'no PID namespaces'
	errand run -- gate go true
	local old
	old=$(runner_pid)
	install_from "$BUILD_DIR"
	refused 'earlier release.*; ' unshare --user --map-current-user --pid --fork --mount \
		--mount-proc errand run --check false -- true
	assert alive "$old"
	assert_equal "$(<"$ERRAND_SPOOL/format")" 'errand spool 1'
	assert_json_lines "$(errand jobs --json)" 'length == 1'
}
