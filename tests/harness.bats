#!/usr/bin/env bats
# The helpers that may end a process.

load helper

@test "only a process in the test's own directory can be taken for a leftover" {
	spawn sleep 600
	await alive $!
	assert_equal "$(leftovers | grep -cx $!)" 1
	assert_equal "$(BATS_TEST_TMPDIR='' leftovers)" ''
	assert_equal "$(BATS_TEST_TMPDIR=$BATS_RUN_TMPDIR leftovers)" ''
}

@test "errand exits under a hail of CONT, even through a sanitizer's leak check" {
	local pid deadline=$((SECONDS + AWAIT_SECONDS))
	for _ in {1..10}; do
		spawn errand no-such-command 2>complaint
		pid=$!
		(trap - DEBUG && while ((SECONDS < deadline)) && kill -CONT "$pid"; do :; done) 2>/dev/null
		assert dead "$pid"
		reap "$pid"
		assert_equal "$status" 125
	done
}
