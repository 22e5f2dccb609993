#include "caller/agent_process.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"

#define CONVERSATION "ERRAND_CONVERSATION"

/* A CLI that is a script is known by the name of the script. */
static const struct agent_cli *recognize(const struct process *process)
{
	static const char *const interpreters[] = { "node", "bun", "MainThread",
						    "node-MainThread" };
	const struct agent_cli *cli = agent_cli_find(process->name);
	struct list arguments = { 0 };

	if (text_find(interpreters, COUNT_OF(interpreters), process->name) >= 0)
		process_arguments(process->pid, &arguments);
	for (size_t i = 1; i < arguments.count; i++) {
		if (arguments.items[i][0] != '-') {
			cli = agent_cli_find(basename(arguments.items[i]));
			break;
		}
	}
	list_free(&arguments);
	return cli;
}

static const char *by_variable(const struct agent_cli *cli, struct arena *arena)
{
	const char *session = cli->session_variable ? getenv(cli->session_variable) : NULL;

	return session && *session ? arena_printf(arena, "%s:%s", cli->name, session) : NULL;
}

/* A plugin names the conversation to each shell command, as in "opencode:ses_1". */
static const char *by_plugin(const struct agent_cli *cli, const struct list *environment)
{
	const char *conversation = getenv(CONVERSATION);
	const char *rest = conversation ? text_after(conversation, cli->name) : NULL;

	/* A value that the CLI itself was started with is an outer conversation's. */
	if (!rest || *rest != ':' ||
	    text_equal(list_getenv(environment, CONVERSATION), conversation))
		return NULL;
	return conversation;
}

const char *agent_process_name(const struct agent_process *process, struct arena *arena)
{
	return arena_printf(arena, "%s:%ld-%s", process->cli->name, (long)process->pid,
			    process_stamp(process->pid).text);
}

const char *agent_process_owner(const struct process *process, struct arena *arena)
{
	const struct agent_cli *cli = recognize(process);
	struct list environment = { 0 };
	const char *session;

	if (!cli)
		return NULL;

	/* Read the CLI's own environment: it may not have passed ERRAND_OWNER on to the caller. */
	process_environment(process->pid, &environment);

	const char *owner = arena_strdup(arena, list_getenv(&environment, "ERRAND_OWNER"));

	if (!owner && cli->read_session &&
	    (session = cli->read_session(process->pid, &environment, arena)))
		owner = arena_printf(arena, "%s:%s", cli->name, session);
	if (!owner)
		owner = cli->plugin_file ? by_plugin(cli, &environment) : by_variable(cli, arena);
	list_free(&environment);
	return owner ? owner
		     : agent_process_name(
			       &(struct agent_process){ .cli = cli, .pid = process->pid }, arena);
}

/* If one CLI runs inside the other, both variables are set. The sandbox is the inner CLI's. */
const char *agent_process_hidden_owner(struct arena *arena)
{
	const char *claude = by_variable(&claude_cli, arena);
	const char *codex = by_variable(&codex_cli, arena);

	if (!claude && !codex)
		return getenv(CONVERSATION);
	return claude && (!codex || getenv("SANDBOX_RUNTIME")) ? claude : codex;
}

static bool has_owner_variable(const struct process *process, const char *owner)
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

		if (cli && !found.cli) {
			found = (struct agent_process){ .cli = cli, .pid = process.pid };
			if (!owner || !has_owner_variable(&process, owner))
				break;
		} else if (cli && cli != below) { /* another CLI, not a launcher script */
			found.guest = has_owner_variable(&process, owner);
			break;
		}
		below = cli;
	}
	return found;
}
