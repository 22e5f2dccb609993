#include "agent/driver/driver.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/json.h"
#include "base/memory.h"
#include "base/units.h"
#include "check.h"
#include "scratch.h"

#define MINIMAL "program: p\nevents:\n  - final: yes\n"

static const char *const built_in[] = { "claude", "codex",    "copilot", "gemini", "kilo",
					"omp",	  "opencode", "pi",	 "qwen" };

/* The whole command as one text: argv, environment, files and preamble. Or the refusal. */
static char *describe(const char *name, struct driver_request request)
{
	struct driver *driver = driver_restore(name, NULL);
	struct driver_command command;
	struct list all = { 0 };

	CHECK(driver);
	request.directory = "/d";
	request.scratch = "/s";
	request.shell = request.remote ? NULL : "/s/confined-bash";
	if (driver_command(driver, &request, &command) < 0) {
		list_printf(&all, "refused: %s", error_message());
	} else {
		for (size_t i = 0; i < command.argv.count; i++)
			CHECK(strlen(command.argv.items[i]) < 131072);
		list_add_all(&all, &command.argv);
		list_add_all(&all, &command.environment);
		for (size_t i = 0; i < command.files.count; i += 2)
			if (!strstr(command.files.items[i], ".ts"))
				list_printf(&all, "%s %s", command.files.items[i],
					    command.files.items[i + 1]);
		list_printf(&all, "preamble:%s", buffer_text(&command.preamble));
		driver_command_free(&command);
	}

	char *text = list_join(&all, " ");

	list_free(&all);
	driver_free(driver);
	return text;
}

static void check_command(const char *name, struct driver_request request, const char *present,
			  const char *absent)
{
	char *text = describe(name, request);

	CHECK_HOLDS(text, present);
	if (absent)
		CHECK_TEXT(strstr(text, absent), NULL);
	free(text);
}

TEST(driver_access)
{
	static const struct {
		const char *name;
		enum access access;
		const char *tools, *denied, *present, *absent;
	} cases[] = {
		/* clang-format off */
		{ "claude", ACCESS_READ, NULL, NULL, "dontAsk --tools=Read,Grep,Glob,WebFetch,WebSearch,Bash,Skill ", ",Write" },
		{ "claude", ACCESS_EDIT, NULL, NULL, "acceptEdits --tools=Read", "Task" },
		{ "claude", ACCESS_EDIT, NULL, NULL, "CLAUDE_CODE_SHELL=/s/bash", "--setting-sources" },
		{ "claude", ACCESS_FULL, NULL, NULL, "Bash", "--tools" },
		{ "claude", ACCESS_READ, "read,write", NULL, "--tools=Read ", "Bash" },
		{ "claude", ACCESS_FULL, "", NULL, "--tools= --strict-mcp-config", "--allowed" },
		{ "claude", ACCESS_FULL, "read,agent", NULL, "--tools=Read,Task ", "Bash" },
		{ "claude", ACCESS_FULL, NULL, "bash,web*", "--tools=Read,Grep,Glob,Skill,Edit", "Bash" },
		{ "claude", ACCESS_FULL, NULL, "agent", "Bash,Skill", "Task" },
		{ "codex", ACCESS_READ, NULL, NULL, "\":workspace_roots\"={\".\"=\"read\"}", "shell_tool" },
		{ "codex", ACCESS_EDIT, NULL, NULL, "default_permissions=\"errand\"", "--ignore-rules" },
		{ "codex", ACCESS_FULL, NULL, NULL, "--sandbox=danger-full-access", NULL },
		{ "codex", ACCESS_FULL, "read,grep", NULL, "{\".\"=\"read\"},\"/s\"=\"deny\"", "danger" },
		{ "codex", ACCESS_FULL, NULL, "bash,edit,write", "{\".\"=\"read\"}", "shell_tool" },
		{ "codex", ACCESS_FULL, "", NULL, "--disable=shell_tool", "danger" },
		{ "codex", ACCESS_EDIT, "read,edit", NULL, "refused: codex cannot edit", NULL },
		{ "opencode", ACCESS_READ, NULL, NULL, "\"withheld\": [\"edit\",\"task\"]", NULL },
		{ "opencode", ACCESS_EDIT, NULL, NULL, "\"withheld\": [\"task\"]", NULL },
		{ "opencode", ACCESS_FULL, NULL, NULL, "\"withheld\": []", NULL },
		{ "opencode", ACCESS_FULL, NULL, "write", "\"withheld\": [\"edit\"]", NULL },
		{ "gemini", ACCESS_READ, NULL, NULL, "[\"replace\",\"write_file\",\"invoke_agent\"]\ndecision = \"deny", "\"allow" },
		{ "gemini", ACCESS_EDIT, NULL, NULL, "[\"invoke_agent\"]\ndecision = \"deny", "run_shell" },
		{ "gemini", ACCESS_FULL, NULL, NULL, "=yolo", "\"allow" },
		{ "gemini", ACCESS_FULL, NULL, "run_shell_command", "[\"run_shell_command\"]\ndecision = \"deny", NULL },
		{ "gemini", ACCESS_READ, NULL, "fetch,find", "[\"glob\",\"web_fetch\",\"replace\"", NULL },
		{ "gemini", ACCESS_FULL, "", NULL, "toolName = [\"read_file\"", "allow" },
		{ "pi", ACCESS_READ, NULL, NULL, "--tools read,grep,find,ls,bash --no-mcp", NULL },
		{ "pi", ACCESS_READ, NULL, "find", "--tools read,grep,ls,bash --no-mcp", NULL },
		{ "pi", ACCESS_EDIT, NULL, NULL, "--extension /s/pi.ts", "--tools" },
		{ "pi", ACCESS_FULL, NULL, NULL, "pi --mode rpc preamble", NULL },
		{ "pi", ACCESS_FULL, "", NULL, "--no-tools", NULL },
		{ "omp", ACCESS_READ, NULL, NULL, "--tools read,grep,glob,bash --extension", NULL },
		{ "omp", ACCESS_EDIT, NULL, NULL, "--tools read,grep,glob,bash,edit,write --extension", NULL },
		{ "omp", ACCESS_FULL, NULL, NULL, "=yolo", "--extension=" },
		/* clang-format on */
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct list tools = { 0 }, denied = { 0 };

		list_split(&tools, cases[i].tools ? cases[i].tools : "", ",");
		list_split(&denied, cases[i].denied ? cases[i].denied : "", ",");
		check_command(
			cases[i].name,
			(struct driver_request){
				.access = cases[i].access,
				.tools = cases[i].tools
						 ? &(struct list_view){ tools.items, tools.count }
						 : NULL,
				.denied_tools = &(struct list_view){ denied.items, denied.count } },
			cases[i].present, cases[i].absent);
		list_free(&tools);
		list_free(&denied);
	}
}

TEST(driver_gives_no_shell_that_it_cannot_confine)
{
	struct driver_request request = { .remote = true };

	check_command("claude", request, "--setting-sources=user", "Bash");
	check_command("gemini", request,
		      "[\"run_shell_command\",\"invoke_agent\"]\ndecision = \"deny", "bin/bash");
	check_command("omp", request, "--tools read,grep,glob,edit,write ", NULL);
	check_command("opencode", request, "\"withheld\": [\"bash\",\"task\"]", NULL);
	check_command("pi", request, "--exclude-tools powershell,bash", NULL);
	request.access = ACCESS_FULL;
	check_command("claude", request, "Bash", NULL);
}

TEST(driver_effort_and_extra_arguments)
{
	struct driver_request request = { .effort = "high",
					  .session = "s",
					  .extra_args = { (char *[]){ "--x", "a b" }, 2 } };

	check_command("codex", request, "--x a b resume -- s -", NULL);
	check_command("claude", request, "--resume=s --x a b", NULL);
	check_command("opencode", request, "--variant=high", NULL);
	check_command("gemini", request, "refused: gemini takes its effort only", NULL);
	request.effort = "hihg";
	check_command("pi", request, "refused: pi has no effort 'hihg'; use off,", NULL);
}

TEST(driver_values_stay_values)
{
	struct driver_request request = { .model = "-$m",
					  .session = "-s",
					  .max_cost = DOLLAR / 20 };

	check_command("claude", request, "--model=-$m --resume=-s --max-budget-usd=0.050000000 ",
		      NULL);
	check_command("codex", request, "--model=-$m resume -- -s - ", NULL);
	check_command("gemini", request, "--model=-$m --resume=-s ", NULL);
	check_command("omp", request, "refused: omp would take", NULL);
	check_command("opencode", request, "--model=-$m --session=-s ", NULL);
	check_command("pi", request, "--model -$m --session -s ", NULL);
}

TEST(driver_system_and_schema)
{
	struct driver_request request = { .system = "Be \"kind\".",
					  .schema = "{\"type\":\"object\"}" };
	char *large = memset(xcalloc((1 << 20) + 1, 1), 'x', 1 << 20);

	check_command("claude", request, "-file=/s/system.md --json-schema={", "JSON Schema");
	check_command("codex", request, "developer_instructions=\"Be \\\"kind\\\".\"",
		      "<instructions>");
	check_command("codex", request, "JSON Schema:\n{", "--output-schema");
	check_command("gemini", request, "preamble:<instructions>\nBe \"kind\".", NULL);
	check_command("opencode", request, "system.md Be \"kind\".", "<instructions>");
	check_command("pi", request, "JSON Schema:\n{\"type\":\"object\"}", "<instructions>");
	request.schema = "{\"type\":\"object\",\"properties\":{},\"additionalProperties\":false}";
	check_command("codex", request, "--output-schema=/s/schema.json", "JSON Schema");
	request.schema = "{\"type\":\"array\"}";
	check_command("claude", request, "JSON Schema:\n{", "--json-schema");
	request.system = large;
	for (size_t i = 0; i < COUNT_OF(built_in); i++)
		check_command(built_in[i], request, "xxxxxxxx", "developer_instructions");
	free(large);
}

TEST(driver_encode)
{
	struct driver *claude = driver_restore("claude", NULL), *pi = driver_restore("pi", NULL);
	struct driver *codex = driver_restore("codex", NULL);
	struct buffer out = { 0 }, again = { 0 };
	json_object *message;

	driver_encode(claude, "/clear \"a\"\n\xff", 12, true, &out);
	driver_encode(claude, "/clear \"a\"\n\xff", 12, true, &again);
	CHECK(strcmp(out.data, again.data) != 0);
	CHECK(json_parse(out.data, out.length, &message) == 0);
	CHECK_NUMBER(strlen(json_get_text(message, "uuid")), 36);
	CHECK_TEXT(json_get_text(json_get(message, "message"), "content"),
		   " /clear \"a\"\n\xef\xbf\xbd");
	buffer_free(&out);
	driver_encode(pi, "a", 1, true, &out);
	driver_encode(pi, "b", 1, false, &out);
	CHECK_TEXT(out.data,
		   "{\"type\":\"get_state\"}\n"
		   "{\"type\":\"prompt\",\"streamingBehavior\":\"steer\",\"message\":\"a\"}\n"
		   "{\"type\":\"prompt\",\"streamingBehavior\":\"steer\",\"message\":\"b\"}\n");
	buffer_free(&out);
	driver_encode(codex, "/a\n", 3, true, &out);
	CHECK_TEXT(out.data, "/a\n");
	json_object_put(message);
	buffer_free(&out);
	buffer_free(&again);
	driver_free(claude);
	driver_free(codex);
	driver_free(pi);
}

TEST(driver_file_errors)
{
	static const char *const cases[][2] = {
		{ "", ":1: the file is empty" },
		{ "- a\n", ":1: expected a map" },
		{ "events: [{final: yes}]\n", "'program' is missing" },
		{ "program: p\n", "add 'final'" },
		{ MINIMAL "comand: []\n", ":4: unknown key 'comand'; did you mean 'command'?" },
		{ MINIMAL "program: q\n", ":4: 'program' is also on line 1" },
		{ MINIMAL "live: perhaps\n", ":4: 'live' is a switch" },
		{ MINIMAL "live: yes\n", "add 'message'" },
		{ MINIMAL "message: hello\n", ":4: 'message' leaves the message out" },
		{ MINIMAL "  - txet: $a\n", ":4: unknown key 'txet'; did you mean 'text'?" },
		{ MINIMAL "  - when: a\n", ":4: this rule does nothing" },
		{ MINIMAL "  - {when: $a, cut: yes}\n", ":4: '$a' is not a path" },
		{ MINIMAL "  - cost: a.b\n", ":4: 'cost' takes a sum" },
		{ MINIMAL "  - fault: netwrok\n", "did you mean 'network'?" },
		{ MINIMAL "  - text: ${a\n", ":4: a stray $" },
		{ MINIMAL "  - text: ${a|jsno}\n", "unknown filter" },
		{ MINIMAL "  - tool_start: {nmae: $a}\n", "did you mean 'name'?" },
		{ MINIMAL "command:\n  - args: [$modle]\n", ":5: unknown variable 'modle'" },
		{ MINIMAL "command:\n  - args: -a -b\n", ":5: 'args' takes a list" },
		{ MINIMAL "command:\n  - files: {../a: b}\n", ":5: '../a' is not a plain name" },
		{ MINIMAL "command:\n  - {when: {access: raed}, args: [a]}\n",
		  "did you mean 'read'?" },
		{ MINIMAL "protocol: apc\n", ":4: unknown protocol 'apc'" },
		{ MINIMAL "modes: {read: plan}\n", ":4: 'modes' has no effect here" },
		{ MINIMAL "protocol: acp\nmodes: {raed: plan}\n", ":5: unknown access 'raed'" },
		{ MINIMAL "protocol: acp\nlive: yes\n", "are not for acp" },
		{ MINIMAL "ask: {}\n", ":4: 'ask' needs a 'protocol'" },
		{ MINIMAL "tools: {raed: {}}\n", ":4: unknown access 'raed'" },
		{ MINIMAL "command: &a [*a]\n", ":4: a driver has no aliases" },
		{ MINIMAL "---\nprogram: q\n", ":5: a second document" },
		{ MINIMAL "\tlive: no\n", ":4: " },
		{ MINIMAL "# caf\xe9\n", ":4: " },
		{ MINIMAL "a: [[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[",
		  ":4: nested more than 32" },
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		CHECK(!driver_restore("mine", cases[i][0]));
		CHECK_HOLDS(error_message(), cases[i][1]);
	}
}

TEST(driver_traits)
{
	for (size_t i = 0; i < COUNT_OF(built_in); i++) {
		struct driver *driver = driver_restore(built_in[i], NULL);
		const struct driver_traits *traits = driver_traits(driver);

		CHECK_TEXT(traits->version_argv.items[0], built_in[i]);
		CHECK_TEXT(traits->version_argv.items[1], "--version");
		CHECK(traits->version && traits->reports_tools && !driver_override(driver));
		CHECK_NUMBER(traits->reports_cost,
			     !!strstr("claude kilo omp opencode pi", built_in[i]));
		CHECK_NUMBER(traits->live, !!strstr("claude pi", built_in[i]));
		driver_free(driver);
	}
}

TEST(driver_users_file)
{
	static const char text[] = "\xef\xbb\xbf"
				   "program: mine\r\nevents:\r\n  - final: Yes\r\n";
	struct list names = { 0 };
	struct driver_command command;

	scratch_start();
	scratch_write(".config/errand/drivers/codex.yaml", text);
	scratch_write(".config/errand/drivers/able.yaml", "program: [\n");
	scratch_write(".config/errand/drivers/pi.yml", text);
	driver_names(&names);

	char *all = list_join(&names, " ");
	struct driver *driver = driver_load("codex");

	CHECK_TEXT(all, "able claude codex copilot gemini kilo omp opencode pi qwen");
	CHECK_TEXT(driver_traits(driver)->program, "mine");
	CHECK_TEXT(driver_override(driver), "program: mine\nevents:\n  - final: Yes\n");
	CHECK(driver_command(driver, &(struct driver_request){ .access = ACCESS_READ }, &command) <
	      0);
	CHECK_HOLDS(error_message(), "no rule for --access read");
	CHECK(!driver_load("able"));
	CHECK_HOLDS(error_message(), "/drivers/able.yaml:2: ");
	CHECK(!driver_load("pi"));
	CHECK_HOLDS(error_message(), "rename it to pi.yaml");
	CHECK(!driver_load("cluade"));
	CHECK_HOLDS(error_message(), "did you mean 'claude'?");
	CHECK(!driver_load("../drivers/codex"));
	driver_free(driver);
	free(all);
	list_free(&names);
	scratch_end();
}
