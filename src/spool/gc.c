#include "spool/gc.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/log.h"
#include "base/text.h"
#include "spool/create.h"
#include "spool/files.h"
#include "spool/group.h"
#include "spool/history.h"
#include "spool/load.h"
#include "spool/lock.h"
#include "spool/owner.h"
#include "spool/role.h"
#include "spool/worktree_gc.h"

#define OWNER_IDLE_LIMIT (30 * DAY)

enum {
	LOG_LIMIT = 4 * 1024 * 1024,
	LARGE_DIRECTORY = 64 * 1024
};

static int note_needs(void *context, struct job *job)
{
	if (!job_settled(job)) {
		ids_add_all(context, &job->spec.lineage);
		ids_add_all(context, &job->spec.after);
	}
	return 0;
}

int gc_begin(struct gc *gc, struct spool *spool)
{
	if (spool_check(spool) < 0 ||
	    load_each(spool, DIR_LIVE, DIR_LIVE, note_needs, &gc->needed) < 0)
		return -1;
	ids_sort(&gc->needed);
	return create_sync_counter(spool);
}

void gc_end(struct gc *gc)
{
	ids_free(&gc->needed);
	index_clear(&gc->owners);
}

static bool is_older(const struct job *job, msec age)
{
	return age == 0 || clock_wall() - job_last_turn(job)->ended_at >= age;
}

/* GC_REMOVED if nothing but an undelivered notice or its worktree could keep the job. */
static enum gc_result check_age_and_need(const struct gc *gc, const struct record *record)
{
	const struct job *job = &record->job;

	if (!job_settled(job))
		return GC_UNSETTLED;
	if (role_is_attached(record->spool, job->id))
		return GC_ATTACHED;
	if (!is_older(job, gc->older_than))
		return GC_TOO_YOUNG;
	return ids_has(&gc->needed, job->id) ? GC_NEEDED : GC_REMOVED;
}

static enum gc_result decide(struct gc *gc, const struct record *record)
{
	const struct job *job = &record->job;
	enum gc_result result = check_age_and_need(gc, record);

	if (result != GC_REMOVED)
		return result;
	if (job_undelivered(job) &&
	    (!gc->undelivered || (gc->may_discard && !gc->may_discard(gc->context, job))))
		return GC_UNDELIVERED;
	if (!gc->abandon && job->spec.worktree.path && git_worktree_exists(&job->spec.worktree))
		return GC_HAS_WORK;
	return GC_REMOVED;
}

static enum release release_rule(const struct gc *gc)
{
	return gc->force ? RELEASE_ANY : RELEASE_LANDED;
}

/* git is slow, so the record is closed meanwhile. On success it is open again. */
static int release_worktree(struct gc *gc, struct record *record, bool *in_use)
{
	struct spool *spool = record->spool;
	struct job job;

	record_close(record, &job);

	enum release_result result = worktree_collect(spool, &job, release_rule(gc));
	job_id id = job.id;

	if (result == WORKTREE_HOLDS_WORK && gc->kept)
		gc->kept(gc->context, &job);
	*in_use = result == WORKTREE_IN_USE;
	job_free(&job);
	if (result == WORKTREE_STUCK)
		return error_wrap("cannot remove the worktree of job " JOB_ID, id);
	return record_open(record, spool, id, RECORD_WRITE);
}

static int remove_traces(struct spool *spool, job_id id, const char *slug)
{
	if (record_remove(spool, id, slug) < 0)
		return -1;
	owner_forget(spool, owner_of_job(id).text);
	return file_remove_tree(spool->directory, files_directory(id).text);
}

int gc_damaged(struct spool *spool, job_id id)
{
	return remove_traces(spool, id, NULL);
}

static int remove_job(struct record *record)
{
	const struct job *job = &record->job;
	job_id owning_job = owner_job(job->owner);

	if (!job->spec.quiescent && (!owning_job || record_exists(record->spool, owning_job)))
		history_note_collected(record->spool, job->owner, job);
	owner_drop_links(record->spool, job);
	record->writable = false;
	return remove_traces(record->spool, job->id, owner_slug(job->owner).text);
}

/* Keeps the job's owner from being forgotten. */
static void keep_owner(struct gc *gc, const struct job *job)
{
	index_put(&gc->owners, lock_key(owner_slug(job->spec.owner).text), 0, gc);
}

int gc_job(struct gc *gc, struct spool *spool, job_id id)
{
	struct record record;
	struct job job;
	bool in_use = false;
	int opened = record_open(&record, spool, id, RECORD_WRITE);

	if (opened == 0 && record.job.spec.worktree.path &&
	    check_age_and_need(gc, &record) == GC_REMOVED)
		opened = release_worktree(gc, &record, &in_use);
	if (opened < 0)
		return opened;
	load_live_state(spool, &record.job);

	enum gc_result result =
		in_use && job_settled(&record.job) ? GC_NEEDED : decide(gc, &record);
	int status = 0;

	if (result == GC_REMOVED)
		status = remove_job(&record);
	else if (result != GC_UNSETTLED && result != GC_ATTACHED && !record.job.erased &&
		 is_older(&record.job, spool->settings->spool.keep))
		status = record_erase_environment(&record);
	if (result != GC_REMOVED)
		keep_owner(gc, &record.job);
	record_close(&record, &job);
	if (status == 0 && result == GC_REMOVED) {
		group_forget_if_empty(spool, &job);
		gc->removed++;
		worktree_forget(spool, &job, release_rule(gc));
	}
	job_free(&job);
	return status < 0 ? -1 : (int)result;
}

/*
 * A job's record is made before its files and removed before them, so files without a record are
 * debris.
 */
static void sweep_files(struct spool *spool)
{
	struct list names = { 0 };

	file_list(spool->directory, "files", &names);
	for (size_t i = 0; i < names.count; i++) {
		job_id id = id_parse(names.items[i]);

		if (id && !record_exists(spool, id))
			file_remove_tree(spool->directory, files_directory(id).text);
	}
	list_free(&names);
}

/* Every conversation of an agent CLI is an owner, and most never come back. */
static void sweep_owners(struct gc *gc, struct spool *spool)
{
	struct list slugs = { 0 };

	owner_list(spool, &slugs);
	for (size_t i = 0; i < slugs.count; i++)
		if (!index_get(&gc->owners, lock_key(slugs.items[i]), 0))
			owner_expire(spool, slugs.items[i], OWNER_IDLE_LIMIT);
	list_free(&slugs);
}

static void trim_log(const struct spool *spool)
{
	struct stat status;

	if (fstatat(spool->directory, "log", &status, 0) == 0 && status.st_size > LOG_LIMIT)
		file_write(spool->directory, "log", "", 0, false);
}

static void collect_or_skip(struct gc *gc, struct spool *spool, job_id id)
{
	struct job skipped;

	/* Leave a job that a waiter is about to print; the next collection takes it. */
	if (!lock_held(spool, LOCK_HOLD, id, NULL)) {
		int result = gc_job(gc, spool, id);

		if (result >= 0)
			return;
		if (result == SPOOL_MISSING)
			create_clear_empty(spool, id);
		else
			log_error();
	}
	if (record_load(&skipped, spool, id, RECORD_PEEK) == SPOOL_OK)
		keep_owner(gc, &skipped);
	job_free(&skipped);
}

int gc_all(struct gc *gc, struct spool *spool)
{
	struct ids ids = { 0 };
	int status = record_list(spool, DIR_LIVE, DIR_DONE, &ids);

	/* The list may hold jobs that were created after gc_begin() synced the counter. */
	if (status == 0)
		status = create_sync_counter(spool);
	for (size_t i = 0; i < ids.count && status == 0; i++)
		collect_or_skip(gc, spool, ids.items[i]);
	ids_free(&ids);
	if (status == 0)
		sweep_owners(gc, spool);
	worktree_sweep(spool);
	sweep_files(spool);
	trim_log(spool);
	return status;
}

static bool is_large(const struct spool *spool, enum record_dir dir)
{
	struct stat status;

	return fstatat(spool->directory, record_dir_names[dir], &status, 0) == 0 &&
	       status.st_size > LARGE_DIRECTORY;
}

static int renew_directory(const struct spool *spool, enum record_dir dir)
{
	static const char aside[] = "shelf.new";
	int top = spool->directory;

	/*
	 * Sync the other directories first: until then, a record that moved out may exist on disk
	 * only here.
	 */
	for (enum record_dir other = 0; other < DIR_COUNT; other++)
		if (spool_sync_directory(spool, record_dir_names[other]) < 0)
			return 0;
	mkdirat(top, aside, 0700);

	/* Only an empty directory can be renamed over. */
	if (renameat(top, aside, top, record_dir_names[dir]) == 0)
		return spool_sync_directory(spool, ".");
	unlinkat(top, aside, AT_REMOVEDIR);
	return 0;
}

int gc_renew_directories(const struct spool *spool)
{
	for (enum record_dir dir = DIR_LIVE; dir < DIR_DONE; dir++)
		if (is_large(spool, dir) && renew_directory(spool, dir) < 0)
			return -1;
	return 0;
}

bool gc_is_due(const struct spool *spool)
{
	/* If `keep` is under an hour, collect that often instead. */
	msec period = clock_earlier(HOUR, spool->settings->spool.keep + SECOND);

	return spool_age(spool, "swept") >= period &&
	       file_write(spool->directory, "swept", "", 0, false) == 0;
}
