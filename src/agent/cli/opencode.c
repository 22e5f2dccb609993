/* opencode. */
#include "agent/cli/agent_cli.h"

static const struct cli_folder folders[] = {
	{ .path = ".opencode/agents", .bases = FOLDER_PROJECT | FOLDER_HOME, .preferred = true },
	{ .path = ".opencode/agent", .bases = FOLDER_PROJECT | FOLDER_HOME, .preferred = true },
	{ .path = "opencode/agents", .bases = FOLDER_CONFIG, .preferred = true },
	{ .path = "opencode/agent", .bases = FOLDER_CONFIG, .preferred = true },
	{ 0 },
};

const struct agent_cli opencode_cli = {
	.name = "opencode",
	.client_name = "opencode",
	.many_sessions = true,
	.home = {
		.variable = "XDG_CONFIG_HOME",
		.below_variable = "/opencode",
		.below_home = "/.config/opencode",
		.comments = true,
	},
	.server = {
		.file = "opencode.json",
		.other_file = "opencode.jsonc",
		.key = "mcp",
		.entry = "{\"type\":\"local\",\"command\":[" CLI_PROGRAM ",\"mcp\"]}",
	},
	.plugin_file = "plugins/errand.ts",
	.folders = folders,
	.limits = {
		.hook_bytes = 32000,
		.tool_bytes = 48000,
		.tool_lines = 1900,
		.tool_time = 55 * SECOND,
		.progress_time = 10 * MINUTE,
		.hides_structured = true,
	},
};
