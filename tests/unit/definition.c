#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "agent/definition/definition.h"
#include "agent/definition/grant.h"
#include "agent/definition/tool_names.h"
#include "base/buffer.h"
#include "base/memory.h"
#include "check.h"
#include "scratch.h"

static struct definition agent;
static struct definitions all;

static void read_path(const char *path)
{
	definition_free(&agent);
	definition_read(&agent, path);
}

static void read_head(const char *head)
{
	char *text = xasprintf("---\n%s\n---\nPrompt.\n", head);

	read_path(scratch_write("a.md", text));
	free(text);
}

static void load(const char *directory)
{
	definitions_free(&all);
	definitions_load(&all, scratch_path(directory));
}

static const struct definition *named(const char *name)
{
	const struct definition *found = definitions_find(&all, name);

	CHECK(found);
	return found;
}

static void end(void)
{
	definition_free(&agent);
	definitions_free(&all);
	scratch_end();
}

/* "ALLOWED / DENIED", where ALLOWED is * if the agent is not narrowed. */
static void check_tools(const char *want)
{
	char *allowed = list_join(&agent.tools, " "), *denied = list_join(&agent.denied_tools, " ");
	char *got = xasprintf("%s / %s", agent.narrowed ? allowed : "*", denied);

	CHECK_TEXT(agent.error, NULL);
	CHECK_TEXT(got, want);
	free(allowed);
	free(denied);
	free(got);
}

TEST(definition_reads_files_as_people_write_them)
{
	scratch_start();
	read_path(scratch_fixture("inputs/agents/colon.md"));
	CHECK_TEXT(agent.name, "log-reader");
	CHECK_TEXT(agent.description,
		   "Use when: a build log is too long to read. Covers ticket #12 too");
	CHECK_TEXT(
		agent.prompt,
		"You read logs and name the first real error.\n\n---\n\nAnswer in one paragraph.");
	CHECK_TEXT(agent.model, NULL);
	check_tools("read grep / ");
	read_path(scratch_fixture("inputs/agents/run-on.md"));
	CHECK_TEXT(agent.name, "namer");
	CHECK_TEXT(agent.description,
		   "Suggests names. Examples:\\n\\n<example>\nContext: a new module\n"
		   "user: \"What should this be called?\"\n"
		   "assistant: \"I will ask the namer.\"\n</example>");
	check_tools("read / ");
	read_path(scratch_fixture("inputs/agents/tool-map.md"));
	CHECK_TEXT(agent.name, "tool-map");
	CHECK_TEXT(agent.description, "Checks prose, changes nothing");
	check_tools("* / write bash edit notebookedit");
	read_path(scratch_fixture("inputs/agents/windows.md"));
	CHECK_TEXT(agent.name, "windows");
	CHECK_TEXT(agent.description, "Saved on Windows, caf\xc3\xa9 included");
	CHECK_TEXT(agent.prompt, "You list files.");
	check_tools("read glob / ");
	read_path(scratch_fixture("inputs/agents/no-header.md"));
	CHECK_TEXT(agent.name, "no-header");
	CHECK_TEXT(agent.prompt, "You summarise the last ten commits.");
	check_tools("* / ");
	end();
}

TEST(definition_description_is_prose)
{
	static const char *const cases[][2] = {
		{ "description: Use when: x\nauthor: me\n# note", "Use when: x" },
		{ "description: one\n  two", "one two" },
		{ "description: one\nFor example: two\nmodel: m", "one\nFor example: two" },
		{ "description: |\n  a\n  ---\n  tools: b", "a\n---\ntools: b" },
		{ "description: 'it''s #1' # note", "it's #1" },
		{ "description: \"A\" or \"B\"", "\"A\" or \"B\"" },
		{ "description: [beta]", "[beta]" },
		{ "description: !important & urgent", "!important & urgent" },
		{ "description:", NULL },
	};

	scratch_start();
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		read_head(cases[i][0]);
		check_tools("* / ");
		CHECK_TEXT(agent.description, cases[i][1]);
	}
	end();
}

TEST(definition_restrictions_round_towards_less)
{
	static const char *const cases[][2] = {
		{ "tools:\n- Read\n- Grep # search", "read grep / " },
		{ "  name: a\n  Tools:Read Grep", "read grep / " },
		{ "allowed-tools: Read, Bash(git add:*, git diff), Edit(*)", "read edit / " },
		{ "tools: Bash (git: *)", " / " },
		{ "tools: [Web Search, Team Docs, Read Grep]",
		  "web_search team_docs read grep / " },
		{ "tools: [All tools]", "* / " },
		{ "disallowedTools: [execute search]", "* / execute search" },
		{ "tools:\xc2\xa0Read,\xc2\xa0Grep", "read grep / " },
		{ "disallowedTools: Agent", "* / agent" },
		{ "tools: []", " / " },
		{ "tools: *", "* / " },
		{ "tools: All tools", "* / " },
		{ "tools: { write: false, edit: true }", "* / write notebookedit" },
		{ "tools:\n  \"*\": false\n  read: yes", "read / " },
		{ "tools:\n  web*: false\n  webfetch: true", "* / web* webfetch websearch" },
		{ "disallowedTools: Write, Bash(rm:*)", "* / bash write" },
		{ "disallowed_tools: '*'", " / " },
		{ "permission:\n  edit: deny\n  webfetch: ask\n  bash: allow",
		  "* / edit webfetch write notebookedit" },
		{ "permission:\n  bash:\n    git *: allow", "* / bash" },
		{ "permission:\n  bash:\n    '*': allow", "* / " },
		{ "tools: Read, Bash\npermission: { '*': deny, read: allow, grep: allow }",
		  "read / " },
		{ "permission: deny", " / " },
	};

	scratch_start();
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		read_head(cases[i][0]);
		check_tools(cases[i][1]);
	}
	read_path(scratch_write("a.md", "---\nname:\xc2\xa0x\n---\n1\xc2\xa0km\n"));
	CHECK_TEXT(agent.name, "x");
	CHECK_TEXT(agent.prompt, "1\xc2\xa0km");
	read_path(scratch_write("a.md", "---\nname: x\n---\n\f\n\v"));
	CHECK_TEXT(agent.prompt, NULL);
	read_path(scratch_write("a.md", "---\nname: x\n---\ntools: few\n\nProse.\n\n---\n"));
	check_tools("* / ");
	read_head("driver: codex\naccess: full\nmodel: \"a/b:c\"");
	CHECK_TEXT(agent.driver, "codex");
	CHECK_TEXT(agent.model, "a/b:c");
	CHECK_NUMBER(agent.access, ACCESS_FULL);
	read_head("permissionMode: plan\naccess: full");
	CHECK_NUMBER(agent.access, ACCESS_READ);
	read_head("permissionMode: acceptEdits\ndisallowedTools:");
	check_tools("* / ");
	CHECK_NUMBER(agent.access, ACCESS_UNSET);
	end();
}

TEST(definition_with_an_unreadable_restriction_is_an_error)
{
	static const char *const cases[][2] = {
		{ "tools:", "line 2: tools: it is not a list of names" },
		{ "tools: [Read, Grep", "not YAML" },
		{ "tools: Bash(git", "'(' is not closed" },
		{ "tools: \xe2\x80\x9cRead\xe2\x80\x9d", "not a tool's name" },
		{ "tools:\n\twrite: false", "not YAML" },
		{ "tools:\nwrite: false", "not a list of names" },
		{ "tools:\n  read: true\nbash: false", "line 4: 'bash' names a tool" },
		{ "tools:\n  write: never", "write: it is neither true nor false" },
		{ "tools:\n  bash: false\n  bash: true", "'bash' is given twice" },
		{ "tools: Read\ntools: Bash", "line 3: 'tools' is given twice" },
		{ "x: &few [Read]\ntools: *few", "not a list of names" },
		{ "x: &few { tools: Read }\n<<: *few", "line 3 is not a key" },
		{ "tool: Read", "did you mean 'tools'?" },
		{ "description: x\ndisalowedTools: Bash", "line 3: unknown key" },
		{ "description: x\n  tools: Read",
		  "line 3 would be read as part of 'description'" },
		{ "description: x\ntools = Read", "line 3 would be read as part of 'description'" },
		{ "description: x\n---\ntools: Read", "line 4 is outside the front matter" },
		{ "description: x\n---\naccess: read\n\n", "line 4 is outside the front matter" },
		{ "description: x\ntools Read", "line 3 would be read" },
		{ "description: >\n  x\ntools\xef\xbc\x9aRead", "line 4 would be read" },
		{ "color: red\ntools Read", "line 3 would be read" },
		{ "disallowedTools: Bahs", "did you mean 'bash'" },
		{ "permission:\n  bash: never", "write allow, ask or deny" },
		{ "access: readonly", "not an access level" },
		{ "permissionMode: paln", "did you mean 'plan'?" },
		{ "permissionMode: [plan]", "write one mode" },
		{ "x: &mode plan\npermissionMode: *mode", "write one mode" },
		{ "model: --yolo", "no leading '-'" },
		{ "disable: true", "switched off" },
		{ "description: caf\xe9", "line 2 is not UTF-8" },
		{ "tools: [[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[", "nested over 16 deep" },
	};
	static const char *const files[][2] = {
		{ "# Title\n---\ntools: Read\n---\nx\n", "line 3 is outside the front matter" },
		{ "---\ntools: Read\nx\n", "not closed" },
		{ "\n", "it is empty" },
	};

	scratch_start();
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		read_head(cases[i][0]);
		CHECK_HOLDS(agent.error, cases[i][1]);
		CHECK_HOLDS(agent.error, agent.path);
		CHECK(!agent.prompt && !agent.tools.count);
	}
	for (size_t i = 0; i < COUNT_OF(files); i++) {
		read_path(scratch_write("a.md", files[i][0]));
		CHECK_HOLDS(agent.error, files[i][1]);
	}
	end();
}

static void check_list(const struct list *list, const char *want)
{
	char *got = list_join(list, "|");

	CHECK_TEXT(agent.error, NULL);
	CHECK_TEXT(got, want);
	free(got);
}

TEST(definition_reads_codex_files)
{
	static const char *const errors[][2] = {
		{ "sandbox_mode = 'readonly'", "line 1: sandbox_mode: it is not a mode" },
		{ "name = 'x'\nsandbox_mod = 'read-only'",
		  "line 2: sandbox_mod: unknown key; did you mean" },
		{ "[mcp_servers.a]\nsandbox_mode = 'read-only'",
		  "move it above the first [heading]" },
		{ "[[skills.config]]\ndeveloper_instructions = 'x'", "move it above" },
		{ "developer_instructions = ['x']", "it is not text" },
		{ "description = 'caf\xe9'", "line 1 is not UTF-8" },
		{ "# nothing\n", "it is empty" },
	};

	scratch_start();
	read_path(scratch_fixture("inputs/agents/codex.toml"));
	check_list(&agent.own_servers, "docs");
	check_list(&agent.unused_keys, "skills");
	CHECK_TEXT(agent.name, "tracer");
	CHECK_TEXT(agent.description,
		   "Follows a failure to its cause: caf\xc3\xa9, \"quoted\", #12");
	CHECK_TEXT(
		agent.prompt,
		"Read before you guess.\nQuote paths such as C:\\src, and keep each finding to one line.");
	CHECK_TEXT(agent.model, "gpt-5.4");
	CHECK_TEXT(agent.effort, "high");
	CHECK_NUMBER(agent.access, ACCESS_READ);
	read_path(scratch_write(
		"a.toml",
		"\xef\xbb\xbfweb_search = 'disabled'\r\ndeveloper_instructions = '''\r\na\r\nb'''\r\n"));
	check_tools("* / websearch");
	CHECK_TEXT(agent.name, "a");
	CHECK_TEXT(agent.prompt, "a\nb");
	for (size_t i = 0; i < COUNT_OF(errors); i++) {
		read_path(scratch_write("a.toml", errors[i][0]));
		CHECK_HOLDS(agent.error, errors[i][1]);
	}
	end();
}

TEST(definition_keys_are_used_or_listed)
{
	scratch_start();
	read_head(
		"fallbackModels: c, a\nmodel: [a, inherit, b]\nthinking-level: High\nisolation: worktree\ncolor: red");
	check_list(&agent.models, "a|b|c");
	check_list(&agent.unused_keys, "");
	CHECK_TEXT(agent.effort, "high");
	CHECK(agent.worktree);
	read_head(
		"isolation: remote\neffort: [1]\nfallbackModels: a\nmax_turns: 3\npermissionMode: bypassPermissions");
	check_list(&agent.unused_keys, "isolation|effort|max_turns|permissionMode|fallbackModels");
	CHECK(!agent.worktree && !agent.effort && !agent.model);
	read_head("description: x\nisolation: worktree\nargument-hint: a: b");
	CHECK(agent.worktree);
	read_head("description: x\nEffort: two days");
	CHECK_TEXT(agent.description, "x\nEffort: two days");
	CHECK_TEXT(agent.effort, NULL);
	read_head(
		"tools: mcp__Docs__find, Bash(make test:*, git diff), Read(src/**)\nmcpServers: [mine, {own: {command: x}}]");
	check_list(&agent.tools, "mcp__Docs__find");
	check_list(&agent.partial_tools, "Bash(make test:*)|Bash(git diff)|Read(src/**)");
	check_list(&agent.servers, "mine");
	check_list(&agent.own_servers, "own");
	read_head("tools: Bash, Bash(make:*)");
	check_list(&agent.partial_tools, "");
	read_head("tools: Bash(make:*)\npermission: deny");
	check_list(&agent.partial_tools, "");
	read_head("permission: deny\ntools: Bash(make:*)");
	check_list(&agent.partial_tools, "");
	read_head("kind: remote");
	CHECK_HOLDS(agent.error, "no remote agent");
	end();
}

TEST(definition_tools_go_by_each_name)
{
	CHECK(tool_name_covers("run_shell_command", "bash"));
	CHECK(tool_name_covers("edit/editfiles", "write"));
	CHECK(tool_name_covers("search", "glob"));
	CHECK(!tool_name_covers("azure-mcp/search", "grep"));
	CHECK(!tool_name_covers("execute/getterminaloutput", "bash"));
	CHECK(!tool_name_covers("Bash(make:*)", "bash"));
}

TEST(definition_keeps_a_model_from_another_cli)
{
	/* The folder's CLI, the job's driver, and the models that it gets. */
	static const char *const cases[][3] = {
		{ "claude", "claude", "sonnet[1m]|claude-opus-5|a/b|local" },
		{ "claude", "codex", "" },
		{ "opencode", "opencode", "a/b|local" },
		{ NULL, "codex", "gpt-5|a/b|local" },
		{ NULL, "gemini", "gemini-3-pro|a/b|local" },
		{ NULL, "omp", "sonnet[1m]|claude-opus-5|gpt-5|gemini-3-pro|@slow|a/b|local" },
		{ NULL, "mine",
		  "sonnet[1m]|claude-opus-5|gpt-5|gemini-3-pro|@slow|GPT 5|a/b|local" },
	};
	struct list models = { 0 };

	scratch_start();
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		read_head(
			"model: sonnet[1m], claude-opus-5, gpt-5, gemini-3-pro, @slow, GPT 5, a/b, local");
		agent.folder_driver = xstrdup(cases[i][0]);
		grant_models(&agent, cases[i][1], &models);
		check_list(&models, cases[i][2]);
		list_free(&models);
	}
	read_head("driver: claude\nmodel: gpt-5");
	grant_models(&agent, "claude", &models);
	grant_models(&agent, "codex", &models);
	check_list(&models, "gpt-5");
	list_free(&models);
	end();
}

TEST(definition_nearest_wins)
{
	scratch_start();
	scratch_write("out/.claude/agents/beyond.md", "above the checkout");
	scratch_write("out/top/.git", "gitdir: elsewhere");
	scratch_write("out/top/.claude/agents/a.md", "top");
	scratch_write("out/top/.claude/agents/README.md", "not an agent");
	scratch_write("out/top/.claude/agents/team/b.md", "top");
	scratch_write("out/top/.claude/agents/broken.md", "---\nname: c\ntool: Read\n---\n");
	scratch_write("out/top/sub/.opencode/agent/a.md", "sub");
	scratch_write(".claude/agents/b.md", "home");
	scratch_write(".claude/agents/c.md", "home");
	scratch_write(".config/opencode/agents/d.md", "config");
	scratch_write(".config/errand/agents/e.md", "config");
	load("out/top/sub");
	CHECK_NUMBER(all.count, 5);
	for (size_t i = 0; i < all.count; i++)
		CHECK_NUMBER(all.items[i].name[0], 'a' + i);
	CHECK_TEXT(named("a")->prompt, "sub");
	CHECK_TEXT(named("a")->folder_driver, "opencode");
	CHECK_TEXT(named("b")->prompt, "top");
	CHECK_TEXT(named("b")->folder_driver, "claude");
	CHECK_HOLDS(named("c")->error, "broken.md: line 3");
	CHECK_TEXT(named("e")->folder_driver, NULL);
	end();
}

TEST(definition_odd_files_hide_no_others)
{
	struct buffer big = { 0 };

	scratch_start();
	scratch_write(".errand/agents/good.md", "fine");
	scratch_write(".errand/agents/twin.md", "one");
	scratch_write(".errand/agents/old/twin.md", "other");
	scratch_write(".errand/agents/1/2/3/4/5/6/7/8/9/deep.md", "deep");
	buffer_printf(&big, "%*s", DEFINITION_SIZE_LIMIT + 1, "x");
	scratch_write(".errand/agents/big.md", big.data);
	buffer_free(&big);
	CHECK(mkfifo(scratch_path(".errand/agents/fifo.md"), 0600) == 0);
	CHECK(symlink(".", scratch_path(".errand/agents/again")) == 0);
	CHECK(symlink("self.md", scratch_path(".errand/agents/self.md")) == 0);
	CHECK(symlink("../good.md", scratch_path(".errand/agents/old/good.md")) == 0);
	load("");
	CHECK_NUMBER(all.count, 6);
	CHECK_TEXT(named("good")->prompt, "fine");
	CHECK_HOLDS(named("twin")->error, "both define 'twin'");
	CHECK_HOLDS(named("big")->error, "over the limit of 256 KiB");
	CHECK_HOLDS(named("fifo")->error, "not a regular file");
	CHECK_HOLDS(named("self")->error, "cannot read");
	CHECK_HOLDS(all.items[0].error, "over 8 folders deep");
	end();
}
