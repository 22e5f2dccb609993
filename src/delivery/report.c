#include "delivery/report.h"

#include <stdlib.h>

#include "spool/owner.h"
#include "spool/role.h"
#include "view/markdown_jobs.h"

static int add_job(void *context, struct job *job)
{
	job_lines_add(context, job);
	return 0;
}

static int add_other(void *context, struct job *job)
{
	job_lines_add_other(context, job);
	return 0;
}

bool report_is_woken(struct caller *caller)
{
	struct owner owner;
	bool woken = owner_load(&owner, &caller->spool, caller->owner) == SPOOL_OK && owner.woken;

	owner_free(&owner);
	return woken || role_has_waker(&caller->spool, caller->owner, NULL);
}

int report_write(struct buffer *out, struct caller *caller, struct report report,
		 enum extent extent)
{
	return report_write_listing(out, caller, report, (struct listing){ .extent = extent });
}

int report_write_listing(struct buffer *out, struct caller *caller, struct report report,
			 struct listing listing)
{
	struct job_lines lines;

	listing.visit = add_job;
	listing.visit_other = add_other;
	listing.context = &lines;
	report.now = clock_wall();
	report.woken = report.woken || report_is_woken(caller);
	job_lines_begin(&lines, &report);

	int status = listing_run(&listing, caller);

	if (status == 0)
		view_markdown_report(out, &lines);
	job_lines_free(&lines);
	return status;
}

int report_history(struct buffer *out, struct caller *caller, struct room room)
{
	struct arena arena = { 0 };
	struct summary *summaries;
	size_t count;
	int status = listing_history(caller, &summaries, &count, &arena);

	if (status == 0 && count)
		view_markdown_history(out, summaries, count, clock_wall(), room);
	free(summaries);
	arena_free(&arena);
	return status;
}
