/* At submit: the directory and the worktree of each new job. */
#ifndef OPS_WORKTREE_H
#define OPS_WORKTREE_H

#include "ops/prepare.h"

/* Zeroed, it plans nothing. */
struct worktree_plan {
	struct caller *caller;
	struct prepared_request *prepared; /* one for each agent; the jobs take them in turn */
	size_t prepared_count;
	bool for_all; /* else only agents whose definitions ask get a new worktree */

	/* With --in: where that job runs, for the jobs that get no new worktree. */
	const char *shared_directory;
	struct worktree shared;

	struct worktree model; /* what the new worktrees share; it has no path or branch */
	const char *prefix;    /* of the job's directory within its worktree: "" or "a/b/" */
	const char *branch_prefix;
	int64_t left_behind; /* files whose uncommitted changes the worktrees will lack */

	struct worktree *trees; /* one for each job */
	size_t count;
	bool made; /* a lone job's worktree was made at submit */
};

/* Checks the request, and asks git what it needs to know. */
int worktree_plan(struct worktree_plan *plan, struct prepared_request *prepared,
		  size_t prepared_count, const struct request *request, struct caller *caller);

/*
 * Names a worktree for each of `count` jobs. A lone job's is made now, unless it needs --setup or
 * another job's work; the rest are made as their jobs start. This can be slow, so hold no lock.
 */
int worktree_assign(struct worktree_plan *plan, size_t count, bool batch);

/* Sets the directory and the worktree of the job at that index, if the plan changes them. */
void worktree_place(const struct worktree_plan *plan, size_t index, struct job_spec *spec);

/*
 * `ids` are the jobs that were submitted, if any. A worktree that none of them took is removed.
 * Adds to `notes` what the worktrees will lack.
 */
void worktree_plan_end(struct worktree_plan *plan, const struct ids *ids, struct list *notes);

#endif
