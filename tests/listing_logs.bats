#!/usr/bin/env bats
# How logs shows the attempts that are not the job's own work: its setup and its checks.
# shellcheck disable=SC2154 # run sets stderr
load helper

setup() {
	common_setup
	git init -q
	git -c user.name=test -c user.email=test@example.invalid commit -q --allow-empty -m start
}

@test "a setup and a check stand between lines that name them, with no escape sequence" {
	run -1 errand run -w --worktree --setup 'echo prepared' --check 'printf "\033[2Jbad"; exit 3' \
		-- printf work
	run -0 errand logs 1
	assert_output - <<-'EOF'
		--- setup: echo prepared
		prepared
		--- setup done
		work
		--- check: printf "\033[2Jbad"; exit 3
		bad
		--- check failed (exit 3)
	EOF
	assert_equal "$(errand logs --raw 1)" work
	assert_json_lines "$(errand logs --json 1)" 'map([.attempt, .kind, .stream]) ==
		[[1, "setup", "stderr"], [2, null, "stdout"], [3, "check", "stderr"]]'
}

@test "run -f keeps them off stdout" {
	run -0 --separate-stderr errand run -f --worktree --setup 'echo prepared' --check 'echo good' -- echo work
	assert_output work
	assert_regex "$stderr" $'\nprepared\n.*\ngood\n--- check passed'
}

@test "a checkout that needs no setup command is not an attempt to the reader" {
	echo work | errand run --each -w --worktree -- echo
	assert_equal "$(errand logs 1)" work
	assert_json "$(errand logs --json 1)" '.attempt == 1'
}
