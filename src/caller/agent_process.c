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

struct host {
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

static const struct host hosts[] = {
	{ "claude", "CLAUDE_CODE_SESSION_ID", ask_claude },
	{ "codex", "CODEX_THREAD_ID", NULL },
	{ .name = "gemini" },
	{ .name = "omp" },
	{ .name = "opencode" },
	{ .name = "pi" },
};

static const struct host *named(const char *name)
{
	for (size_t i = 0; i < COUNT_OF(hosts); i++)
		if (strcmp(hosts[i].name, name) == 0)
			return &hosts[i];
	return NULL;
}

static const struct host *recognize(const struct process *process)
{
	static const char *const interpreters[] = { "node", "bun", "MainThread",
						    "node-MainThread" };
	const struct host *host = named(process->name);
	struct list arguments = { 0 };

	if (text_find(interpreters, COUNT_OF(interpreters), process->name) >= 0)
		process_arguments(process->pid, &arguments);
	for (size_t i = 1; i < arguments.count; i++) {
		if (arguments.items[i][0] != '-') {
			host = named(basename(arguments.items[i]));
			break;
		}
	}
	list_free(&arguments);
	return host;
}

static const char *by_variable(const struct host *host, struct arena *arena)
{
	const char *session = host->variable ? getenv(host->variable) : NULL;

	return session && *session ? arena_printf(arena, "%s:%s", host->name, session) : NULL;
}

const char *host_owner(const struct process *process, struct arena *arena)
{
	const struct host *host = recognize(process);
	struct list environment = { 0 };

	if (!host)
		return NULL;

	/* A CLI may not hand its own environment on. */
	process_environment(process->pid, &environment);

	const char *owner = arena_strdup(arena, list_getenv(&environment, "ERRAND_OWNER"));
	const char *session =
		!owner && host->ask ? host->ask(process->pid, &environment, arena) : NULL;

	list_free(&environment);
	if (!owner)
		owner = session ? arena_printf(arena, "%s:%s", host->name, session)
				: by_variable(host, arena);
	if (!owner)
		owner = arena_printf(arena, "%s:%ld-%s", host->name, (long)process->pid,
				     process_stamp(process->pid).text);
	return owner;
}

/* With one CLI inside the other both variables are set, and the sandbox is the inner one's. */
const char *host_unseen_owner(struct arena *arena)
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

struct host_sighting host_locate(const char *owner)
{
	struct host_sighting sighting = { 0 };
	struct process process = { .parent = getppid() };
	const struct host *below = NULL;

	for (int above = 0; above < PROCESS_GENERATIONS && process_read(process.parent, &process);
	     above++) {
		const struct host *host = recognize(&process);

		if (host && !sighting.name) {
			sighting = (struct host_sighting){ .name = host->name,
							   .pid = process.pid,
							   .by_process = !host->variable };
			if (!owner || !is_given(&process, owner))
				break;
		} else if (host && host != below) { /* and so not the launcher of that one */
			sighting.guest = is_given(&process, owner);
			break;
		}
		below = host;
	}
	return sighting;
}
