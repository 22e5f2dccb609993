/*
 * A report: jobs for a model to read. It is never empty and never larger than its room.
 *
 * It begins with one line for each notice, questions and failures first, and a few sentences on
 * what to do next. Then comes a section for each state, with the notices' bodies and a line for
 * each other job. The bodies share the room that is left, and a body that is cut says how to read
 * on.
 */
#ifndef VIEW_MARKDOWN_H
#define VIEW_MARKDOWN_H

#include "job/notice.h"
#include "view/room.h"

struct job_lines;

struct report {
	/* Their lines must fit in view_markdown_line_budget(); a handover sees to that. */
	const struct notice *notices;
	size_t notice_count;
	struct room room;

	bool repeat;	 /* show a result even if it was delivered before: it was asked for by id */
	bool tools;	 /* the reader has errand's MCP tools, so name those and not commands */
	bool unasked;	 /* it answers no call of the reader's, so it says who speaks */
	bool timed_out;	 /* a wait gave up with jobs still running */
	size_t left_out; /* jobs that the reader asked about, and whose lines did not fit */
	bool ending;	 /* the reader's session is about to end, and that cancels its jobs */
	bool woken;	 /* results will be brought to the reader, even if it is idle */
	msec now;
};

/* How much of a room the notices' lines may use together, and how much one notice's line uses. */
size_t view_markdown_line_budget(struct room room);
size_t view_markdown_line_cost(struct room room, const struct notice *notice);

/* Appends the report that `lines` was begun with; see view/markdown_jobs.h. */
void view_markdown_report(struct buffer *out, struct job_lines *lines);

/* Appends a line for each of the latest summaries that fit in the room, and counts the rest. */
void view_markdown_history(struct buffer *out, const struct summary *summaries, size_t count,
			   msec now, struct room room);

#endif
