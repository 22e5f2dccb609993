#include "spool/limits.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>

#include "base/file.h"
#include "base/text.h"
#include "spool/files.h"
#include "spool/journal.h"
#include "spool/line.h"

#define FILE_NAME "limits"

static const struct field limit_fields[] = {
	FIELD("name", TEXT, struct named_limit, name),
	FIELD("slots", MAYBE, struct named_limit, slots),
	END_OF_FIELDS,
};

static int read_limits(struct limits *limits, const struct spool *spool)
{
	struct buffer text = { 0 };
	struct arena arena = { 0 };
	size_t read = 0, length;
	int status = files_read(spool, spool_path_printf(FILE_NAME), &text);

	for (const char *line; (line = line_next(&text, &read, &length));) {
		struct named_limit limit = { 0 };

		if (line_is(line, length, "paused"))
			limits->paused = true;
		else if (line_parse(line, length, limit_fields, &limit, &arena) == 0 &&
			 limit.name && limit.slots != UNKNOWN)
			*APPEND(limits->set, limits->set_count) =
				(struct named_limit){ xstrdup(limit.name), limit.slots };
	}
	arena_free(&arena);
	buffer_free(&text);
	return status;
}

/* The limits are guarded by flock() on the spool's directory. Returns the locked descriptor. */
static int lock_and_read(struct limits *limits, const struct spool *spool, int operation)
{
	int lock = spool_open_locked(spool, ".", O_RDONLY, operation);

	*limits = (struct limits){ .settings = spool->settings };
	if (lock >= 0 && read_limits(limits, spool) < 0)
		file_close(&lock);
	return lock;
}

int limits_load(struct limits *limits, const struct spool *spool)
{
	int lock = lock_and_read(limits, spool, LOCK_SH), status = lock < 0 ? lock : 0;

	file_close(&lock);
	return status;
}

void limits_free(struct limits *limits)
{
	for (size_t i = 0; i < limits->set_count; i++)
		free(limits->set[i].name);
	free(limits->set);
	*limits = (struct limits){ .settings = limits->settings };
}

/* Writes the limits back with `change` applied, then frees them and closes the lock. */
static int save(struct spool *spool, int lock, struct limits *limits, struct named_limit change)
{
	struct buffer lines = { 0 };
	msec now = clock_wall();
	int status = lock < 0 ? -1
			      : journal_announce(spool,
						 (struct journal_entry){ .kind = JOURNAL_LIMITS });

	for (size_t i = 0; i < limits->set_count; i++)
		if (!text_equal(limits->set[i].name, change.name))
			line_write(&lines, now, "limit", limit_fields, &limits->set[i]);
	if (change.slots != UNKNOWN)
		line_write(&lines, now, "limit", limit_fields, &change);
	if (limits->paused)
		line_write(&lines, now, "paused", &(struct field)END_OF_FIELDS, limits);
	if (status == 0 && file_replace(spool->directory, FILE_NAME, lines.data, lines.length,
					spool->settings->spool.sync) < 0)
		status = spool_fail(spool, "write", FILE_NAME);
	buffer_free(&lines);
	limits_free(limits);
	file_close(&lock);
	return status < 0 ? -1 : spool_sync_directory(spool, ".");
}

int limits_set(struct spool *spool, const char *name, int64_t slots)
{
	struct limits limits;
	int lock = lock_and_read(&limits, spool, LOCK_EX);

	return save(spool, lock, &limits, (struct named_limit){ (char *)name, slots });
}

int limits_pause(struct spool *spool, bool paused)
{
	struct limits limits;
	int lock = lock_and_read(&limits, spool, LOCK_EX);

	limits.paused = paused;
	return save(spool, lock, &limits, (struct named_limit){ NULL, UNKNOWN });
}
