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
