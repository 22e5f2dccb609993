# shellcheck shell=bash
# For the tests of worktrees. Load it after helper and notices.

# Makes a repository with one commit, and enters it.
enter_repository() {
	printf '[user]\nname = test\nemail = test@example.invalid\n' >"$HOME/.gitconfig"
	git init -q -b main --template= 'my repo'
	cd 'my repo' || return
	mkdir sub .git/hooks
	echo original | tee file >sub/inner
	seq 20 >lines
	echo '*.log' >.gitignore
	git add .
	git commit -qm first
}

no_worktrees() {
	[[ $(git worktree list | wc -l) == 1 && $(git branch) == '* main' ]]
}

# Neither the repository nor the spool has anything left of any worktree.
no_trace() {
	no_worktrees && [[ -z $(git for-each-ref refs/errand) && -z $(ls -A "$ERRAND_SPOOL/worktrees") ]]
}

# work SCRIPT [OPTION...]: runs it in a worktree, to its end.
work() {
	errand run -w --worktree "${@:2}" -- sh -ec "$1" >/dev/null 2>"$TEST_DIR/stderr" ||
		fail "$(<"$TEST_DIR/stderr")"
}

# hook NAME SCRIPT
hook() {
	printf '#!/bin/sh\n%s\n' "$2" >".git/hooks/$1"
	chmod +x ".git/hooks/$1"
}

# Prints HEAD, the index and every file, ignored ones too.
checkout_state() {
	git rev-parse HEAD
	git ls-files --stage
	find . -name .git -prune -o -type f -exec cksum {} + -o -printf '%p %y %l\n' | sort
}

# The checkout gets a submodule `lib`, which has one of its own, and their origins are removed.
add_submodules() {
	local name git=(git -c protocol.file.allow=always)
	for name in deep lib; do
		git init -q --template= "../$name"
		echo "$name" >"../$name/$name.c"
		[[ $name == deep ]] || "${git[@]}" -C ../lib submodule -q add ../deep
		git -C "../$name" add .
		git -C "../$name" commit -qm "$name"
	done
	"${git[@]}" submodule -q add ../lib
	"${git[@]}" submodule -q update --init --recursive
	git commit -qm submodules
	rm -rf ../lib ../deep
}
