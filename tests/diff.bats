#!/usr/bin/env bats
# errand diff, and the diff and apply keys of top.

load helper
load notices
load screen
load worktree

setup() {
	common_setup
	enter_repository
}

@test "diff shows commits, edits and new files while the job runs, and touches nothing" {
	errand run --name edits --worktree -- sh -c 'echo one >>file; git commit -qam one; rm lines
		printf "\0" >sub/new; gate go git status -s'
	await at_gate go
	assert_prints $'file\nlines\nsub/new' errand diff --name-only 1
	assert_regex "$(errand diff --stat 1)" '3 files changed, 1 insertion'
	assert_prints sub/new env -C sub errand diff --name-only 1 -- new
	assert_prints sub/new env -C / errand diff --name-only 1 -- sub
	refused 'takes one job' errand diff 1 2
	refused 'takes one job' errand diff 1 edits
	assert_json "$(errand diff --json 1 -- file)" '.id == "1" and (.diff | endswith("+one\n"))'
	open_gate go
	assert_prints $' D lines\n?? sub/new' errand wait
	errand diff --binary 1 | git apply
	assert [ -s sub/new ]
}

@test "diff leaves out what the job merged in, and still shows work that was merged" {
	errand run --worktree -- gate go sh -c 'git merge -q main; echo >new'
	echo upstream >>file
	git commit -qam upstream
	open_gate go
	errand wait
	assert_prints new errand diff --name-only 1
	git merge -q "$(field 1 .worktree.commit)"
	assert_prints new errand diff --name-only 1
}

@test "diff shows edits made by hand, or a turn as it ended" {
	errand run -w --worktree -p 'echo >one' -- sh
	errand resume 1 'echo >two'
	errand wait
	echo >"$(field 1 .worktree.path)/three"
	assert_prints one errand diff --name-only 1.1
	assert_prints $'one\ntwo' errand diff --name-only 1.2
	assert_prints $'one\nthree\ntwo' errand diff --name-only 1
}

@test "diff of no change is empty, and a job with no worktree is refused" {
	work true
	assert_prints '' errand diff 1
	errand run -w -- true
	refused 'has no worktree' errand diff 2
	refused 'has no worktree' errand apply 2
}

@test "on a terminal, diff has git's pager and colours" {
	git config --global core.pager 'cat -v'
	work 'echo more >>file'
	open_screen 'errand diff 1; read -r _'
	await_screen '\^\[\[32m.*more'
}

@test "top shows a job's diff, and applies it when told to" {
	work 'echo more >>file'
	open_screen 'errand top'
	await_screen 'd diff'
	press d
	await_screen '\+more'
	press a
	await_screen 'Apply job 1'
	press n a c
	await_screen 'job 1 committed as'
	assert_prints $'original\nmore' git show HEAD:file
}
