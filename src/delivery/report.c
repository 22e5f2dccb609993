#include "delivery/report.h"

#include <stdlib.h>

struct gathering {
	struct caller *caller;
	struct job *jobs, *others;
	size_t job_count, other_count;
};

static int take(void *context, struct job *job)
{
	struct gathering *gathering = context;

	if (scope_lists(gathering->caller, job))
		*APPEND(gathering->jobs, gathering->job_count) = *job;
	else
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

int report_write(struct buffer *out, struct caller *caller, struct report report,
		 enum extent extent)
{
	struct gathering gathering = { .caller = caller };
	struct listing listing = {
		.extent = extent, .visit = take, .visit_other = take, .context = &gathering
	};
	int status = listing_run(&listing, caller);

	report.jobs = gathering.jobs;
	report.job_count = gathering.job_count;
	report.others = gathering.others;
	report.other_count = gathering.other_count;
	report.now = clock_wall();
	if (status == 0)
		view_markdown_report(out, &report);
	free_jobs(gathering.jobs, gathering.job_count);
	free_jobs(gathering.others, gathering.other_count);
	return status;
}
