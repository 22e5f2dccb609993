#include "spool/gc.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/log.h"
#include "base/text.h"
#include "spool/create.h"
#include "spool/files.h"
#include "spool/history.h"
#include "spool/load.h"
#include "spool/lock.h"
#include "spool/owner.h"
#include "spool/worktree.h"

#define OWNER_MEMORY (30 * DAY)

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

int collect_begin(struct collection *collection, struct spool *spool)
{
	if (spool_check(spool) < 0 ||
	    sight_each(spool, SHELF_LIVE, SHELF_LIVE, note_needs, &collection->needed) < 0)
		return -1;
	ids_sort(&collection->needed);
	return birth_seal(spool);
}

void collect_end(struct collection *collection)
{
	ids_free(&collection->needed);
	index_clear(&collection->owners);
}

static bool is_older(const struct job *job, msec age)
{
	return age == 0 || clock_wall() - job_last_turn(job)->ended_at >= age;
}

static bool release_worktree(struct collection *collection, struct record *record)
{
	struct list environment = { 0 };

	if (!record->job.spec.worktree.path)
		return true;
	record_environment(record, &environment);

	bool gone = worktree_release(&record->job.spec, &environment);

	list_free(&environment);
	if (!gone && collection->kept)
		collection->kept(collection->context, &record->job);
	return gone;
}

static enum collect_verdict judge(struct collection *collection, struct record *record)
{
	const struct job *job = &record->job;

	if (!job_settled(job))
		return COLLECT_UNSETTLED;
	if (!is_older(job, collection->older_than))
		return COLLECT_TOO_YOUNG;
	if (ids_has(&collection->needed, job->id))
		return COLLECT_NEEDED;

	bool gone = release_worktree(collection, record);

	if (job_undelivered(job) &&
	    (!collection->undelivered ||
	     (collection->may_discard && !collection->may_discard(collection->context, job))))
		return COLLECT_UNDELIVERED;
	return gone || collection->abandon ? COLLECT_REMOVED : COLLECT_HAS_WORK;
}

static int remove_traces(struct spool *spool, job_id id, const char *slug)
{
	if (record_remove(spool, id, slug) < 0)
		return -1;
	owner_forget(spool, owner_of_job(id).text);
	return file_remove_tree(spool->directory, files_directory(id).text);
}

int collect_damaged(struct spool *spool, job_id id)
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

int collect_job(struct collection *collection, struct spool *spool, job_id id)
{
	struct record record;

	if (record_open(&record, spool, id, RECORD_WRITE) < 0)
		return -1;
	sight_fill(spool, &record.job);

	enum collect_verdict verdict = judge(collection, &record);
	int status = 0;

	if (verdict == COLLECT_REMOVED)
		status = remove_job(&record);
	else if (verdict != COLLECT_UNSETTLED && !record.job.erased &&
		 is_older(&record.job, spool->settings->spool.keep))
		status = record_erase_environment(&record);
	if (verdict != COLLECT_REMOVED)
		index_put(&collection->owners, lock_key(owner_slug(record.job.spec.owner).text), 0,
			  collection);
	record_close(&record, NULL);
	collection->removed += status == 0 && verdict == COLLECT_REMOVED;
	return status < 0 ? -1 : (int)verdict;
}

/* A record is made before the job's files and removed before them, so these have no job. */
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

/* Every session of an agent CLI is an owner, and most are never heard from again. */
static void sweep_owners(struct collection *collection, struct spool *spool)
{
	struct list slugs = { 0 };

	owner_list(spool, &slugs);
	for (size_t i = 0; i < slugs.count; i++)
		if (!index_get(&collection->owners, lock_key(slugs.items[i]), 0))
			owner_expire(spool, slugs.items[i], OWNER_MEMORY);
	list_free(&slugs);
}

static void trim_log(const struct spool *spool)
{
	struct stat status;

	if (fstatat(spool->directory, "log", &status, 0) == 0 && status.st_size > LOG_LIMIT)
		file_write(spool->directory, "log", "", 0, false);
}

int collect_all(struct collection *collection, struct spool *spool)
{
	struct ids ids = { 0 };
	int status = record_list(spool, SHELF_LIVE, SHELF_DONE, &ids);

	/* A job born since the collection began may be among them. */
	if (status == 0)
		status = birth_seal(spool);
	for (size_t i = 0; i < ids.count && status == 0; i++) {
		/* One that a waiter is about to print stays for the next time. */
		if (lock_held(spool, LOCK_HOLD, ids.items[i], NULL) ||
		    collect_job(collection, spool, ids.items[i]) >= 0)
			continue;
		if (errno == ENOENT)
			birth_clear_stub(spool, ids.items[i]);
		else
			log_error();
	}
	ids_free(&ids);
	if (status == 0)
		sweep_owners(collection, spool);
	sweep_files(spool);
	trim_log(spool);
	return status;
}

static bool is_large(const struct spool *spool, enum shelf shelf)
{
	struct stat status;

	return fstatat(spool->directory, shelf_names[shelf], &status, 0) == 0 &&
	       status.st_size > LARGE_DIRECTORY;
}

static int renew_shelf(const struct spool *spool, enum shelf shelf)
{
	static const char aside[] = "shelf.new";
	int top = spool->directory;

	/* The only synced name of a record that has moved on is still the one on this shelf. */
	for (enum shelf other = 0; other < SHELF_COUNT; other++)
		if (spool_sync_directory(spool, shelf_names[other]) < 0)
			return 0;
	mkdirat(top, aside, 0700);

	/* Only an empty directory can be renamed over. */
	if (renameat(top, aside, top, shelf_names[shelf]) == 0)
		return spool_sync_directory(spool, ".");
	unlinkat(top, aside, AT_REMOVEDIR);
	return 0;
}

int collect_shelves(const struct spool *spool)
{
	for (enum shelf shelf = SHELF_LIVE; shelf < SHELF_DONE; shelf++)
		if (is_large(spool, shelf) && renew_shelf(spool, shelf) < 0)
			return -1;
	return 0;
}

bool collect_is_due(const struct spool *spool)
{
	/* With a short `keep`, an hour would be most of the wait. */
	msec period = clock_earlier(HOUR, spool->settings->spool.keep + SECOND);

	return spool_age(spool, "swept") >= period &&
	       file_write(spool->directory, "swept", "", 0, false) == 0;
}
