#!/usr/bin/env bats
# Launchers of the person's own, within an allocation of two tasks.

load ../helper

@test "a job runs once, unless its launcher asks for more tasks" {
	(($(nproc) >= 2)) || skip 'the node has one CPU'
	setting 'launcher plain' command 'srun --partition=main'
	setting 'launcher pair' command 'srun -n2'
	run -0 --separate-stderr salloc --quiet -n2 errand run -w --via plain -- echo ran
	assert_output ran
	salloc --quiet -n2 errand run -w --via pair -- sh -c 'echo ran >>twice'
	assert_equal "$(<twice)" $'ran\nran'
}
