#!/usr/bin/env bats
# The real CLIs under --ask. They are judged by the files that they make, and what the mock is told.
# shellcheck disable=SC2154 # access.bash sets $cli, $notice and $told

: "${AWAIT_SECONDS:=150}"
load access
load ../screen

# Prints a step that needs a permission at read access: to make the file of that name.
making() {
	case $cli in
	codex) echo "[\"exec_command\", {\"cmd\": \"touch $1\", \"sandbox_permissions\": \"require_escalated\",
		\"justification\": \"to make it\"}]" ;;
	claude) writing "$PWD/$1" text ;;
	*) shell "touch $1" ;;
	esac
}

# asked ID FILTER: the next notice is that question, and FILTER is true of it.
asked() {
	run -123 errand wait --json
	assert_json "$output" ".question | .id == \"$1\" and ($2)"
}

# completes TEXT: the job completes, and TEXT was in the model's last request.
completes() {
	assert_json "$(errand wait --json)" '.state == "completed" and .result == "tool finished"'
	assert_json "$(take_request)" "[.results[], .tail[][1]] | any(contains($(jq -n --arg text "$1" '$text')))"
}

is_answered_in_top() {
	errand run -a "$cli" --ask --access read "$(steps "$(making one)" "$(making two)")"
	open_screen 'errand top'
	await_screen '^y to answer: job 1 asks to use '
	await kill_runner
	press y
	await_screen '^question 1.q1'
	press y
	await job_is 1 '.question.id == "1.q2"'
	assert_equal "$(ls)" one

	await_screen '^y to answer: '
	press y
	await_screen '^question 1.q2'
	press w 'one is enough' Enter
	await_settled 1
	completes 'was refused: one is enough'
	assert_equal "$(ls)" one
	assert_job 1 '(.denied | length) == 1 and .progress.tokens == 450 and (.attempts | length) == 1'
}

@test "claude's request outlives the runner, and a person in top allows one and denies the next" {
	uses claude
	is_answered_in_top
}

@test "so does codex's" {
	uses codex
	is_answered_in_top
}

@test "a killed keeper withdraws the question, and the next turn asks anew" {
	id=0
	for name in claude codex; do
		uses $name
		errand run -a $name --ask --access read "$(steps "$(making one)")"
		asked $((++id)).q1 '.tool != null'
		pid=$(field $id .pid)
		kill -KILL "$(field $id .keeper_pid)"
		await_settled $id
		assert_json "$(errand wait --json)" '.reason == "lost" and .question == null'
		await dead "$pid"

		errand resume $id "$(steps "$(making two)")"
		asked $id.q2 '.input | tostring | contains("two")'
		refused "$id.q1" errand answer $id.q1 allow
		errand cancel $id
		assert_ending $id cancelled cancel
		errand inbox >/dev/null
		assert_equal "$(ls)" ''
	done
}

@test "claude and codex put questions of their own, one at a time" {
	options='"header": "Pick", "options": [{"label": "red", "description": "a"}, {"label": "blue", "description": "b"}]'
	id=0
	for pair in claude:AskUserQuestion codex:request_user_input; do
		uses "${pair%:*}"
		case $cli in
		claude) first='"multiSelect": false' second=$first ;;
		codex) first='"id": "wall"' second='"id": "door"' ;;
		esac
		errand run -a "$cli" --ask "MOCK:call=${pair#*:} <<{\"questions\": [
			{$first, \"question\": \"The wall?\", $options}, {$second, \"question\": \"The door?\", $options}]}>>"
		asked $((++id)).q1 '.text == "The wall?" and .tool == null and .options == ["red", "blue"]'
		errand answer $id.q1 blue
		asked $id.q2 '.text == "The door?"'
		errand answer $id.q2 'leave it bare'
		assert_json "$(errand wait --json)" '.state == "completed"'
		assert_json "$(take_request)" '.results[0] | contains("blue") and contains("leave it bare")'
	done
}

@test "without --ask, what would be asked is refused at once" {
	for name in claude codex; do
		uses $name
		job --access read "$(steps "$(making one)")"
		assert_json "$notice" '.state == "completed"'
		assert_json "$request" '.tools | all(. != "AskUserQuestion")'
		assert_equal "$(ls)" ''
	done
}

@test "under --ask, a person's allow rule lifts no access, and their deny rule is not asked about" {
	json_edit ~/.claude/settings.json '.permissions = {allow: ["Write", "Edit"], deny: ["Bash(echo *)"]}'
	uses claude
	errand run -a claude --ask --access read "$(steps "$(shell 'echo secret')" "$(making one)")"
	asked 1.q1 '.tool == "Write" and .needs == "edit"'
	errand answer 1.q1 deny
	completes 'has been denied'

	mkdir ~/.codex/rules
	printf 'prefix_rule(pattern=["%s"], decision="%s")\n' touch allow echo forbidden >~/.codex/rules/mine.rules
	uses codex
	job --ask --access read "$(steps "$(shell 'echo secret')" "$(making one)")"
	assert_regex "$told" 'rejected.*Read-only file system'
	assert_equal "$(ls)" ''
}

asks_by_rule() {
	errand run -a "$cli" --ask "$(steps "$(shell 'echo hello')" "$(making one)" "$(making two)")"
	asked 1.q1 '.text == "touch one" and .needs == "edit"'
	errand answer 1.q1 allow
	asked 1.q2 '.text == "touch two"'
	errand answer 1.q2 'one is enough'
	completes 'was refused: one is enough'
	assert_equal "$(ls)" one
	errand resume 1 MOCK:plain
	assert_json "$(errand wait --json)" '.result == "pong 2" and .attempts[1].progress.tokens == 150'
}

@test "gemini asks by a policy of the person's, and can be resumed" {
	uses gemini
	mkdir ~/.gemini/policies
	printf '%s\n' '[[rule]]' 'toolName = "run_shell_command"' 'commandPrefix = "touch"' \
		'decision = "ask_user"' 'priority = 100' >~/.gemini/policies/mine.toml
	asks_by_rule
}

@test "opencode asks by a permission of the person's, and can be resumed" {
	uses opencode
	json_edit ~/.config/opencode/opencode.json '.permission.bash = {"touch *": "ask"}'
	asks_by_rule
}
