#include "keeper/slurm.h"

#include <stdlib.h>
#include <string.h>

#include "base/log.h"
#include "base/spawn.h"
#include "base/text.h"

#define HERALD "errand-herald "

enum {
	LINE_LIMIT = 256,
	SCANCEL_TIME = 10 * SECOND
};

static const char script[] =
	"command -v -- \"$1\" >/dev/null || { printf 'no such program: %s\\n' \"$1\" >&2; exit 127; };"
	"echo \"" HERALD "$SLURM_JOB_ID $SLURM_STEP_ID\"; exec \"$@\"";

bool slurm_is_launcher(const struct job_spec *spec)
{
	return spec->launcher.count && strcmp(basename(spec->launcher.items[0]), "srun") == 0;
}

void slurm_add_herald(struct list *argv)
{
	list_split(argv, "/bin/sh -c", " ");
	list_add(argv, script);
	list_add(argv, "errand");
}

void slurm_hear(struct slurm *slurm, const char **bytes, size_t *length)
{
	/* A site's prolog may print first. That is not the job's output either. */
	while (slurm->queued && *length) {
		char byte = *(*bytes)++;
		struct list words = { 0 };

		--*length;
		if (byte != '\n') {
			buffer_add(&slurm->line, &byte, slurm->line.length < LINE_LIMIT);
			continue;
		}

		const char *found = strstr(buffer_text(&slurm->line), HERALD);

		slurm->queued = !found;
		list_split(&words, found ? found : "", " \r");
		if (words.count == 3) {
			slurm->job = xstrdup(words.items[1]);
			slurm->step = xasprintf("%s.%s", words.items[1], words.items[2]);
		}
		list_free(&words);
		buffer_free(&slurm->line);
	}
}

bool slurm_cancel(const struct slurm *slurm, const struct list *environment)
{
	struct buffer output = { 0 };

	if (!slurm->job)
		return false;

	/* Within the submitter's own allocation, only the step is errand's to end. */
	bool step_only = text_equal(list_getenv(environment, "SLURM_JOB_ID"), slurm->job);
	char *whole[] = { "scancel", slurm->job, NULL };
	char *step[] = { "scancel", "--signal=TERM", slurm->step, NULL };
	int status = spawn_run(&(struct spawn){ .argv = step_only ? step : whole,
						.environment = environment->items },
			       &output, SCANCEL_TIME);

	if (status < 0)
		log_error();
	buffer_free(&output);
	return status == 0;
}

void slurm_free(struct slurm *slurm)
{
	buffer_free(&slurm->line);
	free(slurm->job);
	free(slurm->step);
}
