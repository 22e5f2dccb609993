#!/usr/bin/env bats
# What a new worktree starts with, and when it is made.
# shellcheck disable=SC2016 # jobs expand their own variables
# shellcheck disable=SC2154 # run sets stderr

load helper
load notices
load worktree

setup() {
	common_setup
	enter_repository
}

@test "--base starts from that commit" {
	git commit -q --allow-empty -m second
	assert_prints first errand run -w --base HEAD~ -- git log --format=%s
	refused "'--all' is no commit" errand run --base=--all -- true
	refused 'give one' errand run --base HEAD --dirty -- true
	refused 'give one' errand run --in 1 --dirty -- true
}

@test "--dirty takes uncommitted work along, and keeps it out of the diff" {
	echo staged >>lines
	git add lines
	echo unsaved | tee new >>file
	run -0 --separate-stderr errand run --worktree -- true
	assert_regex "$stderr" 'without your uncommitted changes to 3 files; --dirty'
	before=$(checkout_state)
	errand pause
	echo mine | errand run --each --dirty -- sh -c 'cat new; echo {} >>file'
	git gc -q --prune=now
	errand unpause
	assert_prints unsaved errand wait 2
	assert_equal "$(checkout_state)" "$before"
	assert_prints +mine grep '^[-+][a-z]' <(errand diff 2)
	errand apply 2
	assert_prints $'original\nunsaved\nmine' cat file
}

@test "--setup runs once, at the top, after the copies, and what it makes is not the job's work" {
	echo secret >.env.log
	echo '.env*' >.worktreeinclude
	setting worktree setup 'cp .env.log made.log; echo generated >>lines; echo ran >>"$GATES/setup"'
	errand run -w --worktree -C sub -p 'cat ../made.log; echo >new' -- sh
	errand resume 1 'tail -n 1 ../lines'
	assert_prints generated errand wait
	assert_prints secret errand result 1.1
	assert_prints ran cat "$GATES/setup"
	assert_prints sub/new errand diff --name-only 1
	work 'test ! -e made.log' --setup ''
	work true --setup 'echo >other.log'
	assert_job 3 '.worktree.diffstat == null'
}

@test "a setup that fails is the job's failure, and is tried again by resume" {
	errand run --setup 'echo no compiler >&2; test -e "$GATES/compiler"' -p 'echo worked' -- sh
	run errand wait
	assert_failure
	assert_output --partial 'exited with 1: no compiler'
	assert_regex "$(errand logs 1 2>&1)" 'no compiler'
	await no_worktrees
	touch "$GATES/compiler"
	errand resume 1
	assert_prints worked errand wait
}

@test "a slow checkout or setup can be cancelled, and delays no other job" {
	hook post-checkout 'test -z "$SLOW" || gate never'
	SLOW=1 errand run --each --worktree -- touch "$GATES/ran" <<<one
	errand run --setup 'gate never' -- touch "$GATES/ran"
	await at_gate never 2
	work true
	errand cancel 1 2
	await no_trace
	assert [ ! -e "$GATES/ran" ]
}

@test "INT during a checkout leaves nothing, and gc clears what KILL leaves" {
	hook post-checkout 'gate go'
	spawn errand run --worktree -- true
	await at_gate go
	kill -INT "$!"
	reap "$!"
	assert_equal "$status" 130
	assert no_trace
	spawn errand run --worktree -- true
	await at_gate go 2
	errand gc
	refute no_worktrees
	kill -KILL "$!"
	reap "$!"
	open_gate go
	errand gc
	assert no_trace
}

@test "what a post-checkout hook leaves running is not waited for" {
	hook post-checkout 'gate go & echo >hook.log'
	assert_prints 1 errand run --worktree -- test -e hook.log
	errand wait
	open_gate go
}

@test "the worktrees of a batch are made as its jobs start, from the HEAD of its submit" {
	errand pause
	seq 3 | errand run --each --worktree -- sh -c 'git log --format=%s; echo $ERRAND_ATTEMPT'
	assert no_worktrees
	git commit -q --allow-empty -m second
	errand cancel 3
	errand unpause
	assert_json_lines "$(errand wait --json 1 2)" 'map(.result) == ["first\n1\n", "first\n1\n"]'
	assert_job 1 '.attempts | length == 1'
	await no_trace
}

@test ".worktreeinclude copies only files that match and are ignored" {
	printf '\xef\xbb\xbf# secrets\r\n*.log\r\n!skip.log\r\nplain\r\nlocal/\r\n' >.worktreeinclude
	echo local/ >>.gitignore
	git add .
	git commit -qm include
	mkdir -p local/deep
	echo x | tee ':a b.log' skip.log plain local/deep/key >sub/b.log
	chmod 600 local/deep/key
	ln -s deep local/link
	run -0 --separate-stderr errand run -w --worktree -- \
		sh -c 'git ls-files -o; stat -c %a local/link/key'
	assert_output $':a b.log\nlocal/deep/key\nlocal/link\nsub/b.log\n600'
	await no_trace
}

@test "submodules are filled from the checkout's own, and can be removed" {
	add_submodules
	assert_prints $'lib\ndeep' errand run -w --worktree -- \
		sh -c 'git status -s; cat lib/lib.c lib/deep/deep.c'
	await no_trace
}

@test "work in a submodule is kept, and applied once it is committed there" {
	add_submodules
	work 'echo more >>lib/lib.c; echo more >>file'
	path=$(field 1 .worktree.path)
	refused 'uncommitted work in a submodule' errand apply 1
	git -C "$path/lib" commit -qam more
	errand apply --commit 1
	errand gc --older-than 0
	assert no_trace
	git submodule -q update
	assert_prints $'lib\nmore' cat lib/lib.c
}

@test "--in runs in that job's directory or worktree, which stays for it" {
	errand run --worktree -C sub -- gate go
	errand run --in 1 -- sh -c 'echo two >new; pwd'
	errand run --in 2 -- sh -c 'echo three >>new'
	open_gate go
	errand wait
	assert_prints "$(field 1 .worktree.path)/sub" errand result 2
	assert_prints '' errand diff 1
	assert_regex "$(errand apply 2)" 'job 3 has changed its worktree since'
	assert_prints two cat sub/new
	errand apply 3
	assert_prints $'two\nthree' cat sub/new
	errand run -w -C sub -- true
	assert_prints "$PWD/sub" errand run -w --in 4 -- pwd
	errand gc --older-than 0
	assert no_trace
}

@test "--in makes a worktree again that went as unchanged" {
	work true
	await no_worktrees
	assert_prints original errand run -w --in 1 -- cat file
}

@test "--in with --worktree starts a new worktree from that job's work" {
	errand run --worktree -- gate go sh -c 'echo one >new'
	errand run --in 1 --worktree -- sh -c 'cat new >copy'
	open_gate go
	errand wait
	assert [ ! -e "$(field 1 .worktree.path)/copy" ]
	assert_prints copy errand diff --name-only 2
	run -0 errand apply 2
	assert_output --partial 'apply job 1 for that'
	errand run -- sh -c 'echo direct >file'
	assert_prints direct errand run -w --in 3 --worktree -- cat file
}

@test "a worktree made from within another outlasts it" {
	errand run -w --worktree -- sh -c 'git commit -q --allow-empty -m outer
		errand run -w --worktree -- sh -c "git log -1 --format=%s >new"'
	errand rm --force 1
	errand apply -A 2
	assert_prints outer cat new
}
