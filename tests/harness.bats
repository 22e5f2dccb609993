#!/usr/bin/env bats
# The helpers that may end a process.

load helper

@test "only a process in the test's own directory can be taken for a leftover" {
	spawn sleep 600
	await alive $!
	assert_equal "$(leftovers | grep -cx $!)" 1
	assert_equal "$(TEST_DIR='' leftovers)" ''
	assert_equal "$(TEST_DIR=$BATS_RUN_TMPDIR leftovers)" ''
}
