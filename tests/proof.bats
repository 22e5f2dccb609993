#!/usr/bin/env bats
# The short forms of `make check-chaos`.
# bats file_tags=slow

export BATS_TEST_TIMEOUT=180
load helper

prove() {
	BUILD_DIR=$BUILD_DIR TMPDIR=$TEST_DIR run -0 python3 -B "$TESTS_DIR/proof/$1.py" "${@:2}"
}

@test "nothing is relied on before it is synced, and a sample of faults breaks no promise" {
	prove steps --sample 24
	assert_output --partial ' 0 broke a promise'
}

@test "the trace of a spool that does not sync is found wanting" {
	BUILD_DIR=$BUILD_DIR TMPDIR=$TEST_DIR run -1 \
		python3 -B "$TESTS_DIR/proof/steps.py" --setting '[spool] sync = no' 'life/*'
	assert_output --partial 'waiting for a sync of'
}

@test "random KILL and STOP break no promise" {
	prove chaos 60
	assert_output --partial ' killed '
}
