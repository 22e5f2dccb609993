/* The jobs of `top`: by owner, and each under the job that started it. */
#ifndef VIEW_FOREST_H
#define VIEW_FOREST_H

#include "job/job.h"
#include "view/style.h"

enum {
	FOREST_QUEUED_LIMIT = 1000 /* further queued jobs are only counted */
};

/* Zeroed, it is empty. */
struct forest {
	struct job *jobs;
	size_t count;
	size_t queued, running, undelivered;
};

/* Takes the job, and zeroes it. Once all are there, forest_arrange() puts them in order. */
void forest_add(struct forest *forest, struct job *job);
void forest_arrange(struct forest *forest);
void forest_free(struct forest *forest);

/* The position of that job, or `count`. */
size_t forest_find(const struct forest *forest, job_id id);

/* Appends, clean, what the job is doing or waits for; or nothing. */
void forest_progress(struct buffer *out, const struct job *job);

/* A line of headings, and one for each of `count` jobs from `first` on. */
void forest_table(struct buffer *out, const struct forest *forest, size_t first, size_t count,
		  const struct style *style);

#endif
