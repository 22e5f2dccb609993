#include "ops/lookup.h"

enum spool_status lookup_present(struct caller *caller, const char *text, struct job *job)
{
	struct target target;
	enum spool_status found = scope_find(caller, text, PURPOSE_CONTROL, &target, job);

	if (found < 0)
		return found;
	if (target.turn == job->turn_count)
		return 0;
	job_free(job);

	return error_set("turn %zu of job " JOB_ID
			 " is over; leave out the turn to mean the present one",
			 target.turn, target.id);
}

enum spool_status lookup_for_cancel(struct cancellation *cancellation, struct caller *caller,
				    const char *text)
{
	struct job job;
	size_t position = 0;
	enum spool_status found = lookup_present(caller, text, &job);

	if (found < 0)
		return found;
	while (position < cancellation->count && cancellation->items[position].id != job.id)
		position++;
	if (position == cancellation->count)
		cancel_add(cancellation, caller, &job);
	job_free(&job);
	return 0;
}
