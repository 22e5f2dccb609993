#!/usr/bin/env bats
# Real CLIs in worktrees, from the prompt to the commit. It runs inside with-agent-env.

: "${BATS_TEST_TIMEOUT:=400}" "${AWAIT_SECONDS:=150}"
load ../helper
load ../notices
load ../worktree

setup() {
	[[ -n ${MOCK_URL-} ]] || fail 'run this through with-agent-env'
	common_setup
	: >"$MOCK_LOG"
	enter_repository
}

# The mock acts on the latest prompt that has a keyword. errand's prompt for --resolve has none of
# its own but names the conflicting files, so the name of one is what tells the mock to mend it.
resolves_a_conflict() {
	local name='MOCK:sh <<sh mend>>'
	needs "$1"
	echo 'git status -s | grep -q ^UU && sed -i "/^[<=>]/d" MOCK*' >mend
	echo 'echo job | tee MOCK*' >edit
	echo start >"$name"
	git add .
	git commit -qm scripts
	errand run -w -a "$1" --worktree --label 'Edit the file' 'MOCK:sh <<sh edit>>'
	assert_regex "$(errand diff 1)" '\+job'
	echo mine >"$name"
	git commit -qam mine
	run -1 errand apply --commit --resolve 1
	errand wait 1
	errand apply --commit --check 'grep -q job MOCK*' 1
	assert_prints $'job\nmine' git show "HEAD:$name"
	assert_prints $'Edit the file\nmine' git log -2 --format=%s
	assert_job 1 '[.attempts[].session_id] | unique | length == 1'
	errand rm 1
	assert no_trace
}

@test "claude resolves a conflict in its worktree" {
	resolves_a_conflict claude
}

@test "codex resolves a conflict in its worktree" {
	resolves_a_conflict codex
}

# mcp CALLS: makes the calls with the official SDK's client, and prints a line for each.
mcp() {
	local sdk
	sdk=$(IFS=: && for directory in $PATH; do realpath -qe "$directory/mcp-sdk" && break; done)
	node "$TESTS_DIR/agents/mcp-client.cjs" "$sdk" "$1" | tail -n +2
}

@test "claude and codex each fail a check, are told why and mend it, and one is committed" {
	cat >check <<-'END'
		grep -qx right answer && exit
		echo "MARK:$(cat answer)_is_not_right"
		echo 'MOCK:sh <<echo right >answer >>'
		exit 1
	END
	git add check
	git commit -qm check
	errand run -a claude,codex --worktree --check 'sh check' --label 'Find the answer' \
		'MOCK:sh <<echo wrong >answer >>'
	assert_json_lines "$(errand wait --json)" 'length == 2 and all(.state == "completed" and
		.check.status == "passed" and .check.rounds == 2 and .worktree.lines_added == 1)'
	assert_json_lines "$(<"$MOCK_LOG")" 'map(select(.marks | index("wrong_is_not_right")).path) |
		any(endswith("/messages")) and any(endswith("/responses"))'
	assert_regex "$(errand diff 2)" '\+right'
	errand apply --commit 2
	assert_prints $'Find the answer\n\nanswer' git show --format=%s --name-only
	errand rm --force 1 2
	assert no_trace
}

# The prompts of the four steps. The mock answers a prompt with no keyword by "pong 0", which is the plan.
PLAN='Make a plan'
IMPLEMENT='MOCK:sh <<echo feature >feature >>'
REVIEW='MOCK:sh <<git status -s; cat tested.log>>'

# The plan reached the implementer, and the reviewer saw the implementer's work and the test's.
assert_steps_shared_their_work() {
	assert_json_lines "$(<"$MOCK_LOG")" 'map(.tail[]) |
		any(.[0] == "user" and (.[1] | contains("pong 0"))) and
		any(.[0] == "tool" and (.[1] | test("[?][?] feature\\s+feature")))'
	assert_prints feature git show HEAD:feature
	assert_prints '' git status -s
}

@test "plan, implement, test and review are four errand run lines" {
	errand run -a claude --access read --name plan "$PLAN"
	errand run -a codex --worktree --input plan --name implement "$IMPLEMENT"
	errand run --in implement --name test -- cp feature tested.log
	errand run -a claude --access read --in test --input test --name review "$REVIEW"
	errand wait
	errand apply --commit implement
	assert_steps_shared_their_work
}

@test "the same four steps run through MCP alone" {
	run -0 --separate-stderr mcp "$(jq -n --arg plan "$PLAN" --arg implement "$IMPLEMENT" \
		--arg review "$REVIEW" '[({agent: "claude", access: "read", prompt: $plan},
			{agent: "codex", worktree: true, input: ["1"], prompt: $implement},
			{agent: "codex", in: "2", prompt: "MOCK:sh <<cp feature tested.log>>",
				check: "test -s tested.log"}) | ["run", . + {background: true}]] +
		[["run", {agent: "claude", access: "read", in: "3", prompt: $review}],
			["diff", {id: "2"}], ["apply", {ids: ["2"], commit: true}]]')"
	assert_json_lines "$output" 'all(.failed == false) and (.[4].text | contains("+feature"))'
	assert_job 3 '.check.status == "passed"'
	assert_steps_shared_their_work
}

@test "doctor names the worktrees that are kept, with or without their jobs" {
	work 'echo >one'
	work 'echo >two'
	orphan=$(errand rm 2)
	run env PATH="$BUILD_DIR" errand doctor
	assert_line --regexp "^worktree +ok +$(field 1 .worktree.path) .*job 1"
	assert_line --regexp "^worktree +warning +$orphan .*job is gone"
}
