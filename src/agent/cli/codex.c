/* OpenAI's Codex CLI. */
#include "agent/cli/agent_cli.h"

static const struct hook_event events[] = {
	{ .name = "SessionStart", .kind = HOOK_START },
	{ .name = "UserPromptSubmit", .kind = HOOK_WORK },
	{ .name = "PostToolUse", .kind = HOOK_WORK },
	{ .name = "PermissionRequest", .kind = HOOK_IDLE },
	{ .name = "Stop", .kind = HOOK_STOP },
	{ .name = "SessionEnd", .kind = HOOK_END },
	{ 0 },
};

static const struct cli_folder folders[] = {
	{ 0 },
};

const struct agent_cli codex_cli = {
	.name = "codex",
	.client_name = "codex",
	.session_variable = "CODEX_THREAD_ID",
	.home = { .variable = "CODEX_HOME", .below_variable = "", .below_home = "/.codex" },
	.server = {
		.file = "config.toml",
		.entry = "command = " CLI_PROGRAM "\nargs = [\"mcp\"]\n",
		.add = CLI_ARGV("codex", "mcp", "add", "errand", "--", CLI_PROGRAM, "mcp"),
		.remove = CLI_ARGV("codex", "mcp", "remove", "errand"),
	},
	.hooks = { .file = "hooks.json", .events = events },
	.advice = "codex skips hooks until you trust them: start it, and trust errand's in /hooks.",
	.folders = folders,
	/* codex allows a hook 2,500 tokens, and counts four bytes as a token. */
	.limits = { .hook_bytes = 9500, .tool_bytes = 11500, .tool_time = 285 * SECOND },
};
