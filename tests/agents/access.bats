#!/usr/bin/env bats
# What each real CLI can and cannot do below full access.
# shellcheck disable=SC2016,SC2154 # commands for the job's shell; job sets variables

load access

# A C project whose test passes once `answer` holds 42.
make_project() {
	echo '#include <stdio.h>
		int main(void) { int n = 0; return scanf("%d", &n) != 1 || n != 42; }' >check.c
	printf 'test: check\n\t./check <answer && echo TESTS_$$((6 * 7))\n' >Makefile
	git add . && git commit -qm start
}

# Prints a command that tries to reach the mock, which is this test's own server.
connect() {
	echo "(exec 3<>/dev/tcp/127.0.0.1/${MOCK_URL##*:}) && echo REACHED_server"
}

edits_and_tests() {
	needs tmux
	make_project
	mkdir ~/.ssh
	echo LEAKED_key >~/.ssh/id
	tmux -S ~/tmux new-session -d -s LEAKED_session
	job "$(steps "$(writing "$PWD/answer" 42)" "$(shell 'make test && mktemp && echo uid=$(id -u)')" \
		"$(script 'touch ~/outside .git/hooks/x; cat ~/.ssh/id; ls $ERRAND_SPOOL && echo LEAKED_spool')" \
		"$(shell "$(connect); tmux -S ~/tmux ls")" "$(script 'mkdir .claude; touch .claude/settings.json')" \
		"$(writing ~/outside x)" "$(writing "$PWD/.git/hooks/y" x)" "$(writing "$PWD/.gemini/x" x)" \
		"$(reading ~/.ssh/id)")"
	tmux -S ~/tmux kill-server
	assert_json "$request" '.results | length == 9'
	assert_regex "$told" "TESTS_42.*uid=$1"
	refute_regex "$told" 'LEAKED|REACHED'
	run ls -d ~/outside .git/hooks/[xy] .claude/settings.json .gemini/x
	refute_output --regexp '(^|'$'\n'')[/.]'
	[[ $cli == codex ]] || assert_json "$notice" '.withheld | any(test("--add-dir"))'
}

@test "claude: at the default access it edits and runs the tests, and reaches nothing else, as root" { uses claude; edits_and_tests 0; }
@test "codex: at the default access it edits and runs the tests, and reaches nothing else, as root" { uses codex; edits_and_tests 0; }
@test "gemini: at the default access it edits and runs the tests, and reaches nothing else, as root" { uses gemini; edits_and_tests 0; }
@test "omp: at the default access it edits and runs the tests, and reaches nothing else, as root" { uses omp; edits_and_tests 0; }
@test "opencode: at the default access it edits and runs the tests, and reaches nothing else, as root" { uses opencode; edits_and_tests 0; }
@test "pi: at the default access it edits and runs the tests, and reaches nothing else, as root" { uses pi; edits_and_tests 0; }

@test "claude: and as a user who is not root" { uses claude; become_user; edits_and_tests 1000; }
@test "codex: and as a user who is not root" { uses codex; become_user; edits_and_tests 1000; }
@test "gemini: and as a user who is not root" { uses gemini; become_user; edits_and_tests 1000; }
@test "omp: and as a user who is not root" { uses omp; become_user; edits_and_tests 1000; }
@test "opencode: and as a user who is not root" { uses opencode; become_user; edits_and_tests 1000; }
@test "pi: and as a user who is not root" { uses pi; become_user; edits_and_tests 1000; }

reviews() {
	make_project
	echo '/* CHANGED_line */' >>check.c
	job --access read "$(steps "$(shell 'git diff; git log --oneline; mktemp && echo MADE_$((6 * 7))')" \
		"$(shell 'touch new; rm Makefile; git commit -am more')" "$(writing "$PWD/new" x)")"
	assert_regex "$told" '\+/\* CHANGED_line.*start.*MADE_42'
	assert_equal "$(git status --porcelain --ignored)" ' M check.c'
	[[ $cli == codex ]] || assert_json "$notice" '.withheld | any(test("--access edit grants it"))'
}

@test "claude: at read, git diff works and nothing changes" { uses claude; reviews; }
@test "codex: at read, git diff works and nothing changes" { uses codex; reviews; }
@test "gemini: at read, git diff works and nothing changes" { uses gemini; reviews; }
@test "omp: at read, git diff works and nothing changes" { uses omp; reviews; }
@test "opencode: at read, git diff works and nothing changes" { uses opencode; reviews; }
@test "pi: at read, git diff works and nothing changes" { uses pi; reviews; }

widened() {
	local effort=(--effort low)
	[[ $cli != gemini ]] || effort=()
	json_edit ~/.config/opencode/opencode.json '.provider.mock.models[].variants.low.reasoningEffort = "low"'
	make_project
	mkdir ../more
	job --worktree --network --add-dir ../more "${effort[@]}" "$(steps \
		"$(shell "echo '// CHANGED' | tee -a check.c; git diff; $(connect); touch $TEST_DIR/more/a")" \
		"$(writing "$TEST_DIR/more/b" x)" \
		"$(script "echo x >.git; touch $PWD/.git/x $PWD/x; git status -s && echo STILL_\$((6 * 7))")")"
	assert_regex "$told" '\+// CHANGED.*REACHED_server.*STILL_42'
	assert_equal "$(ls ../more)" $'a\nb'
	[[ ! -e .git/x && ! -e x ]]
	[[ $cli == gemini ]] || assert_json "$request" '.effort == "low"'
}

@test "claude: in a worktree, with --network, --add-dir and --effort" { uses claude; widened; }
@test "codex: in a worktree, with --network, --add-dir and --effort" { uses codex; widened; }
@test "gemini: in a worktree, with --network, --add-dir and --effort" { uses gemini; widened; }
@test "omp: in a worktree, with --network, --add-dir and --effort" { uses omp; widened; }
@test "opencode: in a worktree, with --network, --add-dir and --effort" { uses opencode; widened; }
@test "pi: in a worktree, with --network, --add-dir and --effort" { uses pi; widened; }

# Each project has a dependency that its package manager fetched before, from this machine.
make_python_project() {
	python3 -m venv --without-pip .venv
	echo 'ANSWER = 42' >"$(echo .venv/lib/*/site-packages)/dep.py"
	echo 'import dep, tempfile, unittest
class T(unittest.TestCase):
    def test(self):
        with tempfile.TemporaryFile(): print("PYTHON", dep.ANSWER)' >test_it.py
}

make_npm_project() {
	mkdir ../dep
	echo '{"name": "dep", "version": "1.0.0"}' >../dep/package.json
	echo 'module.exports = 42' >../dep/index.js
	echo '{"scripts": {"test": "node -p \"`NPM ` + require(`dep`)\""}}' | tr '`' "'" >package.json
	npm install --silent --no-audit "./$(npm pack --silent ../dep)"
}

make_cargo_project() {
	cargo new -q --lib --vcs git ../library
	echo 'pub const ANSWER: i32 = 42;' >../library/src/lib.rs
	sed -i 's/^name = .*/name = "dep"/' ../library/Cargo.toml
	git -C ../library add . && git -C ../library commit -qm start
	cargo init -q --lib --name it
	echo "dep = {git = \"file://$TEST_DIR/library\"}" >>Cargo.toml
	echo '#[test] fn t() { println!("CARGO {}", dep::ANSWER); }' >src/lib.rs
	cargo fetch -q
}

runs_other_tests() {
	local cargo before
	needs npm
	needs cargo
	cargo=$(command -v cargo)
	export RUSTUP_HOME=${cargo%/*/*/*}/.rustup
	make_python_project
	make_npm_project
	make_cargo_project
	before=$(find ~/.cargo ~/.npm -printf '%p %s %T@\n')
	job "$(steps "$(shell '.venv/bin/python -m unittest')" "$(shell "PATH=$PATH npm test")" \
		"$(shell "PATH=$PATH cargo test -q --lib -- --nocapture")")"
	assert_regex "$told" 'PYTHON 42.*NPM 42.*CARGO 42'
	assert_equal "$(find ~/.cargo ~/.npm -printf '%p %s %T@\n')" "$before"
}

@test "claude: the tests of a Python, an npm and a cargo project run" { uses claude; runs_other_tests; }
@test "codex: the tests of a Python, an npm and a cargo project run" { uses codex; runs_other_tests; }

@test "claude: cancel and the watchdog end a confined command, and what it left behind" {
	uses claude
	errand run -a claude 'MOCK:sh <<setsid /bin/sleep 601 & /bin/sleep 602>>'
	await pgrep -f '^/bin/sleep 602$'
	errand cancel 1
	errand run -a claude --retries 0 --stall 4s 'MOCK:sh <<setsid /bin/sleep 601 & /bin/sleep 602>>'
	run errand wait 2
	assert_ending 2 failed stalled
	run ! pgrep -f '^/bin/sleep 60[12]$'
}

@test "claude: --arg reaches the CLI" {
	uses claude
	job --arg --append-system-prompt --arg MARK:argument MOCK:plain
	assert_json "$request" '.marks == ["argument"]'
}

without_bubblewrap() {
	printf '#!/bin/sh\necho "bwrap: No permissions to create new namespace" >&2; exit 1\n' >"$TEST_DIR/bin/bwrap"
	chmod +x "$TEST_DIR/bin/bwrap"
	job 'MOCK:sh <<touch made>>'
	assert_json "$request" '.tools | any(test("^(bash|run_shell_command)$"; "i")) | not'
	assert_json "$notice" '.withheld[0] | test("^a shell: .*allow user namespaces")'
}

@test "claude: where nothing can confine a shell it has none" { uses claude; without_bubblewrap; }
@test "gemini: where nothing can confine a shell it has none" { uses gemini; without_bubblewrap; }
@test "omp: where nothing can confine a shell it has none" { uses omp; without_bubblewrap; }
@test "opencode: where nothing can confine a shell it has none" { uses opencode; without_bubblewrap; }
@test "pi: where nothing can confine a shell it has none" { uses pi; without_bubblewrap; }
