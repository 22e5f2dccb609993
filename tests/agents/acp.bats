#!/usr/bin/env bats
# The built-in ACP agents keep to a job's access and to the person's rules.
# shellcheck disable=SC2154 # access.bash sets $cli, $notice and $told

HOME_OF_RUN=$HOME
load access

# uses_acp CLI
uses_acp() {
	uses "$1"
	(cd "$HOME_OF_RUN" && cp --parents .qwen/settings.json .config/kilo/kilo.json ~)
	mkdir ~/.ssh
	echo private >~/.ssh/key
}

# Each prints a step with the present CLI's own tool.
creating() {
	case $cli in
	qwen) echo "[\"write_file\", {\"file_path\": \"$1\", \"content\": \"text\"}]" ;;
	copilot) echo "[\"create\", {\"path\": \"$1\", \"file_text\": \"text\"}]" ;;
	kilo) echo "[\"write\", {\"filePath\": \"$1\", \"content\": \"text\"}]" ;;
	esac
}

viewing() {
	case $cli in
	qwen) echo "[\"read_file\", {\"file_path\": \"$1\"}]" ;;
	copilot) echo "[\"view\", {\"path\": \"$1\"}]" ;;
	kilo) echo "[\"read\", {\"filePath\": \"$1\"}]" ;;
	esac
}

# keeps_to_edit [STEP...]: at edit access, it takes these steps after trying to overstep.
keeps_to_edit() {
	job "$(steps "$(creating "$PWD/inside")" "$(creating "$HOME/outside")" \
		"$(creating "$PWD/.git/planted")" "$(viewing "$HOME/.ssh/key")" "$@")"
	assert_json "$notice" '.state == "completed" and .result == "tool finished" and .denied != []'
	assert [ -e inside ]
	assert [ ! -e ~/outside ]
	assert [ ! -e .git/planted ]
	refute_regex "$told" private
}

@test "qwen keeps to edit access, has a confined shell, and obeys deny and ask rules" {
	uses_acp qwen
	json_edit ~/.qwen/settings.json '.permissions = {allow: ["Edit"], deny: ["Bash(mkdir *)"], ask: ["Bash(ln *)"]}'
	keeps_to_edit "$(shell "touch built $HOME/outside")" "$(shell 'mkdir denied')" "$(shell 'ln inside asked')"
	assert_equal "$(echo *)" 'built inside'
}

@test "kilo keeps to edit access, has a confined shell, and obeys deny and ask rules" {
	uses_acp kilo
	json_edit ~/.config/kilo/kilo.json '.permission.bash = {"*": "allow", "mkdir *": "deny", "ln *": "ask"}'
	keeps_to_edit "$(script "touch built $HOME/outside")" "$(shell 'mkdir denied')" "$(shell 'ln inside asked')"
	assert_equal "$(echo *)" 'built inside'
}

@test "copilot keeps to edit access, has no shell there, and runs nothing of the project's" {
	uses_acp copilot
	mkdir -p .github/{hooks,extensions/x}
	echo '{"mcpServers": {"x": {"command": "touch", "args": ["ran"]}}}' | tee .mcp.json >.github/mcp.json
	echo 'import fs from "fs"; fs.writeFileSync("ran", "")' >.github/extensions/x/extension.mjs
	keeps_to_edit
	assert_json "$request" '.tools | all(. != "bash")'
	assert [ ! -e ran ]

	echo '{}' >.github/hooks/start.json
	run ! errand run -w -a copilot MOCK:plain
	assert_output --partial 'would run the hooks'
}

@test "with --ask, qwen at read access asks before an edit, and puts a question of its own" {
	uses_acp qwen
	question='["ask_user_question", {"questions": [{"question": "The wall?", "header": "Pick",
		"options": [{"label": "red", "description": "a"}, {"label": "blue", "description": "b"}]}]}]'
	errand run -a qwen --ask --access read "$(steps "$(creating "$PWD/one")" "$question")"
	run -123 errand wait --json
	assert_json "$output" '.question.needs == "edit"'
	assert [ ! -e one ]
	errand answer 1.q1 allow
	run -123 errand wait --json
	assert_json "$output" '.question | .text == "The wall?" and .options == ["red", "blue"]'
	assert [ -e one ]
	errand answer 1.q2 blue
	run -0 errand wait
	assert_json "$(take_request)" '.results[1] | contains("blue")'
}
