#include "spool/history.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/file.h"
#include "spool/line.h"
#include "spool/owner.h"

/* The file is cut back to its latest entries each time its size passes a multiple of this. */
enum {
	TRIM_EVERY = 16384
};

#define OF(key, kind, member) FIELD(key, kind, struct summary, member)
#define WORD(key, names, member) WORD_FIELD(key, names, struct summary, member)

static const struct field summary_fields[] = {
	OF("id", NUMBER, id),
	OF("collected", FLAG, collected),
	WORD("state", state_names, state),
	WORD("reason", reason_names, reason),
	WORD("delivery", delivery_names, delivery),
	OF("turn", NUMBER, turn),
	OF("created_at", NUMBER, created_at),
	OF("ended_at", NUMBER, ended_at),
	OF("name", TEXT, name),
	OF("key", TEXT, key),
	OF("title", TEXT, title),
	OF("intent", TEXT, intent),
	OF("category", TEXT, category),
	OF("agent", TEXT, agent),
	OF("session", TEXT, session),
	END_OF_FIELDS,
};

static void add_line(struct buffer *lines, const struct summary *summary)
{
	line_write(lines, clock_wall(), "job", summary_fields, summary);
}

static int by_id(const void *a, const void *b)
{
	const struct summary *first = a, *second = b;

	if (first->id != second->id)
		return first->id < second->id ? -1 : 1;
	return first->collected - second->collected;
}

static void keep_latest(struct history *history)
{
	size_t kept = 0;

	qsort(history->items, history->count, sizeof(*history->items), by_id);
	for (size_t i = 0; i < history->count; i++) {
		kept -= kept > 0 && history->items[kept - 1].id == history->items[i].id;
		history->items[kept++] = history->items[i];
	}
	history->count = kept < HISTORY_LENGTH ? kept : HISTORY_LENGTH;
	memmove(history->items, history->items + kept - history->count,
		history->count * sizeof(*history->items));
}

void history_load(struct history *history, const struct spool *spool, const char *owner)
{
	struct buffer text = { 0 };
	size_t read = 0, length;

	*history = (struct history){ 0 };
	file_read(spool->directory, owner_path(owner, "history").text, &text, SIZE_MAX);
	for (const char *line; (line = line_next(&text, &read, &length));) {
		struct summary summary = { 0 };

		if (line_parse(line, length, summary_fields, &summary, &history->arena) == 0 &&
		    summary.id && (!summary.collected || summary.state))
			*APPEND(history->items, history->count) = summary;
	}
	buffer_free(&text);
	if (history->count)
		keep_latest(history);
}

void history_free(struct history *history)
{
	free(history->items);
	arena_free(&history->arena);
}

static void trim(const struct spool *spool, const char *owner)
{
	struct history history;
	struct buffer lines = { 0 };
	int lock = owner_lock(spool, owner, LOCK_EX);

	history_load(&history, spool, owner);
	for (size_t i = 0; i < history.count; i++)
		add_line(&lines, &history.items[i]);
	if (lock >= 0 && history.count)
		file_replace(lock, "history", lines.data, lines.length,
			     spool->settings->spool.sync);
	file_close(&lock);
	buffer_free(&lines);
	history_free(&history);
}

static void append(const struct spool *spool, const char *owner, struct buffer *lines)
{
	int lock = owner_lock(spool, owner, LOCK_SH);
	int fd = lock < 0
			 ? -1
			 : openat(lock, "history", O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
	off_t end = 0;

	if (fd >= 0 && file_write_all(fd, lines->data, lines->length) == 0)
		end = lseek(fd, 0, SEEK_CUR);
	file_close(&fd);
	file_close(&lock);
	if (end >= TRIM_EVERY && end % TRIM_EVERY < (off_t)lines->length)
		trim(spool, owner);
	buffer_free(lines);
}

void history_note_created(const struct spool *spool, const char *owner, job_id first, job_id last)
{
	struct buffer lines = { 0 };

	for (job_id id = last - first < HISTORY_LENGTH ? first : last - HISTORY_LENGTH; id <= last;
	     id++)
		add_line(&lines, &(struct summary){ .id = id });
	append(spool, owner, &lines);
}

void history_note_collected(const struct spool *spool, const char *owner, const struct job *job)
{
	struct arena arena = { 0 };
	struct buffer line = { 0 };
	struct summary summary = job_summarize(job, &arena);

	summary.collected = true;
	add_line(&line, &summary);
	append(spool, owner, &line);
	arena_free(&arena);
}
