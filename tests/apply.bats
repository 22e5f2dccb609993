#!/usr/bin/env bats
# errand apply: each job goes in whole or not at all, and the person's edits are never lost.
# shellcheck disable=SC2016,SC2030,SC2031 # jobs expand their own variables; each test has its SCRIPT
# bats file_tags=slow

load helper
load notices
load worktree

setup() {
	common_setup
	enter_repository
}

# Adds the agent `stub`, which runs $SCRIPT.
install_stub() {
	mkdir -p "$HOME/.config/errand/drivers"
	cp "$TESTS_DIR/drivers/stub.yaml" "$HOME/.config/errand/drivers"
}

# changes_nothing STATUS PATTERN CMD...
changes_nothing() {
	local before
	before=$(checkout_state)
	run "-$1" "${@:3}"
	assert_output --regexp "$2"
	assert_equal "$(checkout_state)" "$before"
}

@test "apply merges with staged and unstaged edits, and leaves the index alone" {
	work 'sed -i s/^10$/job/ lines; echo new >new'
	sed -i 's/^1$/staged/' lines
	git add lines
	sed -i 's/^20$/unstaged/' lines
	assert_prints 'job 1 applied: lines, new' env -C sub errand apply 1
	assert_prints $'staged\njob\nunstaged' grep '[a-z]' lines
	assert_prints staged grep '[a-z]' <(git show :lines)
	changes_nothing 0 'job 1 is already in this checkout' errand apply 1

	run -0 errand apply --commit 1
	assert_output "job 1 committed as $(git rev-parse --short=12 HEAD): lines, new"
	assert_prints job grep '[a-z]' <(git show HEAD:lines)
	assert_prints $'staged\njob' grep '[a-z]' <(git show :lines)
	assert_prints 'MM lines' git status -s
}

@test "--commit makes one commit a job, by the person, named for the task" {
	work 'echo >a; git add a; git commit -qm "Add a" -m "Because."'
	work 'echo >b; git add b; git commit -qm b1; git commit -q --allow-empty -m b2' --label 'Add b'
	work 'echo >c'
	errand apply --commit 1 2
	errand apply -m 'Add c' 3
	assert_prints $'test Add c\n\ntest Add b\n\n* b1\n* b2\n\ntest Add a\n\nBecause.' \
		git log -3 --format='%an %B'
}

@test "a job whose commit was reverted can be applied again, but not one that was only edited" {
	work 'echo job >file; echo job >new'
	errand apply --commit 1
	git revert --no-edit HEAD
	run -0 errand apply --commit 1
	assert_output --partial 'job 1 committed as'
	assert_prints $'job\njob' cat file new
	git rm -q new
	git commit -qm 'Drop a file'
	changes_nothing 0 'job 1 is already in this checkout' errand apply 1
}

@test "apply keeps the directory that the person is in, though a job renames all its files" {
	work 'mv sub/inner sub/renamed'
	cd sub
	errand apply 1
	assert_prints renamed ls
}

@test "a conflict keeps out the whole job and names its files, and the others go in" {
	work 'echo one >file; echo >one'
	work 'echo two >file; echo >two'
	work 'echo >three'
	run -1 errand apply --json 1 2 3
	assert_json_lines "$output" \
		'map(.result) == ["applied", "conflict", "applied"] and .[1].files == ["file"]'
	assert_prints $' M file\n?? one\n?? three' git status -s
	changes_nothing 1 'job 2 not applied: conflicts in file' errand apply 2
}

@test "no untracked or ignored file of the person's is overwritten" {
	work 'echo job >notes'
	work 'echo job >a.log; git add -f a.log'
	work 'rm -r sub; echo job >sub'
	work 'mkdir b.log; echo job >b.log/in; git add -f b.log'
	echo mine | tee notes a.log b.log >sub/c.log
	changes_nothing 1 'in notes.*in a.log.*in sub.*in b.log' errand apply 1 2 3 4
}

@test "a checkout that cannot take the work is refused, with the remedy" {
	work 'echo >new'
	errand run --worktree -- gate never
	changes_nothing 125 'job 2 is still' errand apply 1 2
	refused 'needs a git checkout' env -C / errand apply 1
	refused 'itself' env -C "$(field 1 .worktree.path)" errand apply 1
	git clone -q . ../clone
	refused 'another repository; apply it in .*my repo' env -C ../clone errand apply 1
	touch .git/index.lock
	changes_nothing 125 'index.lock' errand apply 1
	rm .git/index.lock
	changes_nothing 125 'user.name' env HOME=/ GIT_COMMITTER_NAME= errand apply --commit 1
	GIT_SEQUENCE_EDITOR='sed -i s/pick/edit/' git rebase -qi --root
	changes_nothing 125 'middle of git rebase' errand apply 1
	git rebase --abort
	git checkout -q --orphan unborn
	refused 'no commit yet' errand apply 1
}

@test "a later turn brings only what is new, unless the earlier one was thrown away" {
	errand run -w --worktree -p 'echo one >file; echo >scratch; echo >kept' -- sh
	errand apply 1
	errand resume 1 'echo two >file; rm scratch'
	errand wait
	assert_prints 'job 1 applied: file, scratch' errand apply 1
	changes_nothing 0 already errand apply 1.1
	git checkout -q .
	git clean -qf
	assert_prints 'job 1 applied: file, kept' errand apply 1
	assert_prints two cat file
}

@test "only the job's own changes go onto another branch" {
	git switch -qc feature
	echo >feature
	git add feature
	git commit -qm feature
	work 'echo >new'
	git switch -q main
	assert_prints 'job 1 applied: new' errand apply 1
}

@test "work on an orphan branch, or outside a sparse checkout, is applied too" {
	work 'git checkout -q --orphan other; rm sub/inner; echo >sub/new; git add .; git commit -qm root'
	git sparse-checkout set elsewhere
	errand apply 1
	assert_prints $'D  sub/inner\n?? sub/new' git status -suall
}

@test "--check tests the combined result elsewhere, set up, and a failure applies nothing" {
	work 'echo 1 >one' --setup 'echo >tool.log'
	work 'echo 2 >two'
	echo 3 >three
	changes_nothing 1 $'1\n2\n3.*the check exited with 4' \
		errand apply --commit --check 'cat one two three; touch litter; exit 4' 1 2
	errand apply --check 'test -e tool.log && touch litter; setsid gate never &' 1 2
	assert_prints $'?? one\n?? three\n?? two' git status -s
	errand gc --older-than 0
	assert no_trace
}

@test "an edit or an INT during the check leaves the checkout as it is" {
	work 'echo job >file; echo >new'
	run -125 errand apply --check 'echo mine >"$ERRAND_CHECKOUT/file"' 1
	assert_output --partial 'changed meanwhile'
	assert_prints ' M file' git status -s
	git checkout -q file
	spawn errand apply --check 'gate never' 1
	await at_gate never
	kill -INT "$!"
	reap "$!"
	assert_equal "$status" 130
	assert_prints '' git status -s
	assert_equal "$(git worktree list | wc -l)" 2
}

@test "a write that fails is undone, and one that is killed is undone by the next apply" {
	git config filter.trip.clean cat
	git config filter.trip.smudge 'eval "${TRIP-}"; cat'
	git config filter.trip.required true
	echo 'middle filter=trip' >.gitattributes
	git add .
	git commit -qm attributes
	work 'rm lines; echo job | tee file middle >sub/inner'
	echo mine >notes
	changes_nothing 125 'nothing was changed' env TRIP='exit 1' errand apply --commit 1

	TRIP='echo $PPID >"$GATES/git"; gate go' spawn errand apply --commit 1
	await at_gate go
	kill -KILL "$!" "$(<"$GATES/git")"
	reap "$!"
	open_gate go
	printf jo >file
	assert compgen -G '.git/errand-index.*.lock'
	run -0 errand apply --commit 1
	assert_line --index 0 --partial 'cut short'
	refute compgen -G '.git/errand-*'
	assert_prints '?? notes' git status -s
	assert_prints $'job\njob\njob' cat file middle sub/inner
}

@test "another errand leaves alone the temporary index of an apply that is alive" {
	git config filter.hold.smudge 'eval "${HOLD-}"; cat'
	echo 'new filter=hold' >.git/attributes
	git config core.attributesFile "$PWD/.git/attributes"
	work 'echo job >new'
	echo mine >notes
	HOLD='gate go' spawn errand apply 1
	await at_gate go
	work true --dirty
	open_gate go
	reap "$!"
	assert_equal "$status" 0
	assert_prints job cat new
}

@test "killed before any step that writes, apply loses nothing and a second one finishes" {
	work 'sed -i s/^10$/job/ lines; rm file; echo new >new'
	sed -i 's/^1$/staged/' lines
	git add lines
	echo unstaged >>lines
	cp -a . ../before
	mkdir ../killer
	cat >../killer/git <<-END
		#!/bin/sh
		case \$1 in ${KILL_BEFORE:-read-tree | update-ref})
			echo >>"$GATES/steps"
			[ "\$(wc -l <"$GATES/steps")" != "\$STEP" ] || { kill -KILL \$PPID; exit 1; }
		esac
		exec $(command -v git) "\$@"
	END
	chmod +x ../killer/git
	for ((step = 1; ; step++)); do
		rm -f "$GATES/steps"
		run env STEP=$step PATH="$PWD/../killer:$PATH" errand apply --commit 1
		((status)) || break
		assert_failure 137
		errand apply --commit 1
		assert_equal "$(git log --oneline | wc -l) $(git status -s)" '2 MM lines'
		refute compgen -G '.git/errand-*'
		assert_prints $'staged\njob\nunstaged' grep '[a-z]' lines
		assert_prints $'staged\njob' grep '[a-z]' <(git show :lines)
		find . -mindepth 1 -delete
		cp -a ../before/. .
	done
	assert [ "$step" -gt 5 ]
}

@test "--resolve lays out a command's conflict to be mended by hand" {
	work 'echo job >file; rm lines'
	echo mine | tee file >>lines
	changes_nothing 1 'mend and git add them in' errand apply --resolve 1
	path=$(field 1 .worktree.path)
	echo both >"$path/file"
	git -C "$path" add file
	changes_nothing 1 'still has conflicts in lines' errand apply 1
	git -C "$path" add lines
	assert_prints 'job 1 applied: file' errand apply 1
	assert_prints both cat file
}

@test "markers that an agent leaves never reach the checkout" {
	install_stub
	SCRIPT='case $run in 1.1) echo job >file ;; 3.1) echo both >file ;; esac; answer ok' \
		errand run -w -a stub --worktree edit
	echo mine >file
	run -1 errand apply --resolve 1
	errand wait
	changes_nothing 1 'still has conflicts in file.*turn 1.3' errand apply --resolve 1
	errand wait
	errand apply 1
	assert_prints both cat file
}

@test "--wait goes on until jobs that conflict with each other are all in" {
	install_stub
	export SCRIPT='if [[ $run == 1.1 ]]; then echo "job$ERRAND_JOB" >file; else sed -i "/^[<=>]/d" file; fi
		answer ok'
	seq 3 | errand run -w --each -a stub --worktree 'Task {}'
	errand apply --wait --commit 1 2 3
	assert_prints $'job3\njob2\njob1' git show HEAD:file
	assert drained

	SCRIPT='[[ $run == 1.1 ]] || fail 400 refused; echo job4 >file; answer ok' \
		errand run -w -a stub --base HEAD~3 edit
	changes_nothing 1 'job 4.2 failed.*still has conflicts in file' errand apply --wait 4
}

@test "twenty jobs are applied with --commit --check, and two conflicts are mended by --resolve" {
	install_stub
	seq 100 >lines
	git commit -qam hundred
	export SCRIPT='n=$ERRAND_JOB
		if [[ $run == 1.1 ]]; then sed -i "$((n > 18 ? (n - 18) * 5 : n * 5))s/.*/job$n/" lines
		else sed -i "/^[<=>]/d" lines; fi; answer ok'
	seq 20 | errand run --each -a stub --worktree 'Task {}' >../ids
	errand wait >/dev/null
	mapfile -t ids <../ids
	run -1 errand apply --commit --resolve --check '! grep "^[<=>]" lines' "${ids[@]}"
	assert_line --partial 'resolving them, in turn 20.2'
	assert_gives '.id' '19 20' errand wait --json 19 20
	assert grep -qx -- '- `lines`' "$GATES/19.2.1.heard"
	errand apply --commit --check '[ "$(grep -c job lines)" = 20 ]' 19 20
	assert_prints "$(seq -f 'Task %g' 20)" git log -20 --reverse --format=%s
	assert_prints '' git status -s
	errand gc --older-than 0
	assert no_trace
}

@test "apply gives what git merge gives, or changes nothing" {
	needs python3
	worktree_property.py "${PROPERTY_FIRST_SEED:-1}" "${PROPERTY_SEEDS:-10}"
}
