#!/usr/bin/env bats
# events.
# shellcheck disable=SC2016 # text that looks like code is for a job, or must stay text
load helper

# The id and event of each line.
brief() {
	errand events "$@" | awk '{ printf "%s%s %s", (NR > 1 ? ", " : ""), $3, $4 }'
}

last_cursor() {
	errand events -A | awk 'END { print $1 }'
}

# For each line, --since with its cursor gives exactly the lines after it.
assert_resumable() {
	local all i
	mapfile -t all < <(errand events)
	((${#all[@]} > 1))
	for i in "${!all[@]}"; do
		assert_equal "$(errand events --since "${all[i]%% *}")" \
			"$(printf '%s\n' "${all[@]:i+1}")"
	done
}

@test "each line has the job as that event left it, and nothing is consumed" {
	errand run --owner me --name twice -p 3 -- sh -c 'read -r code; exit "$code"'
	await_settled 1
	errand resume --owner me 1 0
	await_state 1 completed
	errand events --owner me >/dev/null
	assert_job 1 '.delivery.state == "pending"'
	errand wait --owner me 1 2>/dev/null || true

	assert_json_lines "$(errand events --owner me --json)" '
		map([.event, .turn, .state, .reason, .exit_code, .notice, .delivery]) == [
			["queued", 1, "queued", null, null, null, "none"],
			["started", 1, "running", null, null, null, "none"],
			["settled", 1, "failed", "exit", 3, "1.1", "pending"],
			["queued", 2, "queued", null, null, null, "none"],
			["started", 2, "running", null, null, null, "none"],
			["settled", 2, "completed", null, 0, "1.2", "pending"],
			["delivered", 1, "failed", "exit", 3, "1.1", "delivered"],
			["delivered", 2, "completed", null, 0, "1.2", "delivered"]]
		and all(.id == "1" and .owner == "me" and .name == "twice"
			and (.cursor | type) == "string" and (.at | test("^[0-9-]+T[0-9:.]+Z$")))'
}

@test "a cursor goes on with no gap and no repeat, inside a batch and across a removal" {
	errand pause
	seq 3 | errand run --each -- true
	errand cancel 2
	assert_equal "$(brief)" '1 queued, 2 queued, 3 queued, 2 settled'
	assert_resumable
	errand rm 2
	assert_equal "$(brief)" '1 queued, 3 queued, 2 collected, 2 removed'
	assert_resumable
}

@test "only its owner hears of a job, even once it has been collected" {
	errand run --owner a -w -- true
	errand run --owner b -w -- true
	assert_equal "$(brief)" ''
	assert_equal "$(brief --owner b)" '2 queued, 2 started, 2 settled, 2 delivered'
	errand gc --older-than 0
	assert_equal "$(brief)" ''
	assert_equal "$(brief --owner b)" '2 collected, 2 removed'
	assert_equal "$(brief -A)" '1 collected, 2 collected, 1 removed, 2 removed'
}

@test "what was announced and never done is no event" {
	errand run -w -- true
	local cursor
	cursor=$(last_cursor)
	printf '@1\t%s\n' $'event\tid=1\tevent=queued\toffset=99999' $'event\tid=9\tevent=queued' \
		$'batch\tid=10\tlast=12' $'removed\tid=1' >>"$ERRAND_SPOOL/journal/1"
	run -0 errand events --since "$cursor"
	assert_output ''
}

@test "a team's notice is one event" {
	export ERRAND_OWNER=lead
	errand owner open --team
	errand run -- true
	await eval 'errand inbox >/dev/null 2>&1; [[ $(brief) == *"q2 delivered" ]]'
	assert_json_lines "$(errand events --json)" \
		'map(select(.notice == "q2") | [.id, .event]) == [[null, "settled"], [null, "delivered"]]'
}

@test "--follow prints each change as it happens, and 'now' skips the past" {
	errand run -w -- true
	assert_equal "$(brief --since now)" ''
	spawn errand events --follow --since "$(last_cursor)" >heard
	errand run -- gate end
	await grep -q ' 2  started' heard
	open_gate end
	await grep -q ' 2  settled' heard
	assert_equal "$(awk '{ print $3, $4 }' heard | xargs)" '2 queued 2 started 2 settled'
}

@test "a cursor that is wrong or too old is refused" {
	errand run -w -- true
	local cursor
	cursor=$(last_cursor)
	for wrong in '' x -1 "$cursor.1" "$cursor.2-1" "$cursor.1-999999999"; do
		refused 'not a cursor' errand events --since="$wrong"
	done
	refused 'no cursor of this' errand events --since $((cursor - 1))
	refused 'no cursor of this' errand events --since $((cursor + 1000))
	await no_errand_runs
	mv "$ERRAND_SPOOL"/journal/{1,5}
	refused 'collected' errand events --since "$cursor"
}

@test "a damaged record is reported once, and hides no other job" {
	errand run -w -- true
	errand run -w -- true
	echo nonsense >>"$ERRAND_SPOOL/done/1"
	assert_equal "$(brief 2>said)" '2 queued, 2 started, 2 settled, 2 delivered'
	assert_equal "$(grep -c damaged said)" 1
}

# take_turns N: jobs 1 and 2 have N turns each, in alternation.
take_turns() {
	errand run -w -- true
	errand run -w -- false || true
	for _ in $(seq 2 "$1"); do
		errand resume -w 1
		errand resume -w 2 || true
	done
}

@test "long jobs are read once each, and every line has its own turn" {
	needs strace
	take_turns 10
	assert_json_lines "$(errand events --json)" '
		map([.id, .turn, .event, .state]) == [range(1; 11) as $turn
			| (["1", "completed"], ["2", "failed"]) as [$id, $ending]
			| [$id, $turn] + (["queued", "queued"], ["started", "running"],
				["settled", $ending], ["delivered", $ending])]'
	await no_errand_runs
	ASAN_OPTIONS=detect_leaks=0 strace -o calls -e trace=openat errand events >/dev/null
	assert_equal "$(grep -Ec '"done/[12]", .* = [0-9]' calls)" 2
}

@test "--follow sees a long job's later turns and its removal" {
	take_turns 10
	spawn errand events --follow >heard
	await grep -q ' 2.10  delivered' heard
	errand resume -w 1
	await grep -q ' 1.11  delivered' heard
	errand rm 1
	await grep -q ' 1  removed' heard
	assert_equal "$(tail -n 5 heard | awk '{ print $4 }' | xargs)" 'queued started settled delivered removed'
}
