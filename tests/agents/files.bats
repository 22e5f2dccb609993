#!/usr/bin/env bats
# People's own schemas and definitions, on the real CLIs.
# shellcheck disable=SC2154 # run sets $stderr

: "${BATS_TEST_TIMEOUT:=300}"
load ../helper

setup() {
	[[ -n ${MOCK_URL-} ]] || fail 'run this through with-agent-env'
	common_setup
	: >"$MOCK_LOG"
}

# define PATH LINE...: a definition with those lines of front matter.
define() {
	mkdir -p "${1%/*}"
	printf '%s\n' --- "${@:2}" --- 'Be brief, as MARK:defined is.' >"$1"
}

# last_request FILTER: FILTER is true of the last request that offered the model any tool.
last_request() {
	assert_json "$(jq -s 'map(select(.tools != []))[-1]' "$MOCK_LOG")" "$1"
}

# answers CLI SCHEMA: the mock's answer is valid at the first attempt.
answers() {
	assert_json "$(errand run -w --json -a "$1" --schema "$2" MOCK:json)" \
		'.structured == {status: "valid", data: {answer: 42}, error: null} and (.attempts | length) == 1'
}

@test "claude and codex get a schema by their own option if they accept it, else in the prompt" {
	local schemas=$TESTS_DIR/inputs/schemas name
	answers claude "$schemas/zod-default.json"
	last_request 'any(.tools[]; . == "StructuredOutput")'
	answers codex "$schemas/zod-default.json"
	last_request '.strict'
	answers codex "$schemas/open-object.json"
	last_request '.strict == null and any(.tail[][1]; contains("\"note\""))'
	for name in pydantic-{set,tuple,union} zod-record; do
		jq '.properties.answer = {type: "integer"} | .required = ["answer"]' "$schemas/$name.json" >schema
		answers claude schema
		answers codex schema
	done
}

@test "the mock refuses an open or optional object in strict mode, as OpenAI does" {
	needs codex
	local schemas=$TESTS_DIR/inputs/schemas
	run -1 codex exec --skip-git-repo-check --output-schema="$schemas/open-object.json" - <<<MOCK:json
	assert_output --partial "'additionalProperties' is required to be supplied and to be false"
	jq '.additionalProperties = false' "$schemas/open-object.json" >closed
	run -1 codex exec --skip-git-repo-check --output-schema=closed - <<<MOCK:json
	assert_output --partial "'required' must list every key"
}

@test "a Codex definition gives codex its prompt, model and effort" {
	mkdir -p .codex/agents
	printf '%s\n' 'model = "gpt-5.4"' 'model_reasoning_effort = "high"' 'sandbox_mode = "read-only"' \
		'developer_instructions = """' 'As MARK:defined.' '"""' >.codex/agents/a.toml
	errand run -w -a a 'MOCK:sh <<touch made>>'
	last_request '.model == "gpt-5.4" and .effort == "high" and .marks == ["defined"]'
	[[ ! -e made ]]
}

@test "gemini's and Copilot's names for tools give the same tools on each CLI" {
	define .gemini/agents/g.md 'tools: [read_file, grep_search]' 'model: gemini-2.5-pro' 'effort: low'
	define .github/agents/c.agent.md "tools: ['read', 'edit', 'search']" 'model: Claude Sonnet 4.5'
	errand run -w -a g MOCK:plain
	last_request '.tools | map(select(test("background|topic|many") | not)) | sort == ["grep_search", "read_file"]'
	errand run -w -a g --driver claude MOCK:plain
	last_request '(.tools - ["DeferredToolPlaceholder"] | sort) == ["Grep", "Read"] and (.model | startswith("claude"))'
	errand run -w -a c --driver pi MOCK:plain
	last_request '(.tools | sort) == ["edit", "find", "grep", "ls", "read", "write"] and .model == "mock-model"'
}

@test "claude runs the commands that a definition's pattern allows, and no others" {
	local access
	printf 'test:\n\ttouch tested\n' >Makefile
	define .claude/agents/a.md 'tools: Read, Bash(make test:*)'
	for access in edit full; do
		run -0 --separate-stderr errand run -w -a a --access "$access" 'MOCK:steps <<["make test", "touch other"]>>'
		refute_regex "$stderr" 'will not get'
		rm tested
		[[ ! -e other ]]
	done
}

@test "claude gets the person's MCP tools that a definition lists, and no others" {
	export CLAUDE_CONFIG_DIR=$TEST_DIR/claude
	claude mcp add --scope user Mine -- errand mcp
	define .claude/agents/a.md 'tools: Read, mcp__Mine__agents'
	assert_json "$(errand run -w --json -a a --access full \
		'MOCK:steps <<[["mcp__Mine__jobs", {}], ["mcp__Mine__agents", {}]]>>')" '.denied == ["mcp__Mine__jobs"]'
	last_request '.tail[-1][1] | contains("pi")'

	# Below full, the file cannot grant what a job without it would lack.
	run -0 --separate-stderr errand run -w --json -a a 'MOCK:steps <<[["mcp__Mine__agents", {}]]>>'
	assert_json "$output" '.denied == ["mcp__Mine__agents"]'
	assert_regex "$stderr" 'will not get mcp__Mine__agents; give --access full'
}
