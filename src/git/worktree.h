/* Making and removing a job's worktree, its branch, and the refs that keep its work. */
#ifndef GIT_WORKTREE_H
#define GIT_WORKTREE_H

#include "git/run.h"
#include "job/job.h"

/* The refs under refs/errand/NAME/, where NAME is that of the worktree's directory. */
enum git_ref {
	REF_DIRTY,   /* the commit of the uncommitted work that --dirty took along */
	REF_BASE,    /* what it started from, if --in or --setup made that differ from the spec */
	REF_LAST,    /* the work that was last recorded */
	REF_APPLIED, /* the work that was last applied */
	REF_RESOLVE, /* the checkout that apply --resolve last merged in */
	REF_COUNT
};

struct git_worktree {
	struct worktree spec;
	const char *name;
	struct git repository; /* runs in the checkout that the worktree was made from */
	struct git files;      /* runs in the worktree, pinned; usable while the worktree exists */

	const char *refs[REF_COUNT]; /* commits; NULL where there is no such ref */
	struct list turn_refs;	     /* the other refs there, named ID.TURN */
};

/* The worktree need not exist. Close `tree` even on failure, and before `spec` is freed. */
int git_worktree_open(struct git_worktree *tree, const struct worktree *spec,
		      const struct list *environment, mode_t umask);
void git_worktree_close(struct git_worktree *tree);

bool git_worktree_exists(const struct worktree *spec);

/* The commit from which its changes count, or NULL if that is not known before it is made. */
const char *git_worktree_base(const struct git_worktree *tree);

/* Checks out `commit`, and fills the submodules and the files of .worktreeinclude. */
int git_worktree_add(struct git_worktree *tree, const char *commit);

/* Runs the person's post-checkout hook, if git/trust.h allows. Returns 1 if it ran. */
int git_worktree_run_hook(struct git_worktree *tree, const char *commit);

/* Removes the directory, whatever it holds, and git's record of it. It may be half made. */
int git_worktree_remove(struct git_worktree *tree);

/* Deletes the branch if `kept_commit` contains it. With NULL, deletes it whatever it holds. */
void git_worktree_delete_branch(struct git_worktree *tree, const char *kept_commit);

const char *git_worktree_ref_name(struct git_worktree *tree, enum git_ref ref);

/* A NULL commit deletes the ref. */
int git_worktree_set_ref(struct git_worktree *tree, enum git_ref ref, const char *commit);

/* Sets REF_DIRTY for the worktrees at all these paths in one step. */
int git_worktree_keep_base(struct git *repository, const struct list *paths, const char *commit);

/* Sets REF_LAST and the turn's own ref together. */
int git_worktree_keep_turn(struct git_worktree *tree, job_id id, size_t turn, const char *commit);

/* The latest job whose work REF_LAST is, or 0. */
job_id git_worktree_last_job(struct git_worktree *tree);

/*
 * Deletes the refs of the job's turns, or of every job's if `id` is 0. If no turn then has a ref,
 * the worktree's other refs go too.
 */
int git_worktree_forget(struct git_worktree *tree, job_id id);

#endif
