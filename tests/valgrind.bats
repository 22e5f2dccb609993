#!/usr/bin/env bats
# errand runs under Valgrind.

load helper

@test "a command that starts the runner and waits for a job has no error under Valgrind" {
	needs valgrind
	local program=$BUILD_DIR/tests/bin/shimmed/errand # linked dynamically, as Valgrind needs
	not grep -qa __asan_init "$program" || skip 'Valgrind cannot run a sanitized program'
	run -3 --separate-stderr valgrind -q --error-exitcode=99 "$program" run -w -- \
		sh -c 'echo hello; exit 3'
	assert_output hello
}
