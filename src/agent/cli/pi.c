/* The pi coding agent. */
#include "agent/cli/agent_cli.h"

static const struct cli_folder folders[] = {
	{ .path = ".pi/agents", .bases = FOLDER_PROJECT },
	{ .path = "agents", .bases = FOLDER_SETTINGS },
	{ 0 },
};

const struct agent_cli pi_cli = {
	.name = "pi",
	.client_name = "pi",
	.home = {
		.variable = "PI_CODING_AGENT_DIR",
		.below_variable = "",
		.below_home = "/.pi/agent",
	},
	.server = {
		.file = "mcp.json",
		.key = "mcpServers",
		.entry = "{" CLI_COMMAND ",\"exposure\":\"direct\"}",
		.add = CLI_ARGV("pi", "mcp", "add", "errand", "--exposure", "direct", "--",
				CLI_PROGRAM, "mcp"),
	},
	.plugin_file = "extensions/errand.ts",
	.folders = folders,
	.limits = {
		.hook_bytes = 32000,
		.tool_bytes = 20000,
		.tool_time = 55 * SECOND,
		.progress_time = 10 * MINUTE,
		.hides_structured = true,
	},
};
