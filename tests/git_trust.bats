#!/usr/bin/env bats
# errand's own git runs nothing that a job wrote.
# shellcheck disable=SC2016 # jobs expand their own variables

load helper
load notices
load worktree

setup() {
	common_setup
	enter_repository
	printf '#!/bin/sh\necho "$0 $*" >>"%s/ran"\ncat\n' "$GATES" >"$TEST_DIR/bin/mark"
	chmod +x "$TEST_DIR/bin/mark"
}

# Takes job 1 through all that errand does with git, with a merge that has work to do.
nothing_runs() {
	rm -f "$GATES/ran"
	errand resume 1 true
	errand wait
	errand diff 1
	errand run -w --in 1 --worktree -- true
	errand apply --commit --check true 1
	errand gc --older-than 0
	assert [ ! -e "$GATES/ran" ] || fail "$(<"$GATES/ran")"
}

@test "not hooks, filters, an fsmonitor or diff drivers that it set up" {
	errand run -w --worktree -p 'for hook in post-checkout post-index-change reference-transaction \
			pre-commit post-commit post-merge; do
			cp "$(command -v mark)" "$(git rev-parse --git-common-dir)/hooks/$hook"
		done
		for key in core.fsmonitor filter.x.clean filter.x.smudge filter.y.process diff.x.textconv \
			diff.external core.pager; do
			git config "$key" mark
		done
		git config filter.x.required true
		printf "file filter=x diff=x\nlines filter=y\n" >.gitattributes
		echo more | tee -a file >>lines' -- sh
	assert [ ! -e "$GATES/ran" ]
	nothing_runs
	assert_prints $'original\nmore' cat file
}

@test "not the settings of a repository that its .git file was pointed at" {
	errand run -w --worktree -p 'rm .git; git init -q --separate-git-dir=../../forged .
		git config core.fsmonitor mark; git config filter.x.clean mark
		echo "* filter=x" >.gitattributes' -- sh
	assert [ ! -e "$GATES/ran" ]
	nothing_runs
	assert [ -e .gitattributes ]
	assert no_trace
}

@test "not the settings of a submodule" {
	add_submodules
	errand run -w --worktree -p 'cd lib; echo "* filter=x" >.gitattributes; git add .; git commit -qm x
		git config filter.x.clean mark; git config core.fsmonitor mark; touch lib.c' -- sh
	assert [ ! -e "$GATES/ran" ]
	nothing_runs
}

@test "the person's own filter runs, but not the job's version of its script" {
	printf '#!/bin/sh\ntr a-z n-za-m\n' >rot13
	chmod +x rot13
	git config filter.rot.clean ./rot13
	git config filter.rot.smudge ./rot13
	echo '*.secret filter=rot' >.gitattributes
	echo abc >a.secret
	git add .
	git commit -qm secret
	work 'cp a.secret b.secret; cp "$(command -v mark)" rot13'
	assert_prints nop git show "$(field 1 .worktree.commit):b.secret"
	assert [ ! -e "$GATES/ran" ]
	work 'cp a.secret b.secret'
	errand apply 2
	assert_prints abc cat b.secret
}
