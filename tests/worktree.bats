#!/usr/bin/env bats
# --worktree: a checkout for each job, which is removed only when it holds no work.
# shellcheck disable=SC2016 # jobs expand their own variables

load helper
load notices
load worktree

setup() {
	common_setup
	enter_repository
}

@test "two jobs change one file in two worktrees, and the person's checkout is untouched" {
	echo unsaved >>file
	for word in one two; do
		errand run --worktree -- sh -c 'echo "$0" >>file; gate go cat file' "$word"
	done
	await at_gate go 2
	open_gate go
	assert_json_lines "$(errand wait --json)" '
		map(.result) == ["original\none\n", "original\ntwo\n"] and (map(.worktree) |
		.[0].path != .[1].path and .[0].branch != .[1].branch and all(.diffstat | test("file +\\| 1")))'
	assert_prints $'original\nunsaved' cat file
	assert_prints $'## main\n M file' git status -sb
}

@test "the result names the path, the branch and the changes" {
	errand run --worktree -- sh -c 'echo more >>file; git commit -qam second; echo >new'
	run -0 errand wait
	path=$(field 1 .worktree.path)
	branch=$(field 1 .worktree.branch)
	assert_output --partial "$path"
	assert_output --partial "$branch"
	assert_output --regexp 'new.*file'
	assert_prints "$branch" git -C "$path" branch --show-current
	assert_prints second git log --format=%s "main..$branch"
}

@test "a worktree with no change goes, with its branch" {
	assert_prints original errand run -w --worktree -- cat file
	await no_worktrees
}

@test "ignored files keep a worktree if the job made them, but not if its check did" {
	work true --check 'echo >built.log'
	await no_worktrees
	assert_job 1 '.worktree.diffstat == null'
	work 'echo >made.log' --check 'echo >built.log'
	assert_job 2 '.worktree.diffstat | test("made.log")'
	work true --check 'echo formatted >file'
	assert_prints file errand diff --name-only 3
	run -0 errand rm 2
	assert_line --partial 'git worktree remove --force'
}

@test "an ignored file that one job writes during another's check is kept" {
	errand run --worktree -- gate first
	errand run --in 1 --check 'gate check' -- true
	errand run --in 1 -- gate write touch made.log
	open_gate first
	await at_gate check
	open_gate write
	await_settled 3
	open_gate check
	await_settled 2
	errand shutdown
	assert [ -e "$(field 3 .worktree.path)/made.log" ]
}

@test "no kind of work is removed, by gc or by rm, and its path is printed" {
	errand run --each --worktree -- sh -c <<-'END'
		echo >untracked
		echo >ignored.log
		rm file
		echo >>file; git add file; git show HEAD:file >file
		git commit -q --allow-empty -m empty
		git checkout -q --detach; git commit -q --allow-empty -m detached
	END
	errand wait --json | jq -r .worktree.path >../paths
	errand gc --older-than 0 --undelivered >../gc
	errand rm 1 2 3 4 5 6 >../rm
	assert_equal "$(wc -l <../paths)" 6
	while read -r path; do
		assert [ -e "$path/sub/inner" ]
		assert grep -qxF "$path" ../gc
		assert grep -qxF "$path" ../rm
	done <../paths
}

@test "the work of a job that was cancelled or lost is kept" {
	seq 2 | errand run --each --worktree -- sh -c 'echo draft >new; gate never'
	await at_gate never 2
	errand cancel 1
	kill -KILL "$(field 2 .keeper_pid)"
	await_settled 2
	for id in 1 2; do
		assert_prints draft cat "$(field "$id" .worktree.path)/new"
		assert_job "$id" '.worktree.diffstat | test("new")'
	done
}

@test "gc removes a worktree once its work is gone" {
	errand run -w --worktree -- touch new
	rm "$(field 1 .worktree.path)/new"
	errand gc --older-than 0
	assert no_worktrees
}

@test "a worktree stays while a descendant lives in it" {
	errand run -w --worktree -- errand run -- gate go cat file
	await at_gate go
	errand gc --older-than 0
	open_gate go
	assert_prints original errand wait 2
	errand gc --older-than 0
	assert no_worktrees
}

@test "a job that is cancelled in the queue leaves no worktree" {
	errand pause
	errand run --worktree -- true
	errand cancel 1
	errand gc --older-than 0
	assert no_worktrees
}

@test "a job starts at the same place in its worktree, also with -C" {
	mkdir untracked
	assert_prints sub/ errand run -w --worktree -C sub -- git rev-parse --show-prefix
	cd untracked
	assert_prints untracked/ errand run -w --worktree -- git rev-parse --show-prefix
	assert_prints '' errand run -w --worktree -- touch new
	assert [ ! -e new ]
}

@test "PWD and git's variables do not lead a job back to the person's checkout" {
	GIT_DIR=$PWD/.git GIT_WORK_TREE=$PWD errand run -w --worktree -- \
		sh -c 'echo >>file; git commit -qam second'
	assert_prints first git log --format=%s
	assert_prints '' git status -s
	run -0 --separate-stderr env PWD="$PWD" errand run -w --worktree -- printenv PWD
	assert_output "$(field 2 .worktree.path)"
}

@test "a later turn runs in the worktree, whether or not the last one left work there" {
	errand run -w --worktree -p true -- sh
	errand resume 1 'echo draft >new'
	errand wait
	errand resume 1 'cat new'
	assert_prints draft errand wait
	assert [ ! -e new ]
}

@test "a worktree that cannot be made refuses the job" {
	mkdir ../plain
	refused 'git checkout' errand run --worktree -C ../plain -- touch ran
	git init -q ../plain
	refused commit errand run --worktree -C ../plain -- touch ran
	refused git env PATH="$BUILD_DIR" errand run --worktree -- /bin/touch ran
	hook post-checkout 'echo no licence >&2; exit 1'
	refused 'worktree.*no licence' errand run --worktree -- touch ran
	assert no_trace
	assert_prints '' errand jobs --json
	assert_prints '' find .. -name ran
}

@test "a submit that makes no job leaves no worktree" {
	errand run --worktree --key once -- gate never
	assert_prints 1 errand run --worktree --key once -- gate never
	refused 99 errand run --worktree --after 99 -- true
	assert_equal "$(git worktree list | wc -l)" 2
}

@test "worktrees can be made and removed side by side" {
	seq 8 | xargs -P 8 -I{} errand run -w --worktree -- cat file >../out
	assert_equal "$(uniq -c ../out | xargs)" '8 original'
	await no_worktrees
}

@test "a worktree that was removed as unchanged is not named in the status line" {
	run errand run -w --worktree -- true
	assert_output --partial 'worktree unchanged'
	refute_output --partial "$ERRAND_SPOOL"
}

@test "all the work is recorded as a commit, and the worktree stays as the job left it" {
	work 'git switch -qc fix; echo 1 >>file; git commit -qam one; echo 2 >>lines; git add lines
		echo 3 >new; git status -sb'
	path=$(field 1 .worktree.path)
	commit=$(field 1 .worktree.commit)
	assert_prints "$(errand result 1)" git -C "$path" status -sb
	assert_job 1 '.worktree | .branch == "fix" and .lines_added == 3 and .files_changed == 3'
	assert_regex "$(<"$TEST_DIR/stderr")" "commit ${commit:0:12}.*errand apply 1"
	git gc -q --prune=now
	git merge -q "$commit"
	assert_prints 3 cat new
}

@test "commits that the job made and then left are its work" {
	work 'git checkout -q --detach; echo idea >new; git add new; git commit -qm idea; git checkout -q -'
	work 'git switch -qc aside; echo aside >new; git add new; git commit -qm aside; git switch -q -'
	errand gc --older-than 0
	assert_prints idea git show "$(field 1 .worktree.commit):new"
	assert_job 2 '.worktree.diffstat | test("left on branch aside")'
	assert [ -d "$(field 1 .worktree.path)" ]
}

@test "work that no commit can hold keeps its worktree" {
	work 'git init -q inner; echo >>file'
	work 'git update-index --assume-unchanged file; echo hidden >file'
	work 'git checkout -q --detach; git commit -q --allow-empty -m left; git checkout -q -; echo >new'
	errand apply 1 3
	run -0 --separate-stderr errand gc --older-than 0
	assert_equal "${#lines[@]}" 3
}

@test "gc and rm remove a worktree whose work was applied, merged or squashed" {
	work 'echo 1 >one; echo built >build.log'
	work 'echo 2 >two'
	work 'echo 3 >three'
	work 'echo 4 >four'
	git merge -q "$(field 2 .worktree.commit)"
	git merge -q --squash "$(field 3 .worktree.commit)"
	git commit -qm squashed
	errand apply 1 4
	path=$(field 4 .worktree.path)
	echo later >"$path/four"
	assert_prints '' errand rm 1
	assert_prints "$path" errand gc --older-than 0
	assert_gives .id 4 errand jobs --all --json
	assert_regex "$(errand rm --force 4 2>&1)" 'discarded the work of job 4.* commit [0-9a-f]{12}'
	assert no_trace
}

@test "a worktree that outlives its job is counted, and removed once it is merged" {
	work 'echo draft >new'
	commit=$(field 1 .worktree.commit)
	errand rm 1
	errand gc --older-than 0
	assert_json "$(errand status --json)" '.kept_worktrees == 1'
	assert_regex "$(errand status)" 'kept +1 worktree'
	git merge -q "$commit"
	errand gc
	assert no_trace
}

@test "the recorded work of a worktree that was deleted by hand is not lost" {
	errand run -w --worktree -p 'echo draft >new' -- sh
	rm -r "$(field 1 .worktree.path)"
	errand resume 1 'cat new'
	assert_prints draft errand wait
	commit=$(field 1 .worktree.commit)
	rm -r "$(field 1 .worktree.path)"
	errand gc --older-than 0
	git gc -q --prune=now
	assert_prints draft git show "$commit:new"
}

@test "rm --force leaves a branch that is not errand's, and a worktree that is in use" {
	work 'git switch -qc mine; echo >new'
	errand run -C "$(field 1 .worktree.path)" -- gate go
	refused 'uses its worktree' errand rm --force 1
	errand cancel 2
	errand rm --force 1
	assert_prints $'* main\n  mine' git branch
}

@test "a branch carries the job's name, also beside a branch named errand" {
	work 'echo >new' --name login
	assert_job 1 '.worktree.branch | test("^errand/login-[0-9a-f]{8}$")'
	errand rm --force 1
	git branch errand
	work 'echo >new'
	assert_job 2 '.worktree.branch | startswith("errand-")'
}

@test "worktrees that an earlier errand made can be shown, applied and collected" {
	work 'echo more >>file; git commit -qam second; echo draft >new'
	errand shutdown
	git for-each-ref --format='delete %(refname)' refs/errand | git update-ref --stdin
	rm "$ERRAND_SPOOL"/worktrees/*.info
	sed -i -E -e 's/\t(git_dir|trusted)=[^\t]*//g' \
		-e '/\tsettled\t/s/\t(base|commit|branch)=[^\t]*//g' "$ERRAND_SPOOL/done/1"
	assert_job 1 '.worktree.commit == null'
	assert_prints $'file\nnew' errand diff --name-only 1
	errand apply --commit 1
	assert_prints draft git show HEAD:new
	errand gc --older-than 0
	assert no_trace
}
