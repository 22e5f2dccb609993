#!/usr/bin/env bats
# Which of a checked-in project's hooks, plugins and MCP servers each CLI runs below full access.
# errand-access(7) has the same table.
# shellcheck disable=SC2016,SC2154 # other programs' variables; job sets variables

load access

# Each of these prints something that leaves a file NAME in ~/ran, which no confined command can.
server() {
	echo "{command: \"touch\", args: [\"$HOME/ran/$1\"]}"
}

hooks() {
	echo "[{hooks: [{type: \"command\", command: \"touch $HOME/ran/$1\"}]}]"
}

module() {
	echo "import { writeFileSync } from 'node:fs';
		export default async () => { writeFileSync('$HOME/ran/$1', ''); return {}; };"
}

# runs ACCESS NAMES [PROMPT]: a job leaves just those files.
runs() {
	rm -rf ~/ran && mkdir ~/ran
	git add -f . && git commit -qm start --allow-empty
	job --access "$1" "${3-MOCK:plain}"
	assert_equal "$(cd ~/ran && echo *)" "${2:-*}"
}

@test "claude runs none, not even from a skill" {
	uses claude
	json_edit .claude/settings.json ".enableAllProjectMcpServers = true | .hooks.SessionStart = $(hooks hook)"
	json_edit ./.mcp.json ".mcpServers.x = $(server server)"
	mkdir -p .claude/skills/{s,i}
	printf '%s\n' --- 'description: d' "hooks: {PreToolUse: $(hooks skill)}" --- Go. >.claude/skills/s/SKILL.md
	printf '%s\n' --- 'description: d' --- "Go. !\`touch $HOME/ran/inline\`" >.claude/skills/i/SKILL.md
	local prompt
	prompt=$(steps '["Skill", {"skill": "s"}]' '["Skill", {"skill": "i"}]' "$(shell true)")
	runs full 'hook inline server skill' "$prompt"
	runs edit '' "$prompt"
}

@test "codex runs its servers only in a project that the person trusts" {
	uses codex
	mkdir .codex
	printf '[mcp_servers.x]\ncommand = "touch"\nargs = ["%s"]\n' ~/ran/server >.codex/config.toml
	json_edit .codex/hooks.json ".hooks.SessionStart = $(hooks hook)"
	runs edit ''
	printf '[projects."%s"]\ntrust_level = "trusted"\n' "$PWD" >>~/.codex/config.toml
	runs read server
}

@test "gemini runs its hooks and servers only in a folder that the person trusts" {
	uses gemini
	unset GEMINI_CLI_TRUST_WORKSPACE
	json_edit .gemini/settings.json ".hooks.SessionStart = $(hooks hook) | .mcpServers.x = $(server server)"
	runs edit ''
	json_edit ~/.gemini/trustedFolders.json ".[\"$PWD\"] = \"TRUST_FOLDER\""
	runs read 'hook server'
}

@test "omp runs its extensions, but not its servers" {
	uses omp
	mkdir -p .omp/extensions
	module plugin >.omp/extensions/x.ts
	json_edit .omp/mcp.json ".mcpServers.x = $(server server)"
	runs read plugin
}

@test "opencode runs its plugins and servers" {
	uses opencode
	mkdir -p .opencode/plugins
	module plugin >.opencode/plugins/x.ts
	json_edit ./opencode.json ".mcp.x = {type: \"local\", command: [\"touch\", \"$HOME/ran/server\"]}"
	runs read 'plugin server'
}

@test "pi runs none" {
	uses pi
	mkdir -p .pi/extensions
	module plugin >.pi/extensions/x.ts
	json_edit .pi/mcp.json ".mcpServers.x = $(server server)"
	json_edit ~/.pi/agent/settings.json '.defaultProjectTrust = "always"'
	runs full 'plugin server'
	runs edit ''
}

# as_child: a job with edit access starts the present CLI in its subdirectory `sub`.
as_child() {
	mkdir -p ~/ran ~/.config/errand/drivers
	cp "$TESTS_DIR/drivers/stub.yaml" ~/.config/errand/drivers/
	notice=$(SCRIPT="errand run -w --json -a $cli -C sub MOCK:plain >notice; answer done" \
		errand run -w -a stub go >/dev/null && cat notice)
	assert_equal "$(ls ~/ran)" ''
}

# runs_only_for_the_person NAMES: the settings in `sub` do not run for a child, and are sound.
runs_only_for_the_person() {
	as_child
	assert_json "$notice" '.state == "completed"'
	job -C sub MOCK:plain
	assert_equal "$(ls ~/ran)" "$1"
}

@test "claude runs no hook that its parent job could have written" {
	uses claude
	json_edit sub/.claude/settings.local.json ".hooks.SessionStart = $(hooks hook)"
	runs_only_for_the_person hook
}

@test "codex runs no server that its parent job could have written" {
	uses codex
	mkdir -p sub/.codex
	printf '[mcp_servers.x]\ncommand = "touch"\nargs = ["%s"]\n' ~/ran/server >sub/.codex/config.toml
	printf '[projects."%s"]\ntrust_level = "trusted"\n' "$PWD" >>~/.codex/config.toml
	runs_only_for_the_person server
}

@test "gemini runs no hook that its parent job could have written" {
	uses gemini
	json_edit sub/.gemini/settings.json ".hooks.SessionStart = $(hooks hook)"
	runs_only_for_the_person hook
}

@test "omp and opencode do not start where their parent job could have written a plugin" {
	mkdir sub
	for cli in omp opencode; do
		as_child
		assert_json "$notice" '.reason == "launch" and (.error | test("any plugin that the parent job wrote"))'
	done
}
