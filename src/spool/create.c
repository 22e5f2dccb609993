#include "spool/create.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "spool/counter.h"
#include "spool/files.h"
#include "spool/format.h"
#include "spool/group.h"
#include "spool/history.h"
#include "spool/journal.h"
#include "spool/lock.h"
#include "spool/owner.h"
#include "spool/record.h"

static void remove_unfinished(struct spool *spool, job_id id)
{
	int saved = errno;

	for (enum record_dir dir = 0; dir < DIR_COUNT; dir++)
		unlinkat(spool->directory, record_path(dir, id).text, 0);
	file_remove_tree(spool->directory, files_directory(id).text);
	errno = saved;
}

static int undo_batch(struct counter *counter, struct spool *spool)
{
	for (job_id id = counter->uncommitted; id < counter->next; id++)
		remove_unfinished(spool, id);
	if (spool_sync_directory(spool, record_dir_names[DIR_LIVE]) < 0)
		return -1;
	counter->uncommitted = 0;
	return counter_write(counter, spool, true);
}

/* A power cut may have lost writes to the counter, so move it past every record after a boot. */
static int skip_used_ids(struct counter *counter, const struct spool *spool)
{
	struct ids ids = { 0 };
	int status = record_list(spool, DIR_LIVE, DIR_DONE, &ids);

	if (ids.count && ids.items[ids.count - 1] >= counter->next)
		counter->next = ids.items[ids.count - 1] + 1;
	ids_free(&ids);
	return status;
}

static enum spool_status lock_counter(struct counter *counter, struct spool *spool)
{
	enum spool_status status = counter_lock(counter, spool);

	if (status < 0)
		return status;
	if ((!counter->trusted && skip_used_ids(counter, spool) < 0) ||
	    (counter->uncommitted && undo_batch(counter, spool) < 0)) {
		counter_unlock(counter);
		return -1;
	}
	return 0;
}

/* Returns the job that the owner has started with that key, 0 if there is none, or -1. */
static job_id find_key(struct spool *spool, const char *owner, const char *key)
{
	job_id id = key ? owner_find_link(spool, owner, LINK_KEY, key) : 0;
	struct record record;

	/* A link is made before its job. After a crash it may lead to no job, or to another one. */
	enum spool_status opened =
		id ? record_open(&record, spool, id, RECORD_READ) : SPOOL_MISSING;

	if (opened < 0)
		return spool_is_lost(opened) ? 0 : -1;
	if (!text_equal(record.job.spec.key, key) || !text_equal(record.job.spec.owner, owner))
		id = 0;

	/* This id will be printed, and its first submitter may have died before the sync. */
	if (id && record.dir == DIR_LIVE &&
	    (spool_sync(spool, record.fd, record_path(DIR_LIVE, id).text) < 0 ||
	     spool_sync_directory(spool, record_dir_names[DIR_LIVE]) < 0))
		id = -1;
	record_close(&record, NULL);
	return id;
}

static int write_files(struct spool *spool, job_id id, const struct draft *draft, bool sync)
{
	const char *texts[] = { [FILE_SYSTEM] = draft->system,
				[FILE_SCHEMA] = draft->schema,
				[FILE_DRIVER] = draft->driver };
	bool any = draft->prompt != NULL;

	if (draft->prompt && files_write(spool, id, files_message(id, 1), draft->prompt->data,
					 draft->prompt->length, sync) < 0)
		return -1;
	for (enum job_file file = 0; file < COUNT_OF(texts); file++) {
		if (texts[file] && files_write(spool, id, files_of_job(id, file), texts[file],
					       strlen(texts[file]), sync) < 0)
			return -1;
		any = any || texts[file];
	}
	return any && sync ? files_commit(spool, id) : 0;
}

/* Adds the lines that begin a record. Returns the offset of the `queued` line. */
static int64_t first_lines(struct buffer *lines, const struct draft *draft, msec at)
{
	format_event(lines, &(struct event){ .type = EVENT_JOB, .at = at, .spec = draft->spec });
	if (draft->environment)
		format_environment(lines, at, draft->environment);

	int64_t offset = (int64_t)lines->length;

	format_event(lines,
		     &(struct event){ EVENT_QUEUED, at, .mail.message = draft->prompt != NULL });
	if (draft->spec.quiescent)
		format_event(lines, &(struct event){ EVENT_SETTLED, at,
						     .ending = ending_for(REASON_NONE) });
	return offset;
}

/* Writes a job. If it is `alone`, also announces and syncs it; a batch does that once for all. */
static int fill(struct spool *spool, int fd, job_id id, const struct draft *draft, bool alone)
{
	struct spool_path path = record_path(DIR_LIVE, id);
	struct buffer lines = { 0 };
	struct journal_entry entry = {
		.kind = JOURNAL_EVENT, .at = clock_wall(), .id = id, .event = EVENT_QUEUED
	};
	int status = write_files(spool, id, draft, alone);

	entry.offset = first_lines(&lines, draft, entry.at);
	if (status == 0 && alone)
		status = journal_announce(spool, entry);
	if (status == 0 && file_write_all(fd, lines.data, lines.length) < 0)
		status = spool_fail(spool, "write to", path.text);
	buffer_free(&lines);
	if (status < 0 || !alone)
		return status;
	if (spool_sync(spool, fd, path.text) < 0)
		return -1;
	return spool_sync_directory(spool, record_dir_names[DIR_LIVE]);
}

/* Returns a descriptor of the new record, which is empty and locked. */
static int begin(struct spool *spool, job_id id, const struct draft *draft, bool hold, bool sync)
{
	const struct job_spec *spec = &draft->spec;

	if (spec->key && owner_set_link(spool, spec->owner, LINK_KEY, spec->key, id, sync) < 0)
		return -1;
	if (hold)
		lock_share(spool, LOCK_HOLD, id);
	return spool_open_locked(spool, record_path(DIR_LIVE, id).text, O_WRONLY | O_CREAT | O_EXCL,
				 LOCK_EX);
}

/* Returns 1 if the draft's key names an earlier job, 0 if it does not, or -1. */
static int reuse(struct creation *creation, struct spool *spool, const struct draft *draft)
{
	job_id id = find_key(spool, draft->spec.owner, draft->spec.key);

	if (id <= 0)
		return (int)id;
	ids_add(&creation->ids, id);
	creation->known++;
	return 1;
}

/* `id` is the one that the job will get, unless its key stands for an earlier job. */
static const struct draft *draft_at(struct creation *creation, size_t index, job_id id)
{
	creation->current = *creation->draft(creation->context, index);
	if (index == 0)
		creation->group_name = text_printf(JOB_ID, id);
	if (creation->own_group)
		creation->current.spec.group.name = creation->group_name.text;
	return &creation->current;
}

static int join_group(struct spool *spool, const struct job_spec *spec, job_id first, job_id last)
{
	return spec->group.name
		       ? group_add_members(spool, spec->owner, spec->group.name, first, last)
		       : 0;
}

static int commit_one(struct creation *creation, struct spool *spool, struct counter *counter)
{
	const struct draft *draft = draft_at(creation, 0, counter->next);
	const struct job_spec *spec = &draft->spec;
	int known = reuse(creation, spool, draft);

	if (known)
		return known < 0 ? -1 : 0;

	job_id id = counter->next++;

	/* The id is used up first, or a record left by a kill would be in the next job's way. */
	int fd = counter_write(counter, spool, false) < 0 || join_group(spool, spec, id, id) < 0
			 ? -1
			 : begin(spool, id, draft, creation->hold, true);
	int status = fd < 0 ? -1 : 0;

	counter_unlock(counter);
	if (status == 0)
		status = fill(spool, fd, id, draft, true);
	if (status < 0)
		remove_unfinished(spool, id);
	file_close(&fd);
	if (status < 0)
		return -1;
	ids_add(&creation->ids, id);

	/* The job exists even if these fail: a name with no link is looked for in the records. */
	if (spec->name)
		owner_set_link(spool, spec->owner, LINK_NAME, spec->name, id, true);
	if (!spec->quiescent)
		history_note_created(spool, spec->owner, id, id);
	return 0;
}

static int write_batch(struct creation *creation, struct spool *spool, job_id *id,
		       const char **owner)
{
	for (size_t i = 0; i < creation->count; i++) {
		const struct draft *draft = draft_at(creation, i, *id);
		int known = reuse(creation, spool, draft);

		*owner = draft->spec.owner;
		if (known < 0)
			return -1;
		if (known)
			continue;

		int fd = begin(spool, *id, draft, creation->hold, false);
		int status = fd < 0 ? -1 : fill(spool, fd, *id, draft, false);

		file_close(&fd);
		if (status < 0)
			return -1;
		ids_add(&creation->ids, (*id)++);
	}
	if (spool->settings->spool.sync && syncfs(spool->directory) < 0)
		return spool_fail(spool, "sync", "");
	return 0;
}

static int commit_batch(struct creation *creation, struct spool *spool, struct counter *counter)
{
	const job_id first = counter->next;
	const char *owner = NULL;
	job_id end = first;

	counter->uncommitted = first;
	counter->next += (job_id)creation->count;

	int status = counter_write(counter, spool, true);

	if (status == 0)
		status = write_batch(creation, spool, &end, &owner);
	if (status == 0 && end > first)
		status = join_group(spool, &creation->current.spec, first, end - 1);
	if (status == 0 && end > first)
		status = journal_announce(spool, (struct journal_entry){ .kind = JOURNAL_BATCH,
									 .id = first,
									 .last = end - 1 });
	if (status == 0)
		status = counter_write(&(struct counter){ .next = end, .fd = counter->fd }, spool,
				       true);
	if (status < 0) {
		counter_write(counter, spool, false);
		undo_batch(counter, spool);
		return -1;
	}
	history_note_created(spool, owner, first, end - 1);
	return 0;
}

int create_jobs(struct creation *creation, struct spool *spool)
{
	struct counter counter;
	sigset_t suspend, before;
	int status = -1;

	if (creation->count == 0)
		return 0;

	/* Put off Ctrl-Z, which with the counter locked would block every other submitter. */
	sigemptyset(&suspend);
	sigaddset(&suspend, SIGTSTP);
	sigprocmask(SIG_BLOCK, &suspend, &before);
	if (lock_counter(&counter, spool) == 0) {
		status = (creation->count == 1 ? commit_one : commit_batch)(creation, spool,
									    &counter);
		counter_unlock(&counter);
	}
	sigprocmask(SIG_SETMASK, &before, NULL);
	if (status < 0)
		ids_free(&creation->ids);
	return status;
}

static const struct draft *the_draft(void *context, size_t index)
{
	(void)index;
	return context;
}

int create_job(struct spool *spool, const struct draft *draft, job_id *id)
{
	struct creation creation = { .count = 1, .draft = the_draft, .context = (void *)draft };
	int status = create_jobs(&creation, spool);

	*id = creation.ids.count ? creation.ids.items[0] : 0;
	ids_free(&creation.ids);
	return status;
}

enum spool_status create_await_batch(struct spool *spool)
{
	struct counter counter;
	int status = lock_counter(&counter, spool);

	counter_unlock(&counter);
	return status;
}

int create_sync_counter(struct spool *spool)
{
	struct counter counter;
	int status = lock_counter(&counter, spool) < 0 ? -1 : counter_write(&counter, spool, true);

	counter_unlock(&counter);
	return status;
}

void create_clear_empty(struct spool *spool, job_id id)
{
	struct counter counter;

	/* A submitter creates and locks its record under this lock, so an unlocked one is dead. */
	if (lock_counter(&counter, spool) < 0)
		return;

	int fd = spool_open_locked(spool, record_path(DIR_LIVE, id).text, O_RDONLY,
				   LOCK_EX | LOCK_NB);

	if (fd >= 0 && lseek(fd, 0, SEEK_END) == 0)
		remove_unfinished(spool, id);
	file_close(&fd);
	counter_unlock(&counter);
}
