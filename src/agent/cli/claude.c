/* Claude Code. */
#include <stdlib.h>
#include <string.h>

#include "agent/cli/agent_cli.h"
#include "base/json.h"
#include "base/textfile.h"

enum {
	REGISTRY_LIMIT = 64 * 1024
};

/*
 * claude keeps a file for each of its processes that names the current conversation. An MCP server
 * needs it: the server outlives /clear and /resume, and its variable still has the first id.
 */
static const char *read_session(pid_t pid, const struct list *environment, struct arena *arena)
{
	const char *directory = list_getenv(environment, "CLAUDE_CONFIG_DIR");
	const char *home = list_getenv(environment, "HOME");
	json_object *entry = NULL;

	if (!directory || !*directory)
		directory = arena_printf(arena, "%s/.claude", home ? home : "");

	char *text = textfile_read(
		arena_printf(arena, "%s/sessions/%ld.json", directory, (long)pid), REGISTRY_LIMIT);

	if (text)
		json_parse(text, strlen(text), &entry);

	const char *session = arena_strdup(arena, json_get_text(entry, "sessionId"));

	json_object_put(entry);
	free(text);
	return session;
}

static const struct hook_event events[] = {
	{ .name = "SessionStart", .kind = HOOK_START },
	{ .name = "UserPromptSubmit", .kind = HOOK_WORK },
	{ .name = "PostToolUse", .kind = HOOK_WORK },
	{ .name = "PostToolUseFailure", .kind = HOOK_WORK },
	{ .name = "Notification", .kind = HOOK_IDLE },
	{ .name = "Stop", .kind = HOOK_STOP },
	{ .name = "StopFailure", .kind = HOOK_IDLE },
	{ .name = "SessionEnd", .kind = HOOK_END },
	{ 0 },
};

static const struct cli_folder folders[] = {
	{ .path = ".claude/agents", .bases = FOLDER_PROJECT | FOLDER_HOME },
	{ 0 },
};

const struct agent_cli claude_cli = {
	.name = "claude",
	.client_name = "claude-code",
	.session_variable = "CLAUDE_CODE_SESSION_ID",
	.read_session = read_session,
	.home = { .variable = "CLAUDE_CONFIG_DIR", .below_variable = "", .below_home = "/.claude" },
	.server = {
		.file = ".claude.json",
		.at_home = true,
		.key = "mcpServers",
		.entry = "{\"type\":\"stdio\"," CLI_COMMAND ",\"alwaysLoad\":true}",
		.add = CLI_ARGV("claude", "mcp", "add-json", "--scope=user", "errand", CLI_ENTRY),
		.remove = CLI_ARGV("claude", "mcp", "remove", "--scope=user", "errand"),
	},
	.hooks = {
		.file = "settings.json",
		.events = events,
		.permission = "mcp__errand",
		.wakes = true,
	},
	.folders = folders,
	.limits = { .hook_bytes = 9500, .tool_bytes = 40000, .tool_time = 5 * MINUTE },
};
