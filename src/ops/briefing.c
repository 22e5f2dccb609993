#include "ops/briefing.h"

#include <stdlib.h>

struct gathering {
	struct ids reported; /* sorted */
	size_t passed;
	struct job *jobs, *others;
	size_t job_count, other_count;
};

static int take_own(void *context, struct job *job)
{
	struct gathering *gathering = context;
	const struct ids *reported = &gathering->reported;

	while (gathering->passed < reported->count && reported->items[gathering->passed] < job->id)
		gathering->passed++;
	if (job_settled(job) && gathering->passed < reported->count &&
	    reported->items[gathering->passed] == job->id)
		return 0;
	*APPEND(gathering->jobs, gathering->job_count) = *job;
	*job = (struct job){ 0 };
	return 0;
}

static int take_other(void *context, struct job *job)
{
	struct gathering *gathering = context;

	*APPEND(gathering->others, gathering->other_count) = *job;
	*job = (struct job){ 0 };
	return 0;
}

static void free_jobs(struct job *jobs, size_t count)
{
	for (size_t i = 0; i < count; i++)
		job_free(&jobs[i]);
	free(jobs);
}

int briefing_write(struct buffer *out, struct session *session, struct report report,
		   enum extent extent)
{
	struct gathering gathering = { 0 };

	for (size_t i = 0; i < report.notice_count; i++)
		ids_add(&gathering.reported, report.notices[i].job->id);
	ids_sort(&gathering.reported);

	int status = listing_run(&(struct listing){ extent, take_own, take_other, &gathering, 0 },
				 session);

	report.jobs = gathering.jobs;
	report.job_count = gathering.job_count;
	report.others = gathering.others;
	report.other_count = gathering.other_count;
	report.now = clock_wall();
	if (status == 0)
		view_markdown_report(out, &report);
	free_jobs(gathering.jobs, gathering.job_count);
	free_jobs(gathering.others, gathering.other_count);
	ids_free(&gathering.reported);
	return status;
}
