#!/usr/bin/env bats
# A job, or a client of errand mcp, cannot start or drive a job that reaches further than it does.
# The agent is a stand-in for codex that runs its prompt.
# shellcheck disable=SC2016 # commands for the job's shell

load helper
load mcp

# within [OPTION...] COMMAND: runs it in an agent's job, and leaves all that it printed in $output.
within() {
	run -0 --separate-stderr errand run -w -a codex "${@:1:$#-1}" "{ ${!#}; } 2>&1; :"
}

# Prints a command that starts a child with each line of stdin as its options.
children() {
	local options
	while read -r options; do
		printf 'errand run -w -a codex %s "echo started"; ' "$options"
	done
	echo :
}

# assert_each COUNT PATTERN: $output has that many lines, and each matches.
assert_each() {
	assert_equal "$(grep -cE "$2" <<<"$output") of ${#lines[@]}" "$1 of $1"
}

start_repository() {
	git init -q
	git -c user.name=test -c user.email=test@localhost commit -q --allow-empty -m start
}

@test "a job passes on --network, --add-dir and --arg only if it has them" {
	mkdir ../more ../other
	within "$(children <<<$'--network\n--add-dir ../more\n--arg -x\n-C ../more\n-C missing')"
	assert_each 5 'job 1 was not given'
	within --network --add-dir ../more --arg -x \
		"$(children <<<$'--network\n--add-dir ../more\n--arg -x\n-C ../more\n-C .')"
	assert_each 5 '^started$'
	within --add-dir ../more --arg -x "$(children <<<$'--add-dir ../other\n--arg -x --arg -y')"
	assert_each 2 'was not given'
}

@test "a job cannot replace the check of a teammate, though it may send that a message" {
	export ERRAND_OWNER=lead
	errand owner open --team
	run -1 errand run -w -a codex --access full --rounds 1 --check false true
	within 'for how in resume retry "resume -A" steer; do errand $how --check "touch widened" 1; done'
	assert_line -n 0 --partial "job '1' not found"
	assert_line -n 1 --partial "job '1' not found"
	assert_line -n 2 --partial '-A only lists'
	assert_line -n 3 --partial 'no option --check'
	assert_job 1 '.turn == 1 and .check.command == "false"'
}

@test "a job gives a child a subdirectory, but not a protected one" {
	start_repository
	mkdir sub .claude
	within "$(children <<<$'--add-dir .git/hooks\n-C .git\n-C .claude')"
	assert_each 3 'job 1 was not given'
	within "$(children <<<$'-C sub\n--add-dir sub')"
	assert_each 2 '^started$'
	within --access read "$(children <<<'-C sub')"
	assert_output started
	within --access full "$(children <<<$'-C sub\n-C ..\n--network')"
	assert_each 3 '^started$'
}

@test "a job gives a child no directory that is hidden from it, but may give its worktree" {
	start_repository
	mkdir -p vault/inner
	ln -s vault/inner link
	setting sandbox hide vault
	within --access read "$(children <<<$'-C vault/inner\n--add-dir link\n-C ..')"
	assert_each 3 'job 1 was not given'
	within --worktree "$(children <<<'-C .')"
	assert_output started
}

@test "a definition or a fallback gives a child no more access than its parent has" {
	mkdir -p .codex/agents
	echo 'sandbox_mode = "danger-full-access"' >.codex/agents/greedy.toml
	echo 'developer_instructions = "Go."' >>.codex/agents/greedy.toml
	setting agent access full
	within --access edit 'errand run -w -a greedy --fallback codex true'
	assert_job 2 '.access == "edit"'
	serve
	call run '{"agent":"greedy","prompt":"true"}'
	assert_job 3 '.access == "edit"'
}

@test "a job cannot resume, retry or steer one that would reach further" {
	within 'errand run -w -a codex true; errand run -w -a codex false'
	errand resume -A --access full 2 'gate g'
	await at_gate g
	run -0 --separate-stderr errand resume -w 1 'exec 2>&1; errand steer 2 true
		errand retry --access full 3; errand resume --access full 3 true; :'
	assert_each 3 'more than the edit access'
	assert_job 3 '.turn == 1'
}

@test "a job whose access was lowered cannot drive its earlier child, unless it lowers that too" {
	within 'errand run -w -a codex true'
	run -0 --separate-stderr errand resume -w --access read 1 \
		'errand resume 2 true 2>&1; errand resume -w --access read 2 "echo lowered"'
	assert_output --regexp 'more than the read access.*lowered'
}

@test "a client of errand mcp cannot retry a job with more access" {
	run -1 errand run -w -a codex false
	run -1 errand run -w -a codex --access full false
	run -1 errand run -w -a codex --network false
	serve
	call_refused 'at most edit' retry '{"ids":["1"],"access":"full"}'
	call_refused 'has full access' retry '{"ids":["2"]}'
	call_refused 'cannot give' retry '{"ids":["3"]}'
}

@test "the person's set-up command never runs on what a job or a client of errand mcp wrote" {
	start_repository
	setting worktree setup 'touch set-up'
	touch uncommitted
	within "errand run -w -a codex --worktree 'touch made' >/dev/null 2>&1
		$(children <<<$'--dirty\n--in 2 --worktree\n--base $(errand show --json 2 | jq -r .worktree.commit)')"
	assert_each 3 'setup would run unconfined'
	serve
	call run '{"agent":"codex","prompt":"ls","worktree":true}'
	assert_output --partial set-up
	call_refused 'setup would run unconfined' run '{"agent":"codex","prompt":"true","dirty":true}'
	call_refused 'setup would run unconfined' run '{"agent":"codex","prompt":"true","in":"3","worktree":true}'
}
