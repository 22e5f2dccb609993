#!/usr/bin/env bats
# The moment in an upgrade when the released runner is dead and its successor is not yet seen.

load ../helper

@test "an old wait outlasts a slow takeover" {
	needs strace
	strace -o /dev/null true || skip 'cannot trace'
	"$RELEASE_DIR/errand" run -- gate go echo survived
	await at_gate go
	spawn "$RELEASE_DIR/errand" wait 1 >got
	local waiter=$!
	await has_open "$waiter" "$ERRAND_SPOOL/bells/*"

	# The new runner calls uname() once in that moment, to describe itself.
	ASAN_OPTIONS+=:detect_leaks=0 spawn strace -f -o trace -e trace=uname \
		-e inject=uname:delay_enter=1000000 errand run -- touch ran
	await test -e ran
	grep -q DELAYED trace
	open_gate go
	reap "$waiter"
	assert_equal "$status $(<got)" '0 survived'
	errand shutdown
}
