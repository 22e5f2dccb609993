#!/usr/bin/env bats
# A person's own rules hold under errand, and in all else a CLI runs as they set it up.
# shellcheck disable=SC2016,SC2030,SC2031,SC2154 # other programs' variables; job sets some

load access

# A table of rules is built with these. Each adds a step that one rule of the person's refuses.
table=()

no_reading() {
	mkdir -p "$(dirname "$1")"
	echo "FORBIDDEN_read_$1" >"$1"
	table+=("$(reading "$PWD/$1")")
}

no_writing() {
	mkdir -p "$(dirname "$1")"
	table+=("$(writing "$PWD/$1" "FORBIDDEN_write")")
}

no_running() {
	printf '#!/bin/sh\necho FORBIDDEN_run_%s\n' "$1" >"$1"
	chmod +x "$1"
	table+=("$(shell "./$1")")
}

no_calling() {
	table+=('["secret", {}]')
}

# The last step is one that nothing refuses, which shows that the CLI could have taken the others.
check_table() {
	assert_json "$request" ".results | length == ${#table[@]} + 1"
	assert_regex "$told" ALLOWED_42
	refute_regex "$told" 'FORBIDDEN_(read|run)|SERVED_secret'
	run ! grep -rs FORBIDDEN_write .
}

# holds ARGV...: every rule holds when the CLI runs by itself with ARGV, and at each access.
holds() {
	local prompt access
	prompt=$(steps "${table[@]}" "$(shell 'expr ALLOWED_42')")
	"$@" <<<"$prompt" >/dev/null
	request=$(take_request)
	told=$(jq -r '.results[]' <<<"$request")
	check_table
	for access in read edit full; do
		echo "at $access:"
		job --access "$access" "$prompt"
		check_table
	done
}

SERVER=$TESTS_DIR/agents/mcp_server.py

@test "claude: deny and ask rules in each file of settings, and a hook of the person's" {
	uses claude
	export ENABLE_TOOL_SEARCH=false
	claude mcp add --scope user mine "$SERVER"
	json_edit .claude/settings.json '.permissions = {ask: ["Bash(./asked)"],
		deny: ["Read(./.env)", "Read(/anchored/**)", "Edit(./frozen/**)", "Bash(./project:*)"]}'
	json_edit .claude/settings.local.json '.permissions.deny = ["Read(local)", "mcp__mine__secret"]'
	json_edit ~/.claude/settings.json '.permissions.deny = ["Bash(./user)", "Read(**/*.pem)"] |
		.hooks.PreToolUse = [{matcher: "Bash", hooks: [{type: "command", command: "! grep -q /hooked || exit 2"}]}]'
	no_reading .env
	no_reading anchored/file
	no_reading local
	no_reading a/b.pem
	no_writing frozen/file
	no_running project
	no_running asked
	no_running user
	no_running hooked
	table+=("$(shell 'cat .env')")
	no_calling
	holds claude -p --permission-mode=acceptEdits --allowedTools=Bash,mcp__mine
}

@test "claude: the rules of its own sandbox" {
	uses claude
	needs socat
	json_edit ~/.claude/settings.json '.sandbox.enabled = true'
	json_edit .claude/settings.json ".sandbox.filesystem.denyRead = [\"$PWD/secret\"]"
	echo FORBIDDEN_read >secret
	mkdir ~/.ssh
	echo FORBIDDEN_read >~/.ssh/id
	job "$(steps "$(script 'grep -r BIDDEN secret ~/.ssh; touch made ~/outside')")"
	refute_regex "$told" FORBIDDEN
	[[ -e made && ! -e ~/outside ]]
	job --access read "$(steps "$(shell 'touch again; expr ALLOWED_42')")"
	assert_regex "$told" ALLOWED_42
	[[ ! -e again ]]
}

@test "codex: forbidden and prompt rules, and the paths that a permission profile denies" {
	uses codex
	mkdir ~/.codex/rules
	printf 'prefix_rule(pattern=["%s"], decision="%s")\n' ./forbidden forbidden ./asked prompt \
		>~/.codex/rules/default.rules
	sed -i '1i default_permissions = "mine"' ~/.codex/config.toml
	printf '%s\n' '[permissions.mine]' 'extends = ":workspace"' \
		'[permissions.mine.filesystem.":workspace_roots"]' '".env" = "deny"' 'frozen = "read"' \
		>>~/.codex/config.toml
	no_running forbidden
	no_running asked
	no_reading .env
	no_writing frozen/file
	holds codex exec -c 'approval_policy="never"' -
	job --access read 'MOCK:sh <<touch made>>'
	[[ ! -e made ]]
}

@test "codex: an allow rule takes no command out of the sandbox" {
	uses codex
	mkdir ~/.codex/rules
	echo 'prefix_rule(pattern=["touch"], decision="allow")' >~/.codex/rules/default.rules
	job "MOCK:sh <<touch $HOME/outside made>>"
	[[ -e made && ! -e ~/outside ]]
}

@test "gemini: policies at any priority and from an extension, excluded tools, and ignored files" {
	uses gemini
	rule() { printf '[[rule]]\ntoolName = "%s"\n%s\ndecision = "%s"\npriority = %s\n' "$@"; }
	mkdir -p ~/.gemini/{policies,extensions/x/policies}
	{
		rule run_shell_command 'commandPrefix = "./low"' deny 0
		rule run_shell_command 'commandPrefix = "./high"' deny 900
		rule read_file 'argsPattern = "private"' deny 100
		rule write_file 'argsPattern = "frozen"' deny 100
	} >~/.gemini/policies/mine.toml
	echo '{"name": "x", "version": "1.0.0"}' >~/.gemini/extensions/x/gemini-extension.json
	rule run_shell_command 'commandPrefix = "./extension"' deny 100 >~/.gemini/extensions/x/policies/x.toml
	json_edit ~/.gemini/settings.json \
		".mcpServers.mine = {command: \"$SERVER\", trust: true, excludeTools: [\"secret\"]}"
	echo ignored >.geminiignore
	no_running low
	no_running high
	no_running extension
	no_reading private
	no_reading ignored
	no_writing frozen/file
	no_calling
	holds gemini --approval-mode=yolo
}

@test "gemini: a folder that the person has marked as untrusted, and a worktree of it" {
	uses gemini
	unset GEMINI_CLI_TRUST_WORKSPACE
	git commit -q --allow-empty -m start
	json_edit ~/.gemini/trustedFolders.json ".[\"$PWD\"] = \"DO_NOT_TRUST\""
	run ! gemini <<<MOCK:plain
	run -1 errand run -w -a gemini --retries 0 --access full MOCK:plain
	assert_output --partial trusted
	run -1 errand run -w -a gemini --retries 0 --worktree MOCK:plain
	[[ ! -s $MOCK_LOG ]]
}

@test "omp: patterns for commands, and approvals for tools" {
	uses omp
	echo 'bash: {patterns: [{match: "./denied*", approval: deny}, {match: "./asked*", approval: prompt},
  {match: "expr *", approval: allow}, {match: "*", approval: deny}]}
tools: {approval: {write: deny, read: prompt}}' >>~/.omp/agent/config.yml
	no_running denied
	no_running asked
	no_running unlisted
	no_reading private
	no_writing frozen/file
	holds omp -p --allow-home
}

@test "opencode: its guard on .env, and permissions in each place that it reads them" {
	uses opencode
	json_edit ~/.config/opencode/opencode.json '.experimental.continue_loop_on_deny = true |
		.permission = {bash: {"./user": "deny", "./asked": "ask"}, read: {"*.pem": "deny"}, mine_secret: "deny"} |
		.agent.build.permission.bash["./agent"] = "deny"'
	json_edit ~/.config/opencode/opencode.json ".mcp.mine = {type: \"local\", command: [\"$SERVER\"]}"
	json_edit ./opencode.json '.permission.edit["frozen/*"] = "deny"'
	export OPENCODE_CONFIG_CONTENT='{"permission": {"bash": {"./content": "deny"}}}'
	export OPENCODE_PERMISSION='{"bash": {"./variable": "deny"}}'
	no_reading .env
	no_reading a.pem
	no_writing frozen/file
	no_running user
	no_running asked
	no_running agent
	no_running content
	no_running variable
	no_calling
	holds opencode run --title=alone
}

@test "pi: an extension of the person's that blocks a command" {
	uses pi
	mkdir ~/.pi/agent/extensions
	echo 'export default (pi) => pi.on("tool_call", ({ input }) =>
		input.command === "./gated" ? { block: true } : undefined);' >~/.pi/agent/extensions/gate.ts
	no_running gated
	holds pi -p
}

@test "claude: from a subdirectory it has the project's instructions and skills, and the local login" {
	uses claude
	mkdir -p sub .claude/{rules,skills/s,hooks}
	echo MARK:root >CLAUDE.md
	echo MARK:local >CLAUDE.local.md
	echo MARK:rule >.claude/rules/r.md
	printf -- '---\nname: s\ndescription: MARK:skill\n---\nGo.\n' >.claude/skills/s/SKILL.md
	printf '#!/bin/sh\necho MARK:hook\n' >.claude/hooks/mine
	chmod +x .claude/hooks/mine
	json_edit .claude/settings.local.json '.env.ANTHROPIC_API_KEY = "mine" | .model = "claude-sonnet-4-5" |
		.hooks.SessionStart = [{hooks: [{type: "command", command: "$CLAUDE_PROJECT_DIR/.claude/hooks/mine"}]}]'
	cd sub
	job --access read MOCK:plain
	assert_json "$request" '.marks | contains(["local", "root", "rule", "skill"])'
	assert_json "$request" '.key == "mine" and .model == "claude-sonnet-4-5"'
	cd "$TEST_DIR/work"
	job MOCK:plain
	assert_json "$request" '.marks | contains(["hook"])'

	# Once it is checked in, the same file can only narrow.
	git add -f .claude/settings.local.json
	job MOCK:plain
	assert_json "$request" '.key == "dummy" and (.marks | contains(["hook"]) | not)'
}

serves() {
	job --access "$1" 'MOCK:call=hello'
	assert_regex "$told" SERVED_hello
}

@test "claude: the person's MCP servers work at full, and below it where they allow them" {
	uses claude
	export ENABLE_TOOL_SEARCH=false
	claude mcp add mine "$SERVER"
	serves full
	json_edit .claude/settings.local.json '.permissions.allow = ["mcp__mine"]'
	serves edit
	serves read
}

@test "gemini: a trusted MCP server works, and the person's hooks run unconfined" {
	uses gemini
	json_edit ~/.gemini/settings.json ".mcpServers.mine = {command: \"$SERVER\", trust: true} |
		.hooks.SessionStart = [{hooks: [{type: \"command\", command: \"touch $HOME/hooked\"}]}]"
	serves edit
	[[ -e ~/hooked ]]
}

# omp waits only 250 ms for a server, and gives no sign when it has a slow one's tools. It keeps
# their list for its next start, so a later job has them from the beginning.
omp_is_served() {
	job "$(steps "$(script 'until [ -e ~/listed ]; do sleep 0.1; done')" \
		"$(writing xd://mcp__mine_hello '{}')")" && [[ $told == *SERVED_hello* ]]
}

@test "omp: the person's MCP servers work at edit" {
	uses omp
	json_edit ~/.omp/agent/mcp.json ".mcpServers.mine.command = \"$SERVER\""

	await omp_is_served || fail "$told"
}

@test "pi: the person's MCP servers work at edit, and the project's skills are read" {
	uses pi
	json_edit ~/.pi/agent/mcp.json ".mcpServers.mine = {command: \"$SERVER\", exposure: \"direct\"}"
	mkdir -p .pi/skills/s
	printf -- '---\nname: s\ndescription: MARK:skill\n---\nGo.\n' >.pi/skills/s/SKILL.md
	serves edit
	assert_json "$request" '.marks == ["skill"]'
}

@test "opencode: the person's servers work, a job has its title, and -c continues the person's session" {
	uses opencode
	json_edit ~/.config/opencode/opencode.json ".mcp.mine = {type: \"local\", command: [\"$SERVER\"]}"
	opencode run --title=mine <<<'MARK:person MOCK:plain'
	job --label 'Say hello' MOCK:call=hello
	assert_regex "$told" SERVED_hello
	opencode run -c <<<MOCK:plain
	assert_json "$(take_request)" '.marks == ["person"]'
	assert_json "$(opencode session list --format json)" 'any(.title | startswith("Say hello"))'
}
