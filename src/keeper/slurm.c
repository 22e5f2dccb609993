#include "keeper/slurm.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

#include "base/log.h"
#include "base/text.h"
#include "os/spawn.h"

#define START_MARKER "@errand-started"
#define NAME_PREFIX "errand-"

/* The parts of srun's remark on a job that failed: "srun: error: NODE: task 0: Killed". */
#define REMARK "srun: error: "
#define TASK ": task 0: "
#define EXITED "Exited with exit code "

enum {
	COMMAND_TIME = 10 * SECOND,
	SIGNALLED = 128
};

/*
 * On a node that lacks the job's directory, Slurm would run it in /tmp instead. And srun takes a
 * lone colon for the start of another job, so a leading colon travels doubled.
 */
static const char script[] =
	"fail() { printf '%s\\n' \"$2\" >&2; exit \"$1\"; }; "
	"[ . -ef \"$1\" ] || fail 126 \"no such directory on $SLURMD_NODENAME: $1\"; shift; "
	"case \" $*\" in *' ::'*) for errand_word; do set -- \"$@\" \"${errand_word#:}\"; shift; done; esac; "
	"command -v -- \"$1\" >/dev/null || fail 127 \"no such program on $SLURMD_NODENAME: $1\"; "
	"echo " START_MARKER "; exec \"$@\"";

struct slurm {
	size_t matched; /* how much of the start marker has been read */

	/* srun exits with 128+N for signal N, and for that exit code. Its remarks tell which. */
	bool killed;
	bool exited_with[NSIG]; /* by N: it has remarked on an exit with 128+N */
};

static void wrap(struct launcher *launcher, struct list *argv)
{
	const struct job_spec *spec = launcher->spec;
	struct list own = *argv;

	launcher->queued = true;
	*argv = (struct list){ 0 };
	list_add(argv, spec->launcher.items[0]);
	list_printf(argv, "--job-name=" NAME_PREFIX "%s", launcher->token);

	/* Within an allocation, srun would run the job once for each of the allocation's tasks. */
	list_add(argv, "--ntasks=1");
	for (size_t i = 1; i < spec->launcher.count; i++)
		list_add(argv, spec->launcher.items[i]);
	list_split(argv, "/bin/sh -c", " ");
	list_add(argv, script);
	list_add(argv, "errand");
	list_add(argv, spec->directory);
	for (size_t i = 0; i < own.count; i++)
		list_printf(argv, "%s%s", own.items[i][0] == ':' ? ":" : "", own.items[i]);
	list_free(&own);
}

/* A site's prolog may print first, and that is not the job's output either. */
static void read_stdout(struct launcher *launcher, const char **bytes, size_t *length)
{
	static const char line[] = START_MARKER "\n"; /* its first byte does not come again in it */
	struct slurm *slurm = launcher->state;

	for (; launcher->queued && *length; ++*bytes, --*length) {
		slurm->matched =
			**bytes == line[slurm->matched] ? slurm->matched + 1 : **bytes == line[0];
		launcher->queued = line[slurm->matched] != '\0';
	}
}

static int ask(char *const *argv, const struct list *environment, struct buffer *output)
{
	return spawn_run(&(struct spawn){ .argv = argv, .environment = environment->items }, output,
			 COMMAND_TIME);
}

/* Within the submitter's own allocation only the step is errand's to end, and it goes by number. */
static int cancel_step(const char *name, const struct list *environment)
{
	char *job = xasprintf("--jobs=%s", list_getenv(environment, "SLURM_JOB_ID"));
	struct buffer output = { 0 };
	struct list words = { 0 };
	int status =
		ask((char *[]){ "squeue", "--noheader", "--steps", job, "--format=%i %j", NULL },
		    environment, &output);

	list_split(&words, buffer_text(&output), " \n");
	for (size_t i = 1; i < words.count && status == 0; i++)
		if (text_equal(words.items[i], name))
			status = ask(
				(char *[]){ "scancel", "--signal=TERM", words.items[i - 1], NULL },
				environment, &output);
	list_free(&words);
	buffer_free(&output);
	free(job);
	return status;
}

/* TERM to srun would reach the job as KILL. scancel sends it TERM, or takes it out of the queue. */
static bool cancel(struct launcher *launcher)
{
	const struct list *environment = launcher->environment;
	char *name = xasprintf(NAME_PREFIX "%s", launcher->token);
	struct buffer output = { 0 };
	int status =
		list_getenv(environment, "SLURM_JOB_ID")
			? cancel_step(name, environment)
			: ask((char *[]){ "scancel", "--name", name, NULL }, environment, &output);

	if (status < 0)
		log_error();
	buffer_free(&output);
	free(name);
	return status == 0;
}

/* `ending` is what follows TASK in a remark. */
static void note_ending(struct slurm *slurm, const char *ending)
{
	if (strncmp(ending, EXITED, strlen(EXITED)) != 0) {
		slurm->killed = true;
		return;
	}

	long code = strtol(ending + strlen(EXITED), NULL, 10);

	if (code > SIGNALLED && code < SIGNALLED + NSIG)
		slurm->exited_with[code - SIGNALLED] = true;
}

static char *find(const char *from, const char *end, const char *text)
{
	return memmem(from, (size_t)(end - from), text, strlen(text));
}

/* One thread of srun's writes the remark, whole, and another the job's stderr, in either order. */
static void read_stderr(struct launcher *launcher, struct buffer *tail)
{
	for (size_t at = 0; at < tail->length;) {
		char *end = tail->data + tail->length, *remark = find(tail->data + at, end, REMARK);
		char *newline = remark ? find(remark, end, "\n") : NULL;

		if (!newline)
			return;

		const char *task = find(remark, newline, TASK);

		at = (size_t)((task ? remark : newline) - tail->data);
		if (task) {
			note_ending(launcher->state, task + strlen(TASK));
			memmove(remark, newline + 1, (size_t)(end - newline - 1));
			buffer_truncate(tail, at + (size_t)(end - newline - 1));
		}
	}
}

static int finish(struct launcher *launcher, int status)
{
	const struct slurm *slurm = launcher->state;

	/* An srun that was killed may have left its job in the queue, or on a node. */
	if (launcher->queued || WIFSIGNALED(status))
		cancel(launcher);

	/* The job may have run an srun of its own, whose remarks look the same. */
	int signal = WIFEXITED(status) ? WEXITSTATUS(status) - SIGNALLED : 0;
	bool killed = slurm->killed && signal > 0 && signal < NSIG && !slurm->exited_with[signal];

	return killed ? W_EXITCODE(0, signal) : status;
}

const struct launcher_type slurm_launcher = {
	.program = "srun",
	.state_size = sizeof(struct slurm),
	.wrap = wrap,
	.read_stdout = read_stdout,
	.read_stderr = read_stderr,
	.cancel = cancel,
	.finish = finish,
};
