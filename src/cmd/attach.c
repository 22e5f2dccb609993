#include "ops/attach.h"

#include <sys/wait.h>
#include <unistd.h>

#include "base/log.h"
#include "cmd/table.h"
#include "ops/lookup.h"
#include "parent/watch/foreground.h"

/* errand stays as the CLI's parent, because the session is reserved for as long as errand lives. */
static int run_cli(const struct attachment *attachment)
{
	const struct job_spec *spec = &attachment->job.spec;
	char **own_environment = environ;
	struct foreground cli;

	if (chdir(spec->directory) < 0)
		return error_system("cannot open the session in its directory, %s",
				    spec->directory);
	if (spec->via)
		log_say("job " JOB_ID
			" ran through %s; its CLI now starts on this machine, without that",
			attachment->id, spec->via);
	environ = attachment->environment.items;

	int status = foreground_start(&cli, attachment->argv.items, 0, 0, (mode_t)spec->umask);

	environ = own_environment;
	if (status < 0)
		return -1;
	for (foreground_tend(&cli); !cli.ended; foreground_tend(&cli))
		clock_poll(&(struct pollfd){ cli.signals, POLLIN, 0 }, 1, NEVER);
	foreground_restore_signals();
	return WIFSIGNALED(cli.status) ? 128 + WTERMSIG(cli.status) : WEXITSTATUS(cli.status);
}

static int run(struct call *call)
{
	struct job job;

	if (lookup_present(&call->caller, call->operands.items[0], &job) < 0)
		return -1;

	struct attachment attachment = { job.id, .callers_environment = call_has(call, "env") };

	job_free(&job);
	if (!isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO))
		return error_set("attach needs a terminal; in a script, use errand resume");

	int status = attach_begin(&attachment, &call->caller) < 0 ? -1 : run_cli(&attachment);

	attach_end(&attachment, &call->caller);
	return status;
}

static const struct flag flags[] = {
	{ "env", 0, VALUE_NONE, NULL, "add your present environment to the saved one" },
	{ 0 },
};

const struct command attach_command = {
	.name = "attach",
	.synopsis = "[OPTION...] ID",
	.summary = "Open a settled agent's session in its own CLI",
	.flags = flags,
	.least = 1,
	.most = 1,
	.operand = VALUE_JOB,
	.scoped = true,
	.run = run,
};
