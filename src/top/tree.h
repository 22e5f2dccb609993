/* The jobs of `top`: by owner, and each under the job that started it. */
#ifndef TOP_TREE_H
#define TOP_TREE_H

#include "job/job.h"
#include "view/table_totals.h"

enum {
	TREE_QUEUED_LIMIT = 1000 /* further queued jobs are only counted */
};

/* Zeroed, it is empty. */
struct tree {
	struct job *jobs;
	size_t count;
	struct totals totals; /* of the jobs that passed the filter */
	bool any_unsettled;   /* whether or not it passed */
};

/*
 * Takes the job and zeroes it, if each word of the filter is in its state, agent, owner or title.
 * Once all jobs are there, tree_arrange() puts them in order.
 */
void tree_add(struct tree *tree, struct job *job, const struct list *filter);
void tree_arrange(struct tree *tree);
void tree_free(struct tree *tree);

/* The position of that job, or `count`. */
size_t tree_find(const struct tree *tree, job_id id);

/* Appends, clean, what the job is doing or waits for; or nothing. */
void tree_progress(struct buffer *out, const struct job *job);

/* A line of headings, and one for each of `count` jobs from `first` on. */
void tree_table(struct buffer *out, const struct tree *tree, size_t first, size_t count,
		const struct style *style);

#endif
