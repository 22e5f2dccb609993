#include "caller/agent_process.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/json.h"
#include "base/text.h"
#include "base/textfile.h"

enum {
	REGISTRY_LIMIT = 64 * 1024
};

struct agent_cli {
	const char *name;
	const char *variable; /* holds the session's id in what it starts, if anything does */

	/* Asks the process itself, where that variable may be out of date. */
	const char *(*ask)(pid_t pid, const struct list *environment, struct arena *arena);
};

/* An MCP server outlives /clear and /resume, and keeps the id that it was started with. */
static const char *ask_claude(pid_t pid, const struct list *environment, struct arena *arena)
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

static const struct agent_cli clis[] = {
	{ "claude", "CLAUDE_CODE_SESSION_ID", ask_claude },
	{ "codex", "CODEX_THREAD_ID", NULL },
	{ .name = "gemini" },
	{ .name = "omp" },
	{ .name = "opencode" },
	{ .name = "pi" },
};

static const struct agent_cli *named(const char *name)
{
	for (size_t i = 0; i < COUNT_OF(clis); i++)
		if (strcmp(clis[i].name, name) == 0)
			return &clis[i];
	return NULL;
}

static const struct agent_cli *recognize(const struct process *process)
{
	static const char *const interpreters[] = { "node", "bun", "MainThread",
						    "node-MainThread" };
	const struct agent_cli *cli = named(process->name);
	struct list arguments = { 0 };

	if (text_find(interpreters, COUNT_OF(interpreters), process->name) >= 0)
		process_arguments(process->pid, &arguments);
	for (size_t i = 1; i < arguments.count; i++) {
		if (arguments.items[i][0] != '-') {
			cli = named(basename(arguments.items[i]));
			break;
		}
	}
	list_free(&arguments);
	return cli;
}

static const char *by_variable(const struct agent_cli *cli, struct arena *arena)
{
	const char *session = cli->variable ? getenv(cli->variable) : NULL;

	return session && *session ? arena_printf(arena, "%s:%s", cli->name, session) : NULL;
}

const char *agent_process_owner(const struct process *process, struct arena *arena)
{
	const struct agent_cli *cli = recognize(process);
	struct list environment = { 0 };

	if (!cli)
		return NULL;

	/* A CLI may not hand its own environment on. */
	process_environment(process->pid, &environment);

	const char *owner = arena_strdup(arena, list_getenv(&environment, "ERRAND_OWNER"));
	const char *session =
		!owner && cli->ask ? cli->ask(process->pid, &environment, arena) : NULL;

	list_free(&environment);
	if (!owner)
		owner = session ? arena_printf(arena, "%s:%s", cli->name, session)
				: by_variable(cli, arena);
	if (!owner)
		owner = arena_printf(arena, "%s:%ld-%s", cli->name, (long)process->pid,
				     process_stamp(process->pid).text);
	return owner;
}

/* With one CLI inside the other both variables are set, and the sandbox is the inner one's. */
const char *agent_process_hidden_owner(struct arena *arena)
{
	const char *claude = by_variable(named("claude"), arena);
	const char *codex = by_variable(named("codex"), arena);

	return claude && (!codex || getenv("SANDBOX_RUNTIME")) ? claude : codex;
}

static bool is_given(const struct process *process, const char *owner)
{
	struct list environment = { 0 };

	process_environment(process->pid, &environment);

	bool given = text_equal(list_getenv(&environment, "ERRAND_OWNER"), owner);

	list_free(&environment);
	return given;
}

struct agent_process agent_process_find(const char *owner)
{
	struct agent_process found = { 0 };
	struct process process = { .parent = getppid() };
	const struct agent_cli *below = NULL;

	for (int above = 0; above < PROCESS_GENERATIONS && process_read(process.parent, &process);
	     above++) {
		const struct agent_cli *cli = recognize(&process);

		if (cli && !found.name) {
			found = (struct agent_process){ .name = cli->name,
							.pid = process.pid,
							.by_process = !cli->variable };
			if (!owner || !is_given(&process, owner))
				break;
		} else if (cli && cli != below) { /* and so not the launcher of that one */
			found.guest = is_given(&process, owner);
			break;
		}
		below = cli;
	}
	return found;
}
