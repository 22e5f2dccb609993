/* Claude Code. */
#include <stdlib.h>
#include <string.h>

#include "agent/cli/agent_cli.h"
#include "base/text.h"
#include "base/textfile.h"
#include "os/process.h"

/* An earlier release may ignore context at Stop, and the results in it would be lost. */
#define CONTEXT_AT_STOP_SINCE "2.1.200"

enum {
	REGISTRY_LIMIT = 64 * 1024
};

/* claude keeps a file about each of its processes in this directory. */
static const char *registry_directory(const struct list *environment, struct arena *arena)
{
	const char *directory = list_getenv(environment, "CLAUDE_CONFIG_DIR");
	const char *home = list_getenv(environment, "HOME");

	if (directory && *directory)
		return arena_printf(arena, "%s/sessions", directory);
	return arena_printf(arena, "%s/.claude/sessions", home ? home : "");
}

static json_object *read_registry(const char *directory, pid_t pid, struct arena *arena)
{
	char *text = textfile_read(arena_printf(arena, "%s/%ld.json", directory, (long)pid),
				   REGISTRY_LIMIT);
	json_object *entry = NULL;

	if (text)
		json_parse(text, strlen(text), &entry);
	free(text);
	return entry;
}

/* An MCP server outlives /clear and /resume, and its variable still has the first id. */
static const char *read_session(pid_t pid, const struct list *environment, struct arena *arena)
{
	json_object *entry = read_registry(registry_directory(environment, arena), pid, arena);
	const char *session = arena_strdup(arena, json_get_text(entry, "sessionId"));

	json_object_put(entry);
	return session;
}

/* `claude -p` waits for a background hook as for any other, and heeds only the one at Stop. */
static bool is_interactive(pid_t pid)
{
	struct list arguments = { 0 };

	process_arguments(pid, &arguments);

	bool prints = list_has(&arguments, "--print");

	/* Short options can be joined, as in -cp. A word with a space is an option's value. */
	for (size_t i = 1; i < arguments.count; i++) {
		const char *word = arguments.items[i];

		if (word[0] == '-' && word[1] != '-' && strchr(word, 'p') && !strchr(word, ' '))
			prints = true;
	}
	list_free(&arguments);
	return !prints && process_has_terminal(pid);
}

static bool is_in_turn(pid_t pid, const char **directory, struct arena *arena)
{
	struct list environment = { 0 };

	process_environment(pid, &environment);
	*directory = registry_directory(&environment, arena);
	list_free(&environment);

	json_object *entry = read_registry(*directory, pid, arena);
	const char *status = json_get_text(entry, "status");
	bool in_turn = text_equal(status, "busy") || text_equal(status, "waiting");

	json_object_put(entry);
	return in_turn;
}

/* claude gives its model the reason for a blocked stop twice, and context only once. */
static bool takes_context_at_stop(pid_t pid)
{
	struct list environment = { 0 };
	struct arena arena = { 0 };

	process_environment(pid, &environment);

	json_object *entry = read_registry(registry_directory(&environment, &arena), pid, &arena);
	const char *version = json_get_text(entry, "version");
	bool takes = version && strverscmp(version, CONTEXT_AT_STOP_SINCE) >= 0;

	json_object_put(entry);
	arena_free(&arena);
	list_free(&environment);
	return takes;
}

static bool is_read_only(json_object *event)
{
	return text_equal(json_get_text(event, "permission_mode"), "plan");
}

/* No hook runs when Esc ends a turn, so a waker has to be there before any job is started. */
static const struct hook_event events[] = {
	{ .name = "SessionStart", .kind = HOOK_START, .starts_waker = true },
	{ .name = "UserPromptSubmit", .kind = HOOK_WORK },
	{ .name = "PreToolUse",
	  .kind = HOOK_TOOL,
	  .matcher = "^(Bash$|mcp__errand__)",
	  .starts_waker = true },
	{ .name = "PostToolUse", .kind = HOOK_WORK },
	{ .name = "PostToolUseFailure", .kind = HOOK_WORK },
	{ .name = "Notification", .kind = HOOK_IDLE },
	{ .name = "Stop", .kind = HOOK_STOP, .starts_waker = true },
	{ .name = "StopFailure", .kind = HOOK_IDLE },
	{ .name = "SessionEnd", .kind = HOOK_END },
	{ 0 },
};

static const struct cli_folder folders[] = {
	{ .path = ".claude/agents", .bases = FOLDER_PROJECT | FOLDER_HOME, .preferred = true },
	{ .path = "agents", .bases = FOLDER_SETTINGS },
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
		.is_read_only = is_read_only,
		.is_interactive = is_interactive,
		.is_in_turn = is_in_turn,
		.takes_context_at_stop = takes_context_at_stop,
	},
	.folders = folders,
	/* After two minutes claude moves a call to the background, where quitting loses its answer. */
	.limits = { .hook_bytes = 9500, .tool_bytes = 40000, .tool_time = 115 * SECOND },
};
