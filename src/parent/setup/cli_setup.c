#include "parent/setup/cli_setup.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/text.h"

#define WORDS(...) ((const char *const[]){ __VA_ARGS__, NULL })
#define COMMAND "\"command\":" CLI_SETUP_PROGRAM ",\"args\":[\"mcp\"]"
#define NO_HOOKS "It has no hooks: to have results pushed to it, see errand-parents(7)."

static const struct cli_setup setups[] = {
	{
		.name = "claude",
		.variable = "CLAUDE_CONFIG_DIR",
		.below_variable = "",
		.below_home = "/.claude",
		.servers_file = ".claude.json",
		.servers_at_home = true,
		.servers_key = "mcpServers",
		.entry = "{\"type\":\"stdio\"," COMMAND ",\"alwaysLoad\":true}",
		.add = WORDS("claude", "mcp", "add-json", "--scope=user", "errand",
			     CLI_SETUP_ENTRY),
		.remove = WORDS("claude", "mcp", "remove", "--scope=user", "errand"),
		.hooks_file = "settings.json",
		.permission = "mcp__errand",
	},
	{
		.name = "codex",
		.variable = "CODEX_HOME",
		.below_variable = "",
		.below_home = "/.codex",
		.servers_file = "config.toml",
		.entry = "command = " CLI_SETUP_PROGRAM "\nargs = [\"mcp\"]\n",
		.add = WORDS("codex", "mcp", "add", "errand", "--", CLI_SETUP_PROGRAM, "mcp"),
		.remove = WORDS("codex", "mcp", "remove", "errand"),
		.hooks_file = "hooks.json",
		.advice =
			"codex skips hooks until you trust them: start it, and trust errand's in /hooks.",
	},
	{
		.name = "gemini",
		.variable = "GEMINI_CLI_HOME",
		.below_variable = "/.gemini",
		.below_home = "/.gemini",
		.servers_file = "settings.json",
		.servers_key = "mcpServers",
		.entry = "{" COMMAND ",\"trust\":true}",
		/* Its own `mcp add` would put a file in the place of a link. */
		.hooks_file = "settings.json",
		.advice = "gemini starts servers only in folders that you have trusted.",
	},
	{
		.name = "omp",
		.below_home = "/.omp/agent",
		.servers_file = "mcp.json",
		.servers_key = "mcpServers",
		.entry = "{" COMMAND "}",
		.advice = NO_HOOKS,
	},
	{
		.name = "opencode",
		.variable = "XDG_CONFIG_HOME",
		.below_variable = "/opencode",
		.below_home = "/.config/opencode",
		.servers_file = "opencode.json",
		.other_servers_file = "opencode.jsonc",
		.servers_key = "mcp",
		.entry = "{\"type\":\"local\",\"command\":[" CLI_SETUP_PROGRAM ",\"mcp\"]}",
		.add = WORDS("opencode", "mcp", "add", "errand", "--", CLI_SETUP_PROGRAM, "mcp"),
		.advice = NO_HOOKS,
	},
	{
		.name = "pi",
		.variable = "PI_CODING_AGENT_DIR",
		.below_variable = "",
		.below_home = "/.pi/agent",
		.servers_file = "mcp.json",
		.servers_key = "mcpServers",
		.entry = "{" COMMAND ",\"exposure\":\"direct\"}",
		.add = WORDS("pi", "mcp", "add", "errand", "--exposure", "direct", "--",
			     CLI_SETUP_PROGRAM, "mcp"),
		.advice = NO_HOOKS,
	},
};

const struct cli_setup *cli_setup_find(const char *name)
{
	for (size_t i = 0; i < COUNT_OF(setups); i++)
		if (text_equal(setups[i].name, name))
			return &setups[i];
	error_set("errand cannot set up '%s'; use claude, codex, gemini, omp, opencode or pi",
		  name);
	return NULL;
}
