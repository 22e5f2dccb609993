/*
 * The lines of a report that say how other jobs stand. A job is rendered as it is added, so that
 * the caller need not keep it, and only about as many lines are kept as could ever fit.
 */
#ifndef VIEW_MARKDOWN_JOBS_H
#define VIEW_MARKDOWN_JOBS_H

#include "base/index.h"
#include "view/markdown.h"

/* In the order in which they are printed. */
enum section {
	SECTION_QUESTIONS,
	SECTION_FAILED,
	SECTION_INTERRUPTED,
	SECTION_CANCELLED,
	SECTION_COMPLETED,
	SECTION_RUNNING,
	SECTION_QUEUED,
	SECTION_TEAM,
	SECTION_OTHERS,
	SECTION_KEEPERLESS,
	SECTION_COUNT
};

/* In the order in which lines are given room. */
enum rank {
	RANK_WARNING,
	RANK_RUNNING,
	RANK_UNDELIVERED,
	RANK_QUEUED,
	RANK_OTHERS,
	RANK_DELIVERED,
	RANK_COUNT
};

struct job_lines {
	const struct report *report;
	struct index reported; /* the report's notices, by job and notice_id_key() */

	struct job_line {
		enum section section;
		enum rank rank;
		struct buffer text;
		bool chosen;
	} * lines;
	size_t count;
	size_t kept[RANK_COUNT], kept_cost[RANK_COUNT];

	size_t totals[SECTION_COUNT];	 /* jobs, whether or not their lines were kept */
	bool opened[SECTION_COUNT];	 /* there is room for at least the heading and the count */
	size_t unsettled, stale, asking; /* the reader's jobs */
	size_t undelivered;		 /* the reader's notices that are not in the report */
	size_t others_running;
};

extern const char *const section_headings[SECTION_COUNT];

enum section section_of_notice(const struct notice *notice);

void job_lines_begin(struct job_lines *lines, const struct report *report);
void job_lines_free(struct job_lines *lines);

/* Adds a job of the reader's. It gets no line if the report's notices say all there is to say. */
void job_lines_add(struct job_lines *lines, const struct job *job);

/* Adds an unsettled job of another owner's. */
void job_lines_add_other(struct job_lines *lines, const struct job *job);

/* Chooses the lines to print, and returns how much of `budget` they use with their headings. */
size_t job_lines_choose(struct job_lines *lines, size_t budget);

/* Appends a section's chosen lines, and a count of those that were left out. */
void job_lines_print(struct buffer *out, const struct job_lines *lines, enum section section);

#endif
