#include "spool/record.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "spool/counter.h"
#include "spool/format.h"
#include "spool/group.h"
#include "spool/journal.h"

enum {
	FIRST_READ = 16 * 1024,
	RECORD_LIMIT = 256 * 1024 * 1024
};

const char *const record_dir_names[DIR_COUNT] = {
	[DIR_LIVE] = "live",
	[DIR_UNREAD] = "unread",
	[DIR_DONE] = "done",
};

/*
 * Only these events are synced. Losing another in a power cut can repeat a notice, but breaks no
 * promise.
 */
static const bool must_sync[EVENT_COUNT] = {
	[EVENT_QUEUED] = true, [EVENT_MESSAGE] = true,	[EVENT_STARTED] = true,
	[EVENT_STOP] = true,   [EVENT_REQUEUED] = true, [EVENT_SETTLED] = true,
};

struct spool_path record_path(enum record_dir dir, job_id id)
{
	return spool_path_printf("%s/" JOB_ID, record_dir_names[dir], id);
}

/*
 * Records move from live/ to unread/ to done/, so looking in that order finds one that moves
 * meanwhile. A resumed job moves backwards, so look twice.
 */
static int locate(const struct spool *spool, job_id id)
{
	for (int look = 0; look < 2 * DIR_COUNT; look++)
		if (faccessat(spool->directory, record_path(look % DIR_COUNT, id).text, F_OK, 0) ==
		    0)
			return look % DIR_COUNT;
	return -1;
}

bool record_exists(const struct spool *spool, job_id id)
{
	return locate(spool, id) >= 0;
}

int record_list(const struct spool *spool, enum record_dir first, enum record_dir last,
		struct ids *ids)
{
	struct list names = { 0 };

	for (enum record_dir dir = first; dir <= last; dir++) {
		if (file_list(spool->directory, record_dir_names[dir], &names) < 0) {
			list_free(&names);
			return spool_fail(spool, "list", record_dir_names[dir]);
		}
	}

	job_id hidden = counter_peek(spool).uncommitted;

	for (size_t i = 0; i < names.count; i++) {
		job_id id = id_parse(names.items[i]);

		if (id && (!hidden || id < hidden))
			ids_add(ids, id);
	}
	list_free(&names);
	ids_sort(ids);
	return 0;
}

static enum spool_status no_such_job(job_id id)
{
	error_set("there is no job " JOB_ID "; see errand jobs --all", id);
	return SPOOL_MISSING;
}

static struct spool_path path_of(const struct record *record)
{
	return record_path(record->dir, record->job.id);
}

static enum spool_status find(struct record *record, int flags)
{
	struct spool *spool = record->spool;

	for (int look = -1; look < 2 * DIR_COUNT; look++) {
		record->dir = look < 0 ? spool->last_dir : look % DIR_COUNT;
		record->fd = openat(spool->directory, path_of(record).text, flags | O_CLOEXEC);
		if (record->fd >= 0) {
			spool->last_dir = (int)record->dir;
			return 0;
		}
		if (errno != ENOENT)
			return spool_fail(spool, "open", path_of(record).text);
	}
	return no_such_job(record->job.id);
}

/* While the lock was awaited, its holder may have moved or removed the file. */
static enum spool_status lock(struct record *record, int operation)
{
	enum spool_status status =
		spool_flock(record->spool, record->fd, operation, path_of(record).text);

	if (status < 0)
		return status;
	if (faccessat(record->spool->directory, path_of(record).text, F_OK, 0) == 0)
		return 0;

	int dir = locate(record->spool, record->job.id);

	if (dir < 0)
		return no_such_job(record->job.id);
	record->dir = (enum record_dir)dir;
	return 0;
}

/* Most records fit in one read, and a short read of a regular file is its end. */
static int read_text(struct record *record)
{
	ssize_t got = read(record->fd, buffer_reserve(&record->text, FIRST_READ), FIRST_READ);

	buffer_truncate(&record->text, got > 0 ? (size_t)got : 0);
	if (got == FIRST_READ)
		return file_read_all(record->fd, &record->text, RECORD_LIMIT);
	return got < 0 ? -1 : 0;
}

/* A record that cannot be read is damaged, unless a later release may have written it. */
static enum spool_status fold_unreadable(struct record *record, size_t *whole)
{
	job_id id = record->job.id;
	char *cause = xstrdup(error_message());
	bool newer = spool_is_newer(record->spool);

	error_set("the record %s/%s is damaged (%s); remove it with errand rm " JOB_ID,
		  record->spool->path, path_of(record).text, cause, id);
	free(cause);
	if (!newer)
		return SPOOL_DAMAGED;
	if (record->spool->skips_newer_lines) {
		job_free(&record->job);
		record->job.id = id;
		format_fold_known(&record->job, &record->text, whole);
		if (record->job.turn_count)
			return SPOOL_OK;
	}
	error_set("job " JOB_ID
		  " was written by a newer errand than this process; run the command again",
		  id);
	return SPOOL_NEWER;
}

static enum spool_status read_and_fold(struct record *record)
{
	size_t whole;

	if (read_text(record) < 0)
		return spool_fail(record->spool, "read", path_of(record).text);
	if (record->text.length == 0)
		return no_such_job(record->job.id);

	int status = format_fold(&record->job, &record->text, &whole);

	if (status == 0 && record->job.turn_count == 0)
		status = error_set("it is cut short");
	if (status < 0 && (status = fold_unreadable(record, &whole)) < 0)
		return status;
	record->torn = whole < record->text.length;
	buffer_truncate(&record->text, whole);
	return SPOOL_OK;
}

enum spool_status record_open(struct record *record, struct spool *spool, job_id id,
			      enum record_mode mode)
{
	bool writing = mode == RECORD_WRITE;

	*record = (struct record){ .job.id = id, .spool = spool, .fd = -1 };

	enum spool_status status = find(record, writing ? O_RDWR : O_RDONLY);

	if (status == SPOOL_OK && mode != RECORD_PEEK)
		status = lock(record, writing ? LOCK_EX : LOCK_SH);
	if (status == SPOOL_OK)
		status = read_and_fold(record);
	if (status == SPOOL_OK) {
		record->writable = writing;
		return SPOOL_OK;
	}
	record_close(record, NULL);

	/* Without the lock, a record that is half written looks damaged. */
	if (mode == RECORD_PEEK && status == SPOOL_DAMAGED)
		return record_open(record, spool, id, RECORD_READ);
	return status;
}

enum spool_status record_load(struct job *job, struct spool *spool, job_id id,
			      enum record_mode mode)
{
	struct record record;
	enum spool_status status = record_open(&record, spool, id, mode);

	*job = (struct job){ 0 };
	if (status == SPOOL_OK)
		record_close(&record, job);
	return status;
}

static int move(struct record *record, enum record_dir dir)
{
	struct spool_path to = record_path(dir, record->job.id);
	int top = record->spool->directory;

	if (dir != record->dir && renameat(top, path_of(record).text, top, to.text) < 0)
		return spool_fail(record->spool, "create", to.text);
	record->dir = dir;
	return 0;
}

static int commit(struct record *record, const struct buffer *lines, bool sync)
{
	struct spool_path path = path_of(record);
	off_t end = (off_t)record->text.length;

	if (record->torn && ftruncate(record->fd, end) < 0)
		return spool_fail(record->spool, "mend", path.text);
	record->torn = false;
	if (lseek(record->fd, end, SEEK_SET) < 0 ||
	    file_write_all(record->fd, lines->data, lines->length) < 0) {
		spool_fail(record->spool, "write to", path.text);
	} else if (!sync || spool_sync(record->spool, record->fd, path.text) == 0) {
		buffer_add(&record->text, lines->data, lines->length);
		return 0;
	}

	int saved = errno;

	record->torn = ftruncate(record->fd, end) < 0;
	errno = saved;
	return -1;
}

int record_append_with(struct record *record, struct event event, const struct list *environment)
{
	struct buffer lines = { 0 };
	size_t whole;

	event.at = clock_wall();
	if (environment)
		format_environment(&lines, event.at, environment);

	struct journal_entry entry = { .kind = JOURNAL_EVENT,
				       .at = event.at,
				       .id = record->job.id,
				       .event = event.type,
				       .offset = (int64_t)(record->text.length + lines.length) };

	/* Apply the event by reading its line back, so that memory and disk cannot differ. */
	format_event(&lines, &event);

	int status = format_fold(&record->job, &lines, &whole);

	if (status == 0 && event.type == EVENT_QUEUED &&
	    (move(record, DIR_LIVE) < 0 ||
	     spool_sync_directory(record->spool, record_dir_names[DIR_LIVE]) < 0))
		status = -1;
	if (status == 0 && event.type == EVENT_SETTLED && group_is_halted_by(&record->job))
		status = group_update(record->spool, &record->job,
				      &(struct group_totals){ .failed_at = event.at });
	if (status == 0)
		status = journal_announce(record->spool, entry);
	if (status == 0)
		status = commit(record, &lines, must_sync[event.type]);
	record->writable = status == 0;
	buffer_free(&lines);
	return status;
}

int record_append(struct record *record, struct event event)
{
	return record_append_with(record, event, NULL);
}

int record_environment(struct record *record, struct list *environment)
{
	struct arena arena = { 0 };
	struct list_view saved = { 0 };
	int status =
		record->job.erased ? 0 : format_read_environment(&record->text, &saved, &arena);

	if (status == 0)
		list_add_view(environment, saved);
	else
		error_wrap("the environment of job " JOB_ID " is damaged", record->job.id);
	arena_free(&arena);
	return status;
}

int record_erase_environment(struct record *record)
{
	static const char head[] = "\t" FORMAT_ENVIRONMENT "\t", blank[] = "erased=";
	const char *line;
	size_t offset = 0, length;

	while ((line = line_next(&record->text, &offset, &length))) {
		char *fields = memmem(line, length, head, strlen(head));

		if (!fields || !line_is(line, length, FORMAT_ENVIRONMENT))
			continue;
		fields += strlen(head);

		size_t size = (size_t)(line + length - fields);

		memset(fields, '=', size);
		memcpy(fields, blank, size > strlen(blank) ? strlen(blank) : 0);
		if (pwrite(record->fd, fields, size, fields - record->text.data) != (ssize_t)size)
			return spool_fail(record->spool, "write to", path_of(record).text);
	}
	if (spool_sync(record->spool, record->fd, path_of(record).text) < 0)
		return -1;
	return record_append(record, (struct event){ .type = EVENT_ERASED });
}

bool record_holds(const struct record *record, int64_t offset, msec at, enum event_type type)
{
	size_t from = (size_t)offset, length;
	const char *line =
		from < record->text.length ? line_next(&record->text, &from, &length) : NULL;
	struct spool_path time = spool_path_printf("%" PRId64 "\t", at);

	return line && line_is(line, length, event_names[type]) &&
	       strncmp(line, time.text, strlen(time.text)) == 0;
}

static enum record_dir dir_for(const struct job *job)
{
	if (!job_settled(job))
		return DIR_LIVE;
	return job_undelivered(job) ? DIR_UNREAD : DIR_DONE;
}

bool record_misplaced(const struct record *record)
{
	return record->dir != dir_for(&record->job);
}

enum spool_status record_remove(struct spool *spool, job_id id, const char *slug)
{
	int dir = locate(spool, id);

	if (dir < 0)
		return no_such_job(id);

	struct spool_path path = record_path((enum record_dir)dir, id);

	/* Go on even if the journal cannot be written: removing jobs frees a full disk. */
	journal_announce(spool,
			 (struct journal_entry){ .kind = JOURNAL_REMOVED, .id = id, .slug = slug });
	if (unlinkat(spool->directory, path.text, 0) < 0)
		return spool_fail(spool, "remove", path.text);
	return 0;
}

void record_close(struct record *record, struct job *keep)
{
	int saved = errno;

	if (record->writable)
		move(record, dir_for(&record->job));
	record->writable = false;
	file_close(&record->fd);
	buffer_free(&record->text);
	if (keep)
		*keep = record->job;
	else
		job_free(&record->job);
	record->job = (struct job){ 0 };
	errno = saved;
}
