/* Google's Gemini CLI. */
#include "agent/cli/agent_cli.h"
#include "base/text.h"
#include "os/process.h"

#define SUBAGENT_TOOL "invoke_agent"

/* gemini answers one prompt and exits if it is given -p, or has no terminal. */
static bool is_headless(pid_t pid)
{
	struct list arguments = { 0 };
	bool headless = !process_has_terminal(pid), editor = false;

	process_arguments(pid, &arguments);
	for (size_t i = 0; i < arguments.count; i++) {
		const char *word = arguments.items[i];

		headless = headless || text_equal(word, "-p") || text_equal(word, "--prompt") ||
			   text_after(word, "--prompt=");
		editor = editor || text_equal(word, "--acp") ||
			 text_equal(word, "--experimental-acp");
	}
	list_free(&arguments);
	return headless && !editor;
}

static const struct hook_event events[] = {
	{ .name = "SessionStart", .kind = HOOK_START },
	{ .name = "BeforeAgent", .kind = HOOK_WORK },
	{ .name = "BeforeTool", .kind = HOOK_TOOL, .matcher = "^(" SUBAGENT_TOOL "$|mcp_errand_)" },
	{ .name = "AfterTool", .kind = HOOK_WORK },
	{ .name = "Notification", .kind = HOOK_IDLE },
	{ .name = "AfterAgent", .kind = HOOK_STOP },
	{ .name = "PreCompress", .kind = HOOK_COMPACT },
	{ .name = "SessionEnd", .kind = HOOK_END },
	{ 0 },
};

static const struct cli_folder folders[] = {
	{ .path = ".gemini/agents", .bases = FOLDER_PROJECT },
	{ .path = "agents", .bases = FOLDER_SETTINGS },
	{ 0 },
};

const struct agent_cli gemini_cli = {
	.name = "gemini",
	.client_name = "gemini-cli",
	.home = {
		.variable = "GEMINI_CLI_HOME",
		.below_variable = "/.gemini",
		.below_home = "/.gemini",
		.comments = true,
	},
	/* errand edits the file itself: `gemini mcp add` replaces a symbolic link with a file. */
	.server = {
		.file = "settings.json",
		.key = "mcpServers",
		.entry = "{" CLI_COMMAND ",\"trust\":true}",
	},
	.hooks = {
		.file = "settings.json",
		.events = events,
		.subagent_tool = SUBAGENT_TOOL,
		.is_headless = is_headless,
	},
	.advice = "gemini starts servers only in folders that you have trusted.",
	.folders = folders,
	.limits = {
		.hook_bytes = 16000,
		.tool_bytes = 38000,
		.tool_time = 570 * SECOND,
		.hides_structured = true,
	},
};
