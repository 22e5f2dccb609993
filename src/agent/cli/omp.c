/* oh-my-pi. */
#include "agent/cli/agent_cli.h"

static const struct cli_folder folders[] = {
	{ 0 },
};

const struct agent_cli omp_cli = {
	.name = "omp",
	.client_name = "omp",
	.home = { .below_home = "/.omp/agent" },
	.server = { .file = "mcp.json", .key = "mcpServers", .entry = "{" CLI_COMMAND "}" },
	.advice = "It has no hooks: to have results pushed to it, see errand-parents(7).",
	.folders = folders,
	.limits = { .hook_bytes = 32000, .tool_bytes = 48000, .tool_time = 25 * SECOND },
};
