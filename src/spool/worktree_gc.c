#include "spool/worktree_gc.h"

#include <stdlib.h>
#include <string.h>

#include "base/log.h"
#include "base/text.h"
#include "git/repository.h"
#include "git/work.h"
#include "spool/load.h"

static enum release_result removed(int status)
{
	return status < 0 ? WORKTREE_STUCK : WORKTREE_GONE;
}

/* The branch of a worktree that is partial or gone stays if no ref of errand's has its commits. */
static enum release_result clear_remains(struct spool *spool, struct git_worktree *tree)
{
	const char *kept_commit =
		tree->refs[REF_LAST] ? tree->refs[REF_LAST] : git_worktree_base(tree);

	return removed(worktree_remove(spool, tree, kept_commit ? kept_commit : "HEAD"));
}

static enum release_result release_if_safe(struct spool *spool, struct git_worktree *tree,
					   enum release which)
{
	struct git_work work;
	enum release_result result = WORKTREE_HOLDS_WORK;

	/* A later turn starts again from REF_LAST. */
	if (git_work_inspect(tree, "Uncommitted work", &work) == 0 && work.base &&
	    (!work.commit || which == RELEASE_LANDED) && git_work_is_expendable(tree, &work) &&
	    git_worktree_set_ref(tree, REF_LAST, work.commit) == 0)
		result = removed(
			worktree_remove(spool, tree, work.commit ? work.commit : work.base));
	git_work_free(&work);
	return result;
}

/* Even work that is discarded gets a commit, which the person can find until git prunes it. */
static void record_last_state(struct git_worktree *tree)
{
	struct git_work work;

	if (git_work_inspect(tree, "Uncommitted work", &work) == 0 && work.commit)
		git_worktree_set_ref(tree, REF_LAST, work.commit);
	git_work_free(&work);
}

static enum release_result release_locked(struct spool *spool, const struct job *job,
					  enum release which)
{
	const struct worktree *spec = &job->spec.worktree;
	struct git_worktree tree;
	bool has_repository = worktree_open(&tree, spool, job) == 0;
	bool whole = worktree_is_whole(spool, spec);
	enum release_result result;

	if (has_repository && whole && which == RELEASE_ANY)
		record_last_state(&tree);
	if (!has_repository && whole && which != RELEASE_ANY)
		result = WORKTREE_HOLDS_WORK;
	else if (which == RELEASE_ANY)
		result = removed(worktree_remove(spool, &tree, NULL));
	else
		result = whole ? release_if_safe(spool, &tree, which) : clear_remains(spool, &tree);
	git_worktree_close(&tree);
	return result;
}

enum release_result worktree_collect(struct spool *spool, const struct job *job, enum release which)
{
	const struct worktree *spec = &job->spec.worktree;

	if (!spec->path)
		return WORKTREE_GONE;

	/* A job's --setup may hold the lock for long, so gc looks before it waits, too. */
	if (which != RELEASE_UNCHANGED && worktree_user(spool, spec))
		return WORKTREE_IN_USE;
	worktree_lock(spool, spec->path);

	enum release_result result =
		worktree_user(spool, spec) ? WORKTREE_IN_USE : release_locked(spool, job, which);

	worktree_unlock(spool, spec->path);
	return result;
}

void worktree_forget(struct spool *spool, const struct job *job, enum release which)
{
	struct git_worktree tree;
	struct git_work work = { 0 };

	if (!job->spec.worktree.path || git_worktree_exists(&job->spec.worktree))
		return;
	if (worktree_open(&tree, spool, job) == 0 && git_work_inspect(&tree, "", &work) == 0) {
		bool wanted = work.commit && !git_work_has_landed(&tree, &work);

		if (wanted && which == RELEASE_ANY && job->id)
			log_say("discarded the work of job " JOB_ID
				"; until git prunes it, it is commit " GIT_SHORT,
				job->id, work.commit);
		if (wanted && which != RELEASE_ANY)
			log_say("the worktree of job " JOB_ID
				" is gone, but commit %s keeps its work",
				job->id, work.commit);
		else if (git_worktree_forget(&tree, job->id) < 0)
			log_error();
	}
	git_work_free(&work);
	git_worktree_close(&tree);
}

static int match_job(void *context, struct job *job)
{
	struct kept_worktrees *kept = context;
	const char *path = job->spec.worktree.path;

	for (size_t i = 0; path && i < kept->count; i++) {
		struct kept_worktree *item = &kept->items[i];

		/* The spool may have been named by another path then. */
		if (!text_equal(strrchr(item->path, '/'), strrchr(path, '/')))
			continue;
		if (!job_settled(job))
			*item = kept->items[--kept->count];
		else
			item->id = job->id;
	}
	return 0;
}

/* Finds the job of each path among the records up to the directory `last`. Frees `paths`. */
static void find_jobs(struct spool *spool, struct list *paths, enum record_dir last,
		      struct kept_worktrees *kept)
{
	*kept = (struct kept_worktrees){ 0 };
	for (size_t i = 0; i < paths->count; i++)
		APPEND(kept->items, kept->count)->path =
			arena_strdup(&kept->arena, paths->items[i]);
	if (kept->count && load_each(spool, DIR_LIVE, last, match_job, kept) < 0)
		kept->count = 0;
	list_free(paths);
}

void worktree_find_kept(struct spool *spool, struct kept_worktrees *kept)
{
	struct list paths = { 0 };

	worktree_list(spool, &paths);
	find_jobs(spool, &paths, DIR_DONE, kept);
}

void worktree_free_kept(struct kept_worktrees *kept)
{
	free(kept->items);
	arena_free(&kept->arena);
}

size_t worktree_count_kept(struct spool *spool)
{
	struct list paths = { 0 };
	struct kept_worktrees kept;

	worktree_list(spool, &paths);
	find_jobs(spool, &paths, DIR_LIVE, &kept);

	size_t count = kept.count;

	worktree_free_kept(&kept);
	return count;
}

/* A worktree that is not reserved when it is listed has its record by then, if it ever will. */
void worktree_sweep(struct spool *spool)
{
	struct list paths = { 0 };
	struct kept_worktrees known;

	worktree_remove_drafts(spool);
	worktree_list_known(spool, &paths);
	find_jobs(spool, &paths, DIR_DONE, &known);
	for (size_t i = 0; i < known.count; i++) {
		struct job orphan = { .spec = { .umask = 022 } };

		if (known.items[i].id ||
		    worktree_read_info(spool, known.items[i].path, &orphan.spec.worktree,
				       &known.arena) < 0)
			continue;

		/* If its directory is gone, the person has removed it by hand, work and all. */
		enum release which =
			git_worktree_exists(&orphan.spec.worktree) ? RELEASE_LANDED : RELEASE_ANY;

		if (worktree_collect(spool, &orphan, RELEASE_LANDED) == WORKTREE_GONE)
			worktree_forget(spool, &orphan, which);
	}
	worktree_free_kept(&known);
}
