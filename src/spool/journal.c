#include "spool/journal.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "spool/line.h"

/*
 * The journal is a series of numbered files, or segments. A line counts only if it starts within
 * the first SEGMENT_SIZE bytes of one. That needs no lock: O_APPEND decides where a line starts,
 * and a writer whose line started too late writes it again in the next segment.
 */
#define SEGMENT_SIZE ((int64_t)4 << 20)

/* A cursor is a segment and an offset, which read as one decimal number. */
#define CURSOR_SCALE ((int64_t)10000000)

/* MARK begins each line and occurs nowhere else, so a line torn by a full disk spoils no other. */
#define MARK '@'

enum {
	SEGMENTS_KEPT = 4,
	CHUNK = 16384
};

static const char *const kind_names[JOURNAL_KIND_COUNT] = {
	[JOURNAL_EVENT] = "event",	 [JOURNAL_BATCH] = "batch",
	[JOURNAL_REMOVED] = "removed",	 [JOURNAL_DAMAGED] = "damaged",
	[JOURNAL_REPORT] = "report",	 [JOURNAL_LEND] = "lend",
	[JOURNAL_HOLD] = "hold",	 [JOURNAL_REROUTE] = "reroute",
	[JOURNAL_OWNER] = "owner",	 [JOURNAL_LIMITS] = "limits",
	[JOURNAL_SHUTDOWN] = "shutdown",
};

static const struct field entry_fields[] = {
	FIELD("id", NUMBER, struct journal_entry, id),
	FIELD("last", NUMBER, struct journal_entry, last),
	WORD_FIELD("event", event_names, struct journal_entry, event),
	FIELD("offset", NUMBER, struct journal_entry, offset),
	FIELD("owner", TEXT, struct journal_entry, slug),
	END_OF_FIELDS,
};

static struct spool_path segment_path(int64_t segment)
{
	return spool_path_printf("journal/%" PRId64, segment);
}

struct span {
	int64_t first, last;
};

static struct span segments(const struct spool *spool)
{
	struct list names = { 0 };
	struct span span = { 0, 1 };

	file_list(spool->directory, "journal", &names);
	for (size_t i = 0; i < names.count; i++) {
		int64_t segment = id_parse(names.items[i]);

		if (segment && (!span.first || segment < span.first))
			span.first = segment;
		if (segment > span.last)
			span.last = segment;
	}
	list_free(&names);
	span.first += !span.first;
	return span;
}

static int open_newest(struct spool *spool)
{
	struct span span = segments(spool);

	for (int64_t segment = span.last;; segment++) {
		struct spool_path path = segment_path(segment);

		file_close(&spool->journal);
		spool->journal = openat(spool->directory, path.text,
					O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
		if (spool->journal < 0)
			return spool_fail(spool, "open", path.text);
		for (; span.first <= segment - SEGMENTS_KEPT; span.first++)
			unlinkat(spool->directory, segment_path(span.first).text, 0);
		if (lseek(spool->journal, 0, SEEK_END) < SEGMENT_SIZE)
			return 0;

		/*
		 * End the segment's last line: a full disk may have torn it, and readers would wait
		 * for its end.
		 */
		if (write(spool->journal, "\n", 1) != 1) {
			file_close(&spool->journal);
			return spool_fail(spool, "write to", path.text);
		}
	}
}

static int append(struct spool *spool, const struct buffer *line)
{
	for (;;) {
		if (spool->journal < 0 && open_newest(spool) < 0)
			return -1;

		ssize_t put = write(spool->journal, line->data, line->length);

		if (put != (ssize_t)line->length) {
			errno = put < 0 ? errno : ENOSPC;
			return spool_fail(spool, "write to", "journal");
		}
		if (lseek(spool->journal, 0, SEEK_CUR) - put < SEGMENT_SIZE)
			return 0;
		file_close(&spool->journal);
	}
}

/* `wait` cares only for what can end an attempt, and for questions. */
static bool is_minor(const struct journal_entry *entry)
{
	if (entry->kind == JOURNAL_EVENT)
		return entry->event != EVENT_SETTLED && entry->event != EVENT_REQUEUED &&
		       entry->event != EVENT_ASKED && entry->event != EVENT_ANSWERED;
	return entry->kind == JOURNAL_REPORT || entry->kind == JOURNAL_HOLD;
}

int journal_announce(struct spool *spool, struct journal_entry entry)
{
	struct buffer line = { 0 };

	buffer_add_char(&line, MARK);
	line_write(&line, entry.at ? entry.at : clock_wall(), kind_names[entry.kind], entry_fields,
		   &entry);

	int status = append(spool, &line);

	buffer_free(&line);
	if (status == 0)
		(is_minor(&entry) ? wakeup_for_minor : wakeup_all)(spool);

	/* A question must be pushed while its keeper is still at work. */
	if (status == 0 && entry.kind == JOURNAL_EVENT && entry.event == EVENT_ASKED)
		wakeup_runner(spool);
	return status;
}

static void move_to(struct journal_reader *reader, int64_t segment, int64_t offset)
{
	file_close(&reader->fd);
	reader->segment = segment;
	reader->offset = offset;
	reader->read = 0;
	buffer_truncate(&reader->text, 0);
}

static int64_t segment_size(const struct spool *spool, int64_t segment)
{
	struct stat status;

	return fstatat(spool->directory, segment_path(segment).text, &status, 0) < 0
		       ? 0
		       : status.st_size;
}

static bool starts_line(const struct spool *spool, int64_t segment, int64_t offset)
{
	int fd = openat(spool->directory, segment_path(segment).text, O_RDONLY | O_CLOEXEC);
	char before = '\0';
	bool starts = offset == 0 || (pread(fd, &before, 1, offset - 1) == 1 && before == '\n');

	file_close(&fd);
	return starts;
}

int journal_open(struct journal_reader *reader, const struct spool *spool, int64_t cursor)
{
	struct span span = segments(spool);
	int64_t segment = cursor / CURSOR_SCALE, offset = cursor % CURSOR_SCALE;

	*reader = (struct journal_reader){ .fd = -1 };
	if (cursor == JOURNAL_END) {
		move_to(reader, span.last, segment_size(spool, span.last));
	} else if (cursor == JOURNAL_START) {
		move_to(reader, span.first, 0);
	} else if (segment >= 1 && segment < span.first) {
		return error_set(
			"what followed that cursor has been collected; start again without it");
	} else if (segment < 1 || segment > span.last || !starts_line(spool, segment, offset)) {
		return error_set("that is no cursor of this spool's; start again without it");
	} else {
		move_to(reader, segment, offset);
	}
	return 0;
}

/* Returns false at the end of what has been written. */
static bool read_more(struct journal_reader *reader, const struct spool *spool)
{
	struct buffer *text = &reader->text;

	if (reader->fd < 0)
		reader->fd = openat(spool->directory, segment_path(reader->segment).text,
				    O_RDONLY | O_CLOEXEC);
	if (reader->fd < 0)
		return false;
	buffer_consume(text, reader->read);
	reader->offset += (int64_t)reader->read;
	reader->read = 0;

	ssize_t got = pread(reader->fd, buffer_reserve(text, CHUNK), CHUNK,
			    reader->offset + (off_t)text->length);

	buffer_truncate(text, text->length + (size_t)(got > 0 ? got : 0));
	return got > 0;
}

static bool parse(struct journal_reader *reader, const char *text, size_t length,
		  struct journal_entry *entry)
{
	const char *mark = memrchr(text, MARK, length);
	int64_t end = reader->offset + (int64_t)reader->read;
	struct line line;

	if (!mark || end - 1 - (text + length - mark) >= SEGMENT_SIZE ||
	    line_split(mark + 1, (size_t)(text + length - mark - 1), &reader->arena, &line) < 0)
		return false;

	int kind = text_find(kind_names, JOURNAL_KIND_COUNT, line.type);

	*entry = (struct journal_entry){ .kind = (enum journal_kind)kind,
					 .at = line.at,
					 .cursor = reader->segment * CURSOR_SCALE + end };
	return kind >= 0 && line_read(&line, entry_fields, entry, &reader->arena) == 0;
}

bool journal_next(struct journal_reader *reader, const struct spool *spool,
		  struct journal_entry *entry)
{
	arena_free(&reader->arena);
	for (;;) {
		size_t length;

		if (reader->offset + (int64_t)reader->read >= SEGMENT_SIZE)
			move_to(reader, reader->segment + 1, 0);

		const char *text = line_next(&reader->text, &reader->read, &length);

		if (text && parse(reader, text, length, entry))
			return true;
		if (text || read_more(reader, spool))
			continue;
		if (reader->fd >= 0 || segments(spool).first <= reader->segment)
			return false;
		move_to(reader, segments(spool).last, 0);
		*entry = (struct journal_entry){ .kind = JOURNAL_GAP };
		return true;
	}
}

void journal_close(struct journal_reader *reader)
{
	file_close(&reader->fd);
	buffer_free(&reader->text);
	arena_free(&reader->arena);
}
