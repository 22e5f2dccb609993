/* Jobs for a model to read. Never empty, and no text of a job's can pass for errand's own. */
#ifndef VIEW_MARKDOWN_H
#define VIEW_MARKDOWN_H

#include "job/notice.h"

struct report {
	const struct notice *notices;
	size_t notice_count;
	bool repeat; /* show a result even if it was delivered before: it was asked for by id */

	/* The caller's jobs. Each gets a line, unless the notices say all that there is to say. */
	const struct job *jobs;
	size_t job_count;

	const struct job *others; /* unsettled, and someone else's */
	size_t other_count;

	bool timed_out; /* a wait gave up with jobs still running */
	bool tools;	/* the reader has errand's MCP tools, so name those and not commands */
	msec now;
};

void view_markdown_report(struct buffer *out, const struct report *report);
void view_markdown_history(struct buffer *out, const struct summary *summaries, size_t count,
			   msec now);

#endif
