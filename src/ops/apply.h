/* Bringing the work of jobs into the checkout that holds the working directory. */
#ifndef OPS_APPLY_H
#define OPS_APPLY_H

#include "base/json.h"
#include "ops/worktree_work.h"
#include "view/phrase.h"

enum apply_result {
	APPLY_APPLIED,
	APPLY_ALREADY,	 /* the checkout has all its changes */
	APPLY_UNCHANGED, /* the job changed nothing */
	APPLY_CONFLICT,
	APPLY_RESOLVING,    /* a conflict, which is now in the job's worktree */
	APPLY_CHECK_FAILED, /* it merged, but the combined result failed the check */
	APPLY_RESULT_COUNT
};

struct apply_item {
	struct job job;
	struct target target;

	/* Set by apply_run(). */
	enum apply_result result;
	struct list files;	  /* those that it changed, or those that conflict */
	struct list remarks;	  /* what else the person should know; raw text */
	size_t new_turn;	  /* the turn that --resolve started, or 0 */
	bool resolvable;	  /* a conflict that merging in the worktree could mend */
	bool unresolved;	  /* a conflict that an earlier --resolve left in the worktree */
	struct found_work found;  /* found.patch.landed is the commit that was made of it */
	struct git_patch earlier; /* what had been applied from its worktree before */
};

/* Zero it, set the options, add the jobs, run it, report it and free it. */
struct apply {
	bool commit, resolve;
	bool waits; /* the caller will wait for the turns of `resolve`, and apply them itself */
	const char *message; /* for each commit; NULL for one made from the job */
	const char *check;   /* a command that runs unconfined, or NULL */
	bool echo_check;     /* copy its output to stderr as it comes */

	struct apply_item *items;
	size_t count;

	/* Set by apply_run(). */
	bool recovered;		    /* it first undid an apply that had been cut short */
	char *check_failure;	    /* such as "the check exited with 2"; NULL unless it failed */
	struct buffer check_output; /* the last of what the check printed */
	struct git_checkout checkout;
};

/* Takes the job over and zeroes it, even on failure. Find it with PURPOSE_CONTROL. */
int apply_add(struct apply *apply, struct job *job, struct target target);

/*
 * Returns 0 if the checkout now has the work of every job, and 1 if a conflict or the check kept
 * any out. After a failure no job has been applied.
 */
int apply_run(struct apply *apply, struct caller *caller);
void apply_free(struct apply *apply);

/* Appends a line for each job, and what to do about those that were kept out. */
void apply_report(struct buffer *out, const struct apply *apply, enum voice voice);
json_object *apply_json(const struct apply *apply, const struct apply_item *item);

#endif
