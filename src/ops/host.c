#include "ops/host.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"

struct host {
	const char *name;
	const char *variable; /* holds the session's id in what it starts, if anything does */
};

static const struct host hosts[] = {
	{ "claude", "CLAUDE_CODE_SESSION_ID" },
	{ "codex", "CODEX_THREAD_ID" },
	{ "gemini", NULL },
	{ "omp", NULL },
	{ "opencode", NULL },
	{ "pi", NULL },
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

	list_free(&environment);
	if (!owner)
		owner = by_variable(host, arena);
	if (!owner)
		owner = arena_printf(arena, "%s:%ld-%s", host->name, (long)process->pid,
				     process_stamp(process->pid).text);
	return owner;
}

const char *host_unseen_owner(struct arena *arena)
{
	const char *owner = NULL;

	for (size_t i = 0; i < COUNT_OF(hosts) && !owner; i++)
		owner = by_variable(&hosts[i], arena);
	return owner;
}
