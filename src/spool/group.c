#include "spool/group.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "spool/counter.h"
#include "spool/files.h"
#include "spool/line.h"
#include "spool/owner.h"
#include "spool/record.h"

enum {
	RANGE_LIMIT = 100000000 /* above any batch, so a damaged range cannot take for ever */
};

struct range {
	job_id first, last;
};

static const struct field range_fields[] = {
	FIELD("first", NUMBER, struct range, first),
	FIELD("last", NUMBER, struct range, last),
	END_OF_FIELDS,
};

/* The totals have a fixed width, so one write replaces them in place. */
#define TOTAL "%019" PRId64
#define TOTALS_FORMAT TOTAL " " TOTAL " " TOTAL " " TOTAL " " TOTAL "\n"

static struct spool_path members_path(const char *owner, const char *name)
{
	return owner_path(owner, spool_path_printf("group.%s", name).text);
}

static struct spool_path totals_path(const char *owner, const char *name)
{
	return owner_path(owner, spool_path_printf("totals.%s", name).text);
}

int group_add_members(struct spool *spool, const char *owner, const char *name, job_id first,
		      job_id last)
{
	struct spool_path path = members_path(owner, name);
	struct buffer line = { 0 };
	int directory = owner_lock(spool, owner, LOCK_SH), status = -1;
	int fd = directory < 0 ? -1
			       : spool_open_locked(spool, path.text, O_WRONLY | O_APPEND | O_CREAT,
						   LOCK_EX);

	/* The newline ends any line that a full disk has torn. */
	buffer_add_char(&line, '\n');
	line_write(&line, clock_wall(), "jobs", range_fields, &(struct range){ first, last });
	if (fd >= 0 && file_write_all(fd, line.data, line.length) < 0)
		spool_fail(spool, "write to", path.text);
	else if (fd >= 0 && spool_sync(spool, fd, path.text) == 0)
		status = spool_sync_directory(spool, owner_path(owner, "").text);
	file_close(&fd);
	file_close(&directory);
	buffer_free(&line);
	return status;
}

static int list_candidates(struct spool *spool, const char *owner, const char *name,
			   struct ids *ids)
{
	struct buffer text = { 0 };
	struct arena arena = { 0 };
	size_t offset = 0, length;
	int status = files_read(spool, members_path(owner, name), &text);

	/* A batch joins before it is committed, and its submitter may have died in between. */
	job_id hidden = counter_peek(spool).uncommitted;

	for (const char *line; (line = line_next(&text, &offset, &length));) {
		struct range range = { 0 };

		if (line_parse(line, length, range_fields, &range, &arena) == 0 && range.first &&
		    (!hidden || range.first < hidden) && range.last - range.first < RANGE_LIMIT)
			for (job_id id = range.first; id <= range.last; id++)
				ids_add(ids, id);
	}
	ids_sort(ids);
	arena_free(&arena);
	buffer_free(&text);
	return status;
}

static bool load_member(struct spool *spool, const char *owner, const char *name, job_id id,
			struct job *job)
{
	if (record_load(job, spool, id, RECORD_PEEK) == SPOOL_OK &&
	    text_equal(job->spec.owner, owner) && text_equal(job->spec.group.name, name))
		return true;
	job_free(job);
	return false;
}

int group_list(struct spool *spool, const char *owner, const char *name, struct ids *ids)
{
	struct ids candidates = { 0 };
	int status = list_candidates(spool, owner, name, &candidates);

	for (size_t i = 0; i < candidates.count; i++) {
		struct job job;

		if (load_member(spool, owner, name, candidates.items[i], &job))
			ids_add(ids, job.id);
		job_free(&job);
	}
	ids_free(&candidates);
	return status;
}

bool group_load_latest(struct spool *spool, const char *owner, const char *name, struct job *job)
{
	struct ids candidates = { 0 };
	bool found = false;

	*job = (struct job){ 0 };
	list_candidates(spool, owner, name, &candidates);
	for (size_t i = candidates.count; i-- > 0 && !found;)
		found = load_member(spool, owner, name, candidates.items[i], job);
	ids_free(&candidates);
	return found;
}

/* Jobs are removed oldest first, so looking from the newest finds a record soonest. */
static bool has_any_record(struct spool *spool, const char *owner, const char *name)
{
	struct ids candidates = { 0 };
	bool found = list_candidates(spool, owner, name, &candidates) < 0;

	for (size_t i = candidates.count; i-- > 0 && !found;)
		found = record_exists(spool, candidates.items[i]);
	ids_free(&candidates);
	return found;
}

void group_forget_if_empty(struct spool *spool, const struct job *job)
{
	const char *owner = job->spec.owner, *name = job->spec.group.name;
	struct counter counter;

	/* A job joins its group and gets its record under the counter's lock. */
	if (!name || counter_lock(&counter, spool) < 0)
		return;
	if (!has_any_record(spool, owner, name)) {
		unlinkat(spool->directory, totals_path(owner, name).text, 0);
		unlinkat(spool->directory, members_path(owner, name).text, 0);
	}
	counter_unlock(&counter);
}

/* Reads the next number at *at, and returns it unless there is a `replacement`. */
static int64_t read_or_replace(char **at, int64_t replacement)
{
	int64_t stored = strtoll(*at, at, 10);

	return replacement ? replacement : stored;
}

/* The owner's directory may be gone: it goes with a parent, whose children can be resumed. */
static int open_totals_to_write(const struct spool *spool, const char *owner, const char *path)
{
	int fd = spool_open_locked(spool, path, O_RDWR | O_CREAT, LOCK_EX);

	if (fd != SPOOL_MISSING)
		return fd;

	int directory = owner_lock(spool, owner, LOCK_SH);

	fd = directory < 0 ? directory : spool_open_locked(spool, path, O_RDWR | O_CREAT, LOCK_EX);
	file_close(&directory);
	return fd;
}

int group_update(const struct spool *spool, const struct job *job, struct group_totals *change)
{
	struct spool_path path = totals_path(job->spec.owner, job->spec.group.name);
	bool writes = change->cost || change->tokens || change->failed_at || change->max_cost ||
		      change->max_tokens;
	int fd = writes ? open_totals_to_write(spool, job->spec.owner, path.text)
			: spool_open_locked(spool, path.text, O_RDONLY, LOCK_SH);
	char text[128] = "", *at = text;

	if (fd < 0)
		return fd == SPOOL_MISSING && !writes ? 0 : -1;

	int status =
		pread(fd, text, sizeof(text) - 1, 0) < 0 ? spool_fail(spool, "read", path.text) : 0;

	change->cost = usage_sum(change->cost, strtoll(at, &at, 10));
	change->tokens = usage_sum(change->tokens, strtoll(at, &at, 10));
	change->failed_at = read_or_replace(&at, change->failed_at);
	change->max_cost = read_or_replace(&at, change->max_cost);
	change->max_tokens = read_or_replace(&at, change->max_tokens);

	struct short_text line =
		text_printf(TOTALS_FORMAT, change->cost, change->tokens, change->failed_at,
			    change->max_cost, change->max_tokens);

	if (status == 0 && writes && file_write_all(fd, line.text, strlen(line.text)) < 0)
		status = spool_fail(spool, "write to", path.text);
	close(fd);
	return status;
}

/* A job that was queued with no budget gets none later: its CLI may be unable to measure one. */
struct group group_present_limits(const struct group *group, const struct group_totals *totals)
{
	struct group limits = *group;

	if (limits.max_cost && totals->max_cost)
		limits.max_cost = totals->max_cost;
	if (limits.max_tokens && totals->max_tokens)
		limits.max_tokens = totals->max_tokens;
	return limits;
}

bool group_is_spent(const struct group *group, const struct group_totals *totals)
{
	struct group limits = group_present_limits(group, totals);

	return (limits.max_cost && totals->cost >= limits.max_cost) ||
	       (limits.max_tokens && totals->tokens >= limits.max_tokens);
}

bool group_is_halted_by(const struct job *job)
{
	return job->spec.group.halt &&
	       (job_state(job) == STATE_FAILED || job_state(job) == STATE_INTERRUPTED);
}

bool group_has_halted(const struct spool *spool, const struct job *job)
{
	struct group_totals totals = { 0 };

	return job->spec.group.halt && group_update(spool, job, &totals) == 0 &&
	       totals.failed_at >= job_last_turn(job)->queued_at;
}
