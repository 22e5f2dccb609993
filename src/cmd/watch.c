#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/text.h"
#include "cmd/table.h"
#include "ops/owners.h"
#include "os/process.h"
#include "os/signals.h"
#include "parent/watch/supervisor.h"

/* An inherited owner is someone else's, and watch must not close it; so it makes its own. */
static int become_owner(struct call *call)
{
	struct caller *caller = &call->caller;
	const char *notify = call_text(call, "notify");
	bool team = call_has(call, "team");

	if (!caller->inside.id && (!call_has(call, "owner") || !caller->owner) &&
	    caller_become(caller,
			  text_printf("watch:%ld-%s", (long)getpid(), process_stamp(getpid()).text)
				  .text) < 0)
		return -1;
	return notify || team ? owners_open(caller, notify, team) : 0;
}

/* As in --json, -o stream-json and --format=json. */
static bool asks_for_events(const struct list *argv)
{
	static const char *const words[] = { "--json", "json", "stream-json" };

	for (size_t i = 1; i < argv->count; i++) {
		const char *word = argv->items[i], *value = strchr(word, '=');

		if (text_find(words, COUNT_OF(words), word[0] == '-' && value ? value + 1 : word) >=
		    0)
			return true;
	}
	return false;
}

/* Decides how to judge the program's progress. Returns the name of its driver, or NULL. */
static const char *choose_driver(struct supervision *supervision, const struct call *call)
{
	const char *program = basename(call->operands.items[0]);
	struct list drivers = { 0 };

	if (call_has(call, "driver"))
		return call_text(call, "driver");
	driver_names(&drivers);

	bool known = list_has(&drivers, program);

	list_free(&drivers);
	supervision->interactive = isatty(STDIN_FILENO) && isatty(STDOUT_FILENO) &&
				   !(known && asks_for_events(&call->operands));
	supervision->guessed = known && !supervision->interactive;
	return supervision->guessed ? program : NULL;
}

static int exit_as_program_did(const struct supervision *supervision)
{
	if (WIFSIGNALED(supervision->status)) {
		/* Dump no core, which would replace the program's. */
		setrlimit(RLIMIT_CORE, &(struct rlimit){ 0, 0 });
		signals_die(WTERMSIG(supervision->status));
	}
	if (WEXITSTATUS(supervision->status))
		return WEXITSTATUS(supervision->status);
	return supervision->incomplete ? EXIT_REFUSED : supervision->killed;
}

static int run(struct call *call)
{
	struct supervision supervision = { .argv = call->operands.items,
					   .stall = call->caller.settings.watchdog.session,
					   .kill = call_has(call, "kill") };
	const char *stall = call_text(call, "stall"), *name = choose_driver(&supervision, call);
	struct driver *driver = NULL;

	if (stall && settings_parse_stall(stall, &supervision.stall) < 0)
		return error_wrap("--stall");
	if (name && !(supervision.driver = driver = driver_load(name)))
		return -1;

	int status = become_owner(call) < 0 ? -1 : supervisor_run(&supervision, &call->caller);

	driver_free(driver);
	return status < 0 ? -1 : exit_as_program_did(&supervision);
}

static const struct flag flags[] = {
	{ "driver", 0, VALUE_DRIVER, "NAME", "read its output as that CLI's events" },
	{ "stall", 0, VALUE_TEXT, "[NOTE,OFFER,]STALLED", "how long it may make no progress" },
	{ "kill", 0, VALUE_NONE, NULL, "stop it once it has stalled" },
	{ "notify", 0, VALUE_TEXT, "CMD", "push all its notices to this shell command" },
	{ "team", 0, VALUE_NONE, NULL, "make it the lead of a team" },
	{ 0 },
};

const struct command watch_command = {
	.name = "watch",
	.synopsis = "[OPTION...] [--] CMD [ARG...]",
	.summary = "Run a main session in the foreground, as the owner of its jobs",
	.flags = flags,
	.least = 1,
	.most = OPERANDS_ANY,
	.operand = VALUE_PROGRAM,
	.runs_program = true,
	.run = run,
};
