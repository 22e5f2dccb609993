#!/usr/bin/env bats
# Reports that fit: --max-bytes, reading on, and the end of a failed command's stderr.
# shellcheck disable=SC2016,SC2154 # jobs expand their own variables; run sets $stderr

load helper
load notices

# settle_each CMD...: runs CMD for each line of stdin, and waits until all have settled.
settle_each() {
	errand run --each -- "$@" >/dev/null
	await all_settled
}

all_settled() {
	[[ -z $(ls "$ERRAND_SPOOL/live") ]]
}

# The ids in the lines that begin a report.
listed() {
	sed -n '/^$/q; s/^- job \([0-9.]*\) .*/\1/p' "$1"
}

@test "a report begins with a line for each notice, failures first, and the bodies share the rest" {
	seq 3 | settle_each seq {}0000 {}3000
	errand run -- echo short
	errand run -- sh -c 'echo why >&2; exit 3'
	await all_settled
	run -3 sh -c 'errand wait --format markdown --max-bytes 6000 >report'
	assert_equal "$(listed report | paste -sd' ')" '5 1 2 3 4'
	assert [ "$(wc -c <report)" -le 6000 ]
	assert [ "$(wc -c <report)" -gt 5500 ]
	run cat report
	assert_line why
	assert_line short
	assert_line 10200
	assert_line 20200
	assert_line 30200
	assert_equal "$(grep -c '^- cut at byte .* read on: `errand result' report)" 3
	assert_prints '' errand inbox --json
}

@test "doing as a cut body says gives the whole result, with nothing twice" {
	local command='errand inbox --format markdown --max-bytes 2000'
	seq -f '%g é' 1500 >want
	echo want | settle_each cat {}
	while [[ $command ]]; do
		$command >report
		assert [ "$(wc -c <report)" -le 2000 ]
		sed -n '/^```$/,/^```$/{/^```$/!p}' report >>got
		command=$(sed -n 's/^- cut .* read on: `\([^`]*\)`.*/\1/p' report)
	done
	cmp want got
}

@test "a notice whose line does not fit stays pending, and a late failure comes first" {
	local command
	for command in inbox wait; do
		seq 60 | settle_each test {} != 59
		run sh -c "errand $command --format markdown --max-bytes 1500 >report"
		assert [ "$(wc -c <report)" -le 1500 ]
		assert_regex "$(head -1 report)" '^- job [0-9]+ .*failed .*test 59'
		listed report >seen
		assert_regex "$(<report)" "$((60 - $(wc -l <seen))) more results are ready"
		errand inbox --json | jq -r .id >>seen
		assert_equal "$(wc -l <seen) $(sort -u seen | wc -l)" '60 60'
	done
}

@test "a listing and a history fit too, and count what they leave out" {
	errand pause
	seq 60 | errand run --each -- true
	errand jobs --format markdown --max-bytes 1K >report
	assert [ "$(wc -c <report)" -le 1024 ]
	assert_equal "$(tail -1 report)" "- and $((60 - $(grep -c '^- job' report))) more"
	errand history --format markdown --max-bytes 1K >report
	assert [ "$(wc -c <report)" -le 1024 ]
	assert_regex "$(<report)" "$((60 - $(grep -c '^- job' report))) earlier jobs.*job 60 queued"
}

@test "in an agent CLI's shell a report fits without being asked to" {
	as codex:a errand run -- seq 20000
	as codex:a errand wait --format markdown >report
	assert [ "$(wc -c <report)" -lt 12000 ]
	assert_regex "$(tail -1 report)" 'read on'
}

@test "--max-bytes is refused where it could not be kept to" {
	refused 'needs --format markdown' errand wait --max-bytes 4K
	refused 'needs --format markdown' errand run --json --max-bytes 4K -- true
	refused 'at least 1024' errand inbox --format markdown --max-bytes 100
	refused 'at least 1' errand result --max-bytes 0 1
	assert_prints '' errand jobs --json
}

@test "result --offset and --max-bytes give pieces that join up" {
	errand run -w -- printf 'abéc\377d' >want
	run -0 --separate-stderr errand result --max-bytes 3 1
	assert_output ab
	assert_regex "$stderr" 'byte 2 of 7; read on with errand result 1.1 --offset 2'
	{ printf ab && errand result --offset 2 1; } | cmp - want
	assert_gives '.result, .truncated, .next_offset' 'éc true 5' \
		errand result --json --offset 2 --max-bytes 3 1
	assert_gives '.result, .next_offset' 'd null' errand result --json --offset 6 1
	assert_prints '' errand result --offset 7 1
	refused 'has 7 bytes' errand result --offset 8 1
}

@test "the end of a failed command's stderr is in every form of its notice" {
	errand run --notify 'cat >pushed' -- sh -c 'seq 5000 >&2; printf "\033[31mwhy" >&2; exit 3'
	await_delivery 1 delivered
	assert_json "$(<pushed)" '.stderr_tail | test("^[0-9]{4}\n") and endswith("why") and length < 2049'
	run -3 errand wait --json 1
	assert_json "$output" '.stderr_tail | endswith("why")'
	run -3 errand result --format markdown 1
	assert_line why
	refute_output --partial 'no output'
	run -3 --separate-stderr errand wait 1
	assert_output ''
	assert_regex "$stderr" $'\n5000\nwhy\nerrand: job 1 failed'
	run -3 --separate-stderr errand result 1
	assert_regex "$stderr" 'why$'
}

@test "stderr is shown once by run -w, and not at all for a command that completed" {
	run -3 errand run -w -- sh -c 'echo why >&2; exit 3'
	assert_output why
	errand run -- sh -c 'echo noise >&2'
	assert_gives .stderr_tail null errand wait --json
}

@test "a job that ended with its session says so" {
	as ann errand run -- gate never
	await at_gate never
	echo '{"session_id":"s","hook_event_name":"SessionEnd"}' | as ann errand hook codex
	await_settled 1
	run -0 as ann errand inbox --format markdown
	assert_line --regexp '^- job 1 cancelled .*the session that started it ended$'
}

@test "a stale job is warned of, even in a report that is full" {
	errand run --stall 100ms,1h,2h -- gate never
	seq 40 | errand run --each -- seq 1000 >/dev/null
	await job_is 1 .stale
	await_settled 41
	run -0 errand inbox --format markdown --max-bytes 2K
	assert_line --partial 'Warning: 1 job is stale'
	assert_line --partial '- job 1 running (stale)'
}
