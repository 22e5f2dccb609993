#!/usr/bin/env bats
# The tools that show and apply what a job has changed, and what a report says of checks.
# shellcheck disable=SC2016,SC2030,SC2031,SC2154 # prompts are expanded by the agent; see mcp.bash

load helper
load mcp

make_repository() {
	git init -q -b main
	git config user.name test
	git config user.email test@example.invalid
	echo one >file
	git add file
	git commit -qm first
}

# edit COMMAND: a job runs it in a worktree of its own.
edit() {
	call run "$(jq -nc --arg prompt "$1" '{agent: "codex", worktree: true, prompt: $prompt}')"
	assert_success
}

@test "a job's work is named in its report, shown by diff and brought in by apply" {
	make_repository
	serve
	edit 'echo two >>file; echo new >added'
	assert_line --regexp '^- job 1 completed .*2 files changed \(\+2 -0\)'
	assert_line --partial "work in commit \`$(field 1 '.worktree.commit[:12]')\`"
	call diff '{"id":1}'
	assert_line +two
	assert_line +new
	call diff '{"id":1,"stat":true,"paths":["added"]}'
	assert_line --regexp '^ added \| 1'
	refute_output --partial ' file |'
	call apply '{"ids":[1],"message":"Add two"}'
	assert_success
	assert_equal "$(git log -1 --format=%s) $(<added) $(git status -s)" 'Add two new '
}

@test "apply takes only the completed jobs of a group, and names the rest" {
	make_repository
	serve
	call run '{"agent":"codex","worktree":true,"group":"g","prompt":"echo >bad; false"}'
	call_refused 'left out 1 job.*no job is left' apply '{"ids":["@g"]}'
	call run '{"agent":"codex","worktree":true,"group":"g","prompt":"echo >good"}'
	call apply '{"ids":["@g"]}'
	assert_success
	assert_line --partial 'left out 1 job'
	assert [ -e good ]
	assert [ ! -e bad ]
}

@test "a long diff comes in pieces that join up" {
	local offset=0
	make_repository
	serve errand mcp --max-bytes 2K
	edit 'seq 1000 >file'
	while [[ $offset ]]; do
		call diff '{"id":1,"offset":'"$offset"'}'
		sed -n '/^```diff$/,/^```$/{/^```/!p}' <<<"$output" >>"$TEST_DIR/got"
		offset=$(sed -n 's/.*again with offset \([0-9]*\)\./\1/p' <<<"$output")
	done
	errand diff 1 | cmp - "$TEST_DIR/got"
}

@test "a conflict is an error that names the file, and changes nothing" {
	make_repository
	serve
	edit 'echo theirs >file'
	echo mine >file
	call_refused 'job 1 .*`file`' apply '{"ids":[1]}'
	assert_equal "$(<file)" mine
	call_refused "'ids' is empty" apply '{"ids":[]}'
	call_refused 'not found' apply '{"ids":[9]}'
}

@test "apply needs edit access, its check full, and resolve a job that could be steered" {
	make_repository
	serve
	edit 'echo two >>file'
	errand run -w --worktree -- sh -c 'echo other >file'
	call_refused 'is a command' apply '{"ids":[2],"resolve":true}'
	call_refused 'needs full access' apply '{"ids":[1],"check":"touch '"$TEST_DIR"'/ran"}'
	setting mcp access read
	call_refused 'needs edit access' apply '{"ids":[1]}'
	call diff '{"id":1}'
	assert_line +two
	assert [ ! -e "$TEST_DIR/ran" ]
	setting mcp access full
	call_refused 'check failed.*broken' apply '{"ids":[1],"check":"echo broken; false"}'
	assert_equal "$(git status -s)" ''
	call apply '{"ids":[1],"check":"grep two file"}'
	assert_equal "$(git status -s)" ' M file'
}

@test "a report has the answer after a check that passed, and the output of one that failed" {
	setting mcp access full
	serve
	call run '{"agent":"codex","prompt":"echo done","access":"full","check":"true"}'
	assert_line --regexp '^- job 1 completed .*check passed'
	assert_line 'done'
	refute_output --partial attempts
	call_refused 'job 2 failed \(check\)' run \
		'{"agent":"codex","prompt":"echo tried","access":"full","rounds":1,"check":"expr 40 + 2; false"}'
	assert_output --regexp $'check that failed: `expr.*check\'s output:\n\n```\n42\n.*reply:\n\n```\ntried\n'
	run -1 --separate-stderr errand result 2
	assert_output tried
	assert_regex "$stderr" '^42'
}

@test "a setup that failed says why in the notice" {
	make_repository
	errand run --worktree --setup 'expr 40 + 2 >&2; false' -a codex true
	run ! errand wait --format markdown
	assert_line 42
}

@test "plan, implement, review and apply need nothing but the tools" {
	make_repository
	serve
	call run '{"agent":"codex","name":"plan","prompt":"echo \"# add two\"","background":true}'
	call run '{"agent":"codex","name":"build","input":["plan"],"worktree":true,
		"prompt":"echo two >>file; exit","background":true}'
	call run '{"agent":"codex","in":"build","access":"read","prompt":"grep -c two file","background":true}'
	call wait '{}'
	assert_equal "$(grep -c '^- job . .*completed' <<<"$output")" 3
	assert_output --regexp $'### job 3.*```\n1\n```'
	call apply '{"ids":["build"],"commit":true}'
	assert_success
	assert_equal "$(git show HEAD:file)" $'one\ntwo'
}

@test "a call that is stopped ends its check, and removes the check's worktree" {
	make_repository
	setting mcp access full
	serve
	edit 'echo two >>file'
	send "$(request 1 apply '{"ids":[1],"check":"exec gate check"}')"
	await at_gate check
	kill -TERM "$server"
	reap "$server"
	await dead "$(<"$GATES/check.reached")"
	assert_equal "$(git status -s)" ''
	assert_equal "$(git worktree list | wc -l)" 2
}
