#include "keeper/pane.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/log.h"
#include "os/process.h"
#include "os/spawn.h"

/* The only text that the pane's shell parses. Its arguments are a title and the command to run. */
#define PANE_SCRIPT                                                                                \
	"tmux set-option -p -t \"$TMUX_PANE\" remain-on-exit off \\; "                             \
	"select-pane -t \"$TMUX_PANE\" -T \"$0\"; exec \"$@\""

const char *pane_of_caller(void)
{
	const char *server = getenv("TMUX"), *pane = getenv("TMUX_PANE");

	if (server && *server && pane && pane[0] == '%' && pane[1] &&
	    !pane[1 + strspn(pane + 1, "0123456789")])
		return pane;
	error_set("--tmux works only inside tmux; start one, or use errand logs -f");
	return NULL;
}

/* To tmux, a semicolon at the end of any argument is the end of the command. */
static void add_variable(struct list *argv, const char *name, const char *value)
{
	int length = (int)strlen(value), guarded = length > 0 && value[length - 1] == ';';

	list_add(argv, "-e");
	list_printf(argv, "%s=%.*s%s", name, length - guarded, value, guarded ? "\\;" : "");
}

/* A pane starts with the environment of the tmux server, which may know nothing of this spool. */
static void add_command(struct list *argv, const struct spool *spool, const struct job *job)
{
	char *program = realpath(process_self(), NULL);

	list_split(argv, "tmux split-window -d -f -l 25% -t", " ");
	list_add(argv, job->spec.pane);
	add_variable(argv, "ERRAND_SPOOL", spool->path);
	add_variable(argv, "ERRAND_JOB", "");
	if (spool->settings->path)
		add_variable(argv, "ERRAND_CONFIG", spool->settings->path);
	list_split(argv, "-- /bin/sh -c", " ");
	list_add(argv, PANE_SCRIPT);
	list_printf(argv, "errand " JOB_ID, job->id);
	list_add(argv, program ? program : "errand");
	list_split(argv, "logs --follow --all-owners", " ");
	list_printf(argv, JOB_ID ".%zu", job->id, job->turn_count);
	free(program);
}

static bool is_first_work(const struct job *job)
{
	const struct turn *turn = job_last_turn(job);

	return turn->attempt_count == 1 ||
	       (turn->attempt_count == 2 &&
		job->attempts[turn->first_attempt].kind == ATTEMPT_SETUP);
}

void pane_open(const struct spool *spool, const struct job *job, const struct list *environment)
{
	const char *server = list_getenv(environment, "TMUX");
	struct list argv = { 0 };

	/* A job can be resumed from outside tmux; that turn has no server to open a pane in. */
	if (!job->spec.pane || !is_first_work(job) || !server || !*server)
		return;
	add_command(&argv, spool, job);

	struct spawn spawn = { .argv = argv.items,
			       .environment = environment->items,
			       .err = dup(STDERR_FILENO) };

	if (spawn_start(&spawn) < 0)
		log_say("it has no pane: %s", error_message());
	file_close(&spawn.err);
	list_free(&argv);
}
