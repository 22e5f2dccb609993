#!/usr/bin/env bats
# jobs: its filters, what it says it left out, and its table on a terminal.
# shellcheck disable=SC2016,SC2154 # quoted scripts; run sets stderr
load stub
load screen

listed() {
	errand jobs --json "$@" | jq -r .id | xargs
}

# on_screen COLUMNS ARGUMENT...: leaves in $output what `jobs` draws on a terminal of that width.
on_screen() {
	needs tmux
	local pane
	pane=$(term new-session -dP -F '#{pane_id}' -x "$1" -y 60 \
		sh -c 'errand jobs "$@"; echo "status $?"; exec cat' sh "${@:2}")
	await_screen '^status 0' "$pane"
	run -0 term capture-pane -pJ -t "$pane"
	(($(wc -L <<<"$output") <= $1)) || fail "too wide: $output"
}

# line_under PATTERN: the line of $output that follows the one that matches.
line_under() {
	grep -E -A1 "$1" <<<"$output" | sed 1d
}

# Of 40 agents, 30 complete, 3 fail, 2 are in a tool and 5 are queued.
start_batch() {
	errand limit 2
	export SCRIPT='spend 100 0.25; case $ERRAND_JOB in
		7 | 8 | 9) fail 401 "the key is wrong" ;;
		34 | 35) call Bash; gate end ;;
		*) answer done ;;
		esac'
	seq -w 40 | errand run --each -a stub \
		'Read the whole style guide, and after that proofread docs/chapter-{}.md and mend what you find'
	await at_gate end 2
	await job_is 34 '.progress.tool_calls == 1'
	await job_is 35 '.progress.tool_calls == 1'
	await_settled 33
}

@test "a batch of 40 can be told apart at 80 and at 160 columns" {
	start_batch
	on_screen 80
	assert_line --regexp '^ID +STATE +AGENT +TIME +COST +TITLE$'
	assert_equal "$(grep -Eo 'chapter-[0-9]+\.md' <<<"$output" | sort -u | wc -l)" 40
	assert_line --regexp '^ 7  failed +stub .*\$0\.25 .*chapter-07\.md'
	assert_regex "$(line_under '^ 8  failed')" '^    key: .*the key is wrong'
	assert_equal "$(line_under '^34  running +stub .*chapter-34\.md')" '    Bash'
	assert_equal "$(line_under '^36  queued')" '    waits for a global slot (limit 2)'
	assert_regex "$(line_under '^37  queued')" '^38  queued'
	assert_line '40 jobs: 5 queued, 2 running, 30 completed, 3 failed; $8.75'
	assert_line '5 jobs wait for a global slot (limit 2)'
	assert_equal "$(grep delivered <<<"$output")" '33 undelivered; errand inbox collects them'

	on_screen 160
	assert_line --regexp '^ 7  failed .* ago  Read the whole style guide.*chapter-07\.md.*  key: .*the key is wrong'
	assert_line --regexp '^40  queued .*  waits for a global slot \(limit 2\)$'

	on_screen 80 --state failed
	assert_line '3 jobs: 3 failed; $0.75'
	assert_line '37 in other states left out'
}

@test "top gives its width in the same way, totals the batch and filters it" {
	start_batch
	open_screen 'errand top'
	await_screen '^[0-9]+-[0-9]+ of 40 jobs: 5 queued, 2 running, 30 completed, 3 failed; \$8\.75'
	await_screen '^34  running +stub .*chapter-34\.md.*  Bash$'
	not shows 'pending|DELIVERY'
	press / failed Enter
	await_screen '^/failed 3 jobs: 3 failed; \$0\.75'
	await_screen '^ 9  failed .*chapter-09\.md.*  key: '
	press / 'STUB r-4' Enter
	await_screen '^/STUB r-4 1 job: 1 queued'
	press / nothing Enter
	await_screen '^No job matches'
	press Escape
	await_screen ' of 40 jobs'
	term resize-window -x 160 -y 70
	await_screen '^40  queued .* Read the whole.*chapter-40\.md.*  waits for a global slot \(limit 2\)$'
}

@test "after a fan-out, agents, checks, lines, time and cost stand side by side" {
	git init -q
	git -c user.name=test -c user.email=test@example.invalid commit -q --allow-empty -m start
	SCRIPT='spend 100 0.25; [[ $ERRAND_JOB == 2 ]] || seq 120 >mended; answer done' \
		errand run -a stub,stub-silent --access full --worktree --check 'test -e mended' \
		'fix the login test that fails one time in ten'
	await_settled 1
	await_settled 2
	on_screen 80
	assert_line --regexp '^ID +STATE +AGENT +CHECK +LINES +TIME +COST +TITLE$'
	assert_line --regexp '^ 1  completed  stub +passed  \+120 -0 +[0-9.]+m?s  \$0\.25  fix the'
	assert_line --regexp '^ 2  failed     stub-si[^ ]+  failed +none +[0-9.]+m?s  \$0\.50  fix the'
	assert_regex "$(line_under '^ 2  failed')" '^    check: '
	on_screen 160
	assert_line --regexp '^ID .* CHECK +ROUNDS +LINES '
	assert_line --regexp '^ 2 .* one time in ten  check: '
}

@test "a short detail keeps its column at 80 columns, in jobs and in a crowded top" {
	errand run --label "$(printf 'long %.0s' {1..30})" -- false
	await_settled 1
	on_screen 80
	assert_line --regexp '^ 1  failed .*  long long .*  exit 1$'

	agent 'spend 100 0.25; answer done' --owner somebody-else
	await_settled 2
	errand run -- gate never
	await at_gate never
	pane=$(term new-session -dP -F '#{pane_id}' -x 80 -y 24 errand top)
	await_screen '^ 2 .* pending ' "$pane"
	await_screen '^ 1 +failed .*  long .*  exit 1$' "$pane"
}

@test "a job whose CLI is retrying says so, until it goes on" {
	agent 'event warning "retry 7 of 10"; gate go; say done; gate end'
	await eval '[[ $(errand show 1) == *"retry 7 of 10"* ]]'
	on_screen 80
	assert_line --regexp '^ 1  running .* retry 7 of 10$'
	open_gate go
	await eval '[[ $(errand show 1) == *writing* ]]'
}

@test "delivery is in the table only when a push is failing" {
	errand run -w -- true
	errand run --notify 'echo down >&2; exit 1' -- true
	await job_is 2 '.delivery.last_error != null'
	on_screen 100
	assert_line --index 1 --regexp '^ 1  completed .*  true$'
	assert_line --index 3 --regexp '^    undelivered: [0-9]+ push.* failed.*down'
}

@test "in a pipe it keeps its columns, and has no totals" {
	agent 'answer done' -w
	run -0 --separate-stderr errand jobs
	assert_equal "${#lines[@]}:$stderr" 2:
	assert_line --regexp '^ID  STATE +TIME +ENDED  DELIVERY   TITLE$'
	assert_line --regexp '^ 1  completed .* delivered  first \(@stub subagent\)$'
}

@test "it says how many older jobs it left out" {
	errand run --owner other -w -- true
	errand run -- gate never
	seq 28 | errand run --each -w -- true
	run -0 --separate-stderr errand jobs
	assert_equal "${#lines[@]}" 22
	assert_equal "$stderr" 'errand: 8 older jobs are left out; errand jobs --all lists them'
	run -0 --separate-stderr errand jobs -A --json
	assert_regex "$stderr" '^errand: 9 older jobs'
	run -0 --separate-stderr errand jobs --all
	assert_equal "$stderr" ''
	on_screen 80
	assert_line '8 older jobs are left out; errand jobs --all lists them'

	seq 100 | errand run --each -w -- true
	run -0 --separate-stderr errand jobs
	assert_regex "$stderr" '^errand: at least 80 older jobs'
}

@test "--state and ids choose jobs, however old, in every format" {
	errand run -w --name broken -- false || true
	errand run --owner other -w -- false || true
	errand run -- gate never
	seq 25 | errand run --each -w -- true
	await at_gate never
	assert_equal "$(listed --state failed)" 1
	assert_equal "$(listed --state failed -A)" '1 2'
	assert_equal "$(listed --state running,failed)" '1 3'
	assert_equal "$(listed --state running --state cancelled)" 3
	assert_equal "$(listed 4 broken 4)" '1 4'
	assert_equal "$(listed --state completed 1 3 4)" 4
	assert_equal "$(listed --state queued)" ''
	run -0 errand jobs --format markdown --state failed
	assert_output --partial broken
	refute_output --partial gate
	on_screen 80 --state queued
	assert_line --index 0 'no jobs'
	assert_equal "$(errand complete -- jobs --state running,f | cut -f 1 | xargs)" 'words running,failed'
}

@test "@GROUP lists its jobs, and an item that the title lacks is added to it" {
	errand run -w -- false || true
	printf '%s\n' alpha beta | SCRIPT='[[ $message == *alpha ]] && answer done' \
		errand run --each --group night --retries 0 -a stub $'Proofread this file:\n{}'
	await_settled 2
	await_settled 3
	assert_equal "$(listed @night)" '2 3'
	assert_equal "$(listed --state failed @night)" 3
	refused 'day' errand jobs @day
	on_screen 160 @night
	assert_line --regexp '^ 2  completed  @night  stub .*  Proofread this file: \(alpha\)$'
}

@test "a state or a job that does not exist is refused" {
	errand run --owner other -w -- true
	errand run -w -- true
	refused "'done' is not a state; use queued, running, completed" errand jobs --state=done
	refused 'is not a state' errand jobs --state=
	refused "job '1' not found" errand jobs 2 1
	refused 'errand show 2.1' errand jobs 2.1
}

@test "where a batch's title does not fit, its item stands for it" {
	printf 'src/base/%s.c\n' buffer clock | errand run --each -w -- \
		sh -c 'true is a command that takes more than half of the screen' sh {}
	open_screen 'errand jobs'
	await_screen '^ *2  completed .*  src/base/clock\.c$'
}
