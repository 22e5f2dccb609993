#!/usr/bin/env bats
# Each CLI's definitions: where they are found, what a job gets of them, and what it is told.
# shellcheck disable=SC2016,SC2154 # scripts are expanded by the job, and run sets $stderr

load stub

# define PATH LINE...: a definition with those lines of front matter.
define() {
	mkdir -p "${1%/*}"
	printf '%s\n' --- "${@:2}" --- 'Be brief.' >"$1"
}

# sample FILE FOLDER: copies one of tests/inputs/agents there.
sample() {
	mkdir -p "$2"
	cp "$TESTS_DIR/inputs/agents/$1" "$2"
}

# Prints "NAME DRIVER" for each definition on offer.
offered() {
	errand agents --json | jq -r 'select(.path and .name != .driver) | "\(.name) \(.driver)"' | xargs
}

@test "definitions are found in each CLI's folders, in the project and at home" {
	sample codex.toml .codex/agents
	sample gemini.md .gemini/agents
	sample notes.agent.md .github/agents
	define .pi/agents/p1.md 'description: x'
	define .omp/agents/o1.md 'description: x'
	define "$HOME/.pi/agent/agents/p2.md" 'description: x'
	define "$HOME/.omp/agent/agents/o2.md" 'description: x'
	define "$HOME/.gemini/agents/g2.md" 'description: x'
	define "$HOME/.copilot/agents/h2.agent.md" 'description: x'
	define .codex/agents/notes.md 'description: Not TOML'
	mkdir moved moved/agents
	echo 'developer_instructions = "x"' >moved/agents/c2.toml
	assert_equal "$(CODEX_HOME=$PWD/moved offered)" "auditor gemini c2 codex g2 gemini \
h2 copilot notes copilot o1 omp o2 omp p1 pi p2 pi tracer codex"
}

@test "a name in Claude's or opencode's folders, however far, hides the other CLIs'" {
	define "$HOME/.claude/agents/one.md" 'description: x'
	define "$HOME/.config/opencode/agent/two.md" 'description: x'
	define .gemini/agents/one.md 'description: x'
	define .github/agents/two.agent.md 'description: x'
	define .gemini/agents/three.md 'description: x'
	define "$HOME/.pi/agent/agents/three.md" 'description: x'
	assert_equal "$(offered)" 'one claude three gemini two opencode'
}

@test "the agents of Claude's enabled plugins are offered under its names for them" {
	local plugins=$HOME/.claude/plugins
	define "$plugins/a/agents/top.md" 'description: x'
	define "$plugins/a/agents/team/deep.md" 'description: x'
	define "$plugins/b/listed/top.md" 'description: x'
	define "$plugins/b/agents/unlisted.md" 'description: x'
	define "$plugins/c/agents/off.md" 'description: x'
	mkdir "$plugins/b/.claude-plugin" .claude
	echo '{"name": "bee", "agents": ["./listed/top.md"]}' >"$plugins/b/.claude-plugin/plugin.json"
	jq -n --arg at "$plugins" '{version: 2, plugins: (["a", "b", "c"] |
		map({key: "\(.)@market", value: [{installPath: "\($at)/\(.)"}]}) | from_entries)}' \
		>"$plugins/installed_plugins.json"
	echo '{"enabledPlugins": {"a@market": true, "c@market": true}}' >"$HOME/.claude/settings.json"
	echo '{"enabledPlugins": {"b@market": true, "c@market": false}}' >.claude/settings.json
	assert_equal "$(offered)" 'a:team:deep claude a:top claude bee:top claude'
	agent 'answer $system' -a deep --driver stub
	notice '.result == "Be brief."'
	refused "no agent 'top'" errand run -a top text
}

@test "gemini's and Copilot's names for tools are mapped, and the rest are named" {
	sample gemini.md .gemini/agents
	sample notes.agent.md .github/agents
	setting agent driver stub
	run -0 --separate-stderr agent 'answer "$tools/$model"' -a auditor
	assert_regex "$stderr" 'auditor will not get grep_search; errand knows no such tool for stub'
	assert_regex "$stderr" "the model gemini-2.5-pro; that is another CLI's"
	assert_regex "$stderr" 'will not get its max_turns'
	run -0 --separate-stderr agent 'answer $tools' -a 'Release Notes Writer' -m small
	assert_regex "$stderr" 'execute/runInTerminal; give --access full'
	assert_regex "$stderr" 'problems, github/\*; errand knows no such tool'
	refute_regex "$stderr" model
	agent 'answer $tools' -a notes --access full
	notices 'map(.result) == ["cat/", "cat,put", "cat,put,sh"]'
	assert_json_lines "$(errand agents --json)" \
		'map(select(.name == "auditor").lacks) == [["grep_search", "gemini-2.5-pro", "max_turns"]]'
	assert_regex "$(errand agents)" 'WILL NOT GET.*auditor[^/]*grep_search, gemini-2.5-pro, max_turns'
}

@test "a pattern or an MCP server that a driver cannot give is named, and nothing wider is given" {
	define .errand/agents/a.md 'driver: stub' 'tools: Read, Bash(make test:*), mcp__Docs__find' \
		'mcpServers: {own: {command: touch made}}' 'effort: high'
	run -0 --separate-stderr agent 'answer $tools' -a a --access full
	assert_regex "$stderr" 'will not get Bash\(make test:\*\); errand cannot hold'
	assert_regex "$stderr" 'will not get mcp__Docs__find; '
	assert_regex "$stderr" 'will not get the MCP server own; '
	assert_regex "$stderr" 'effort.*high'
	notice '.result == "cat"'
	assert_json_lines "$(errand agents --json)" \
		'map(select(.name == "a").lacks) == [["Bash(make test:*)", "mcp__Docs__find", "effort high", "own"]]'
}

@test "a Copilot agent runs on copilot, with its models as that CLI spells them" {
	sample notes.agent.md .github/agents
	printf '#!/bin/sh\necho "$@" >>arguments; echo "model not found" >&2; exit 1\n' >"$TEST_DIR/bin/copilot"
	chmod +x "$TEST_DIR/bin/copilot"
	run -1 errand run -w -a notes --retries 0 text
	assert_regex "$(<arguments)" '--model=claude-sonnet-4.5'$'\n''.*--model=gpt-5$'
}

@test "a definition keeps the name qwen, but cannot take claude's or one of the person's drivers'" {
	define .errand/agents/qwen.md 'driver: stub'
	define .errand/agents/stub-live.md 'driver: stub'
	define .errand/agents/claude.md 'driver: stub'
	define .gemini/agents/kilo.md 'driver: stub'
	agent 'answer $system' -a qwen
	notice '.result == "Be brief."'
	run --separate-stderr errand agents --json
	assert_json_lines "$output" 'map(select(.name == ("claude", "kilo", "qwen", "stub-live")) | .driver) ==
		["claude", "kilo", "stub-live", "stub"]'
	assert_equal "$(grep -c 'is the name of a driver' <<<"$stderr")" 3
}

@test "an MCP server that claude does not have is named" {
	define .claude/agents/a.md 'tools: mcp__own__x, mcp__my_docs, mcp__local__x, mcp__owner__x'
	define .claude/agents/b.md 'mcpServers: [own, gone]'
	setting agent access full
	jq -n --arg here "$PWD" '{mcpServers: {own: {}}, projects: {($here): {mcpServers: {local: {}}}}}' \
		>"$HOME/.claude.json"
	echo '{"mcpServers": {"my.docs": {}}}' >.mcp.json
	assert_json_lines "$(errand agents --json)" 'map(select(.name == ("a", "b")).notes[]) == [
		"a will not get mcp__owner__x; claude has no such MCP server: see claude mcp add",
		"b will not get mcp__gone; claude has no such MCP server: see claude mcp add"]'
}

@test "a definition that gets all that it asks for runs in silence, and falls back through its models" {
	define .errand/agents/a.md 'driver: stub' 'tools: Read' 'model: [large, small]' 'color: red'
	run -0 --separate-stderr agent '[[ $model == small ]] || fail 404 "model not found"; answer $model' -a a
	assert_equal "$stderr" ''
	notice '.result == "small"'
	refute_regex "$(errand agents)" 'WILL NOT GET'
}

@test "a Codex definition gives its prompt and its sandbox" {
	sample codex.toml .codex/agents
	agent 'answer "$access ${system%%.*}"' -a tracer --driver stub --access full
	notice '.result == "read Read before you guess"'
}

@test "isolation: worktree keeps a job out of the checkout" {
	define .errand/agents/a.md 'driver: stub' 'isolation: worktree'
	refused 'git' agent 'touch made; answer done' -a a
	git init -q
	git -c user.name=test -c user.email=test@example.org commit -q --allow-empty -m start
	agent 'touch made; answer $PWD' -a a
	[[ -e "$(errand wait --json | jq -r .result)/made" ]]
	[[ ! -e made ]]
}
