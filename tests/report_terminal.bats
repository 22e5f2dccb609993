#!/usr/bin/env bats
# What wait shows on a terminal.

load helper
load screen

setup() {
	common_setup
	export ERRAND_OWNER=person
}

@test "wait heads each result with its job, adds what needs saying, and sums up" {
	errand run --label greeting -- printf hello
	errand run -- sh -c 'echo why >&2; exit 3'
	errand run --timeout 50ms --label "slow $(printf 'x%.0s' {1..100})" -- gate never
	open_screen 'errand wait'
	await shows '^status 3'
	run captured
	assert_line -n 0 --regexp '^==> job 1 completed in .*: greeting$'
	assert_line -n 1 hello
	assert_line -n 2 --regexp '^==> job 2 failed \(exit 3\)'
	assert_line -n 3 why
	assert_line -n 4 --regexp '^==> job 3 failed \(timeout\).*: slow x+'
	assert_line -n 5 'errand: it went past --timeout 50ms'
	assert_line -n 6 'errand: 1 completed, 2 failed (2 3)'
}

@test "a long wait shows what is done, failed, running and left, and then clears the line" {
	errand run -- gate last
	errand run --after 1 -- true
	errand run -- sleep 0.1
	errand run -- false
	open_screen 'errand wait >out'
	await shows '^2 of 4 done, 1 failed, 1 running, 1 queued, about [0-9]+s left$'
	open_gate last
	await shows '^status 1'
	run captured
	refute_output --partial 'of 4 done'
	assert_equal "$(<out)" ''
}

@test "Ctrl-C at run -w says that it has cancelled the job" {
	open_screen "trap : INT; errand run -w -- gate never"
	await at_gate never
	press C-c
	await_screen 'cancelled job 1; errand retry 1'
	assert_ending 1 cancelled cancel
}
