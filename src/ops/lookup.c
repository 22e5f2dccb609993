#include "ops/lookup.h"

#include <errno.h>

int lookup_present(struct caller *caller, const char *text, struct job *job)
{
	struct target target;

	if (scope_find(caller, text, PURPOSE_CONTROL, &target, job) < 0)
		return -1;
	if (target.turn == job->turn_count)
		return 0;
	job_free(job);
	errno = ESTALE;
	return error_set("turn %zu of job " JOB_ID
			 " is over; leave out the turn to stop the present one",
			 target.turn, target.id);
}

int lookup_for_cancel(struct cancellation *cancellation, struct caller *caller, const char *text)
{
	struct job job;
	size_t position = 0;

	if (lookup_present(caller, text, &job) < 0)
		return -1;
	while (position < cancellation->count && cancellation->items[position].id != job.id)
		position++;
	if (position == cancellation->count)
		cancel_add(cancellation, caller, &job);
	job_free(&job);
	return 0;
}
