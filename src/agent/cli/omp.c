/* oh-my-pi. */
#include "agent/cli/agent_cli.h"

static const struct cli_folder folders[] = {
	{ .path = ".omp/agents", .bases = FOLDER_PROJECT },
	{ .path = "agents", .bases = FOLDER_SETTINGS },
	{ 0 },
};

const struct agent_cli omp_cli = {
	.name = "omp",
	.client_name = "omp",
	.home = { .variable = "PI_CODING_AGENT_DIR",
		  .below_variable = "",
		  .below_home = "/.omp/agent" },
	.server = {
		.file = "mcp.json",
		.key = "mcpServers",
		/* By default omp gives a call only 30 s. */
		.entry = "{\"command\":" CLI_PROGRAM
			 ",\"args\":[\"mcp\",\"--max-wait=9m\"],\"timeout\":600000}",
	},
	.plugin_file = "extensions/errand.ts",
	.folders = folders,
	.limits = { .hook_bytes = 32000, .tool_bytes = 48000, .tool_time = 25 * SECOND },
};
