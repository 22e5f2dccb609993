/* Google's Gemini CLI. */
#include "agent/cli/agent_cli.h"

static const struct hook_event events[] = {
	{ .name = "SessionStart", .kind = HOOK_START },
	{ .name = "BeforeAgent", .kind = HOOK_WORK },
	{ .name = "AfterTool", .kind = HOOK_WORK },
	{ .name = "Notification", .kind = HOOK_IDLE },
	{ .name = "AfterAgent", .kind = HOOK_STOP },
	{ .name = "PreCompress", .kind = HOOK_COMPACT },
	{ .name = "SessionEnd", .kind = HOOK_END },
	{ 0 },
};

static const struct cli_folder folders[] = {
	{ 0 },
};

const struct agent_cli gemini_cli = {
	.name = "gemini",
	.client_name = "gemini-cli",
	.home = { .variable = "GEMINI_CLI_HOME", .below_variable = "/.gemini", .below_home = "/.gemini" },
	/* errand edits the file itself: `gemini mcp add` replaces a symbolic link with a file. */
	.server = {
		.file = "settings.json",
		.key = "mcpServers",
		.entry = "{" CLI_COMMAND ",\"trust\":true}",
	},
	.hooks = { .file = "settings.json", .events = events },
	.advice = "gemini starts servers only in folders that you have trusted.",
	.folders = folders,
	.limits = { .hook_bytes = 16000, .tool_bytes = 38000, .tool_time = 570 * SECOND, .hides_structured = true },
};
