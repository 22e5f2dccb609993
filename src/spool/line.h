/* The line that the spool's files are made of: TIME, TYPE and KEY=VALUE fields, between tabs. */
#ifndef SPOOL_LINE_H
#define SPOOL_LINE_H

#include <stdbool.h>
#include <stddef.h>

#include "base/buffer.h"
#include "base/clock.h"
#include "base/memory.h"

enum field_kind {
	FIELD_TEXT,    /* const char *, left out if NULL */
	FIELD_LIST,    /* struct list_view */
	FIELD_IDS,     /* struct ids */
	FIELD_NUMBERS, /* struct ids, whose items may be 0 */
	FIELD_NUMBER,  /* int64_t, left out if 0 */
	FIELD_SIGNED,  /* int64_t, which may be negative; left out if 0 */
	FIELD_MAYBE,   /* int64_t, left out if UNKNOWN */
	FIELD_FLAG,    /* bool */
	FIELD_WORD     /* an enum, by its name; left out if 0 */
};

/* Says where in a struct a key's value lives. A table of them ends with a NULL key. */
struct field {
	const char *key;
	enum field_kind kind;
	size_t offset;
	const char *const *words;
	size_t word_count;
};

#define FIELD(key, kind, type, member)                                                             \
	{                                                                                          \
		key, FIELD_##kind, offsetof(type, member), NULL, 0                                 \
	}
#define WORD_FIELD(key, names, type, member)                                                       \
	{                                                                                          \
		key, FIELD_WORD, offsetof(type, member), names, COUNT_OF(names)                    \
	}
#define END_OF_FIELDS                                                                              \
	{                                                                                          \
		0                                                                                  \
	}

/* Appends the line and its newline. */
void line_write(struct buffer *out, msec at, const char *type, const struct field *fields,
		const void *object);

struct line {
	msec at;
	const char *type;
	char *fields;
};

/*
 * Returns the whole line at *offset, and moves *offset past it. Returns NULL at the end or at a
 * torn line.
 */
const char *line_next(const struct buffer *text, size_t *offset, size_t *length);

/* Whether a line is of that type. Reads only the start of the line. */
bool line_is(const char *text, size_t length, const char *type);

/* Copies a line, less its newline, into the arena and finds its parts. */
int line_split(const char *text, size_t length, struct arena *arena, struct line *line);

/* Fills a zeroed object from a line that was split into the same arena. */
int line_read(struct line *line, const struct field *fields, void *object, struct arena *arena);

/* line_split() and line_read() together, for a line whose type is known. */
int line_parse(const char *text, size_t length, const struct field *fields, void *object,
	       struct arena *arena);

#endif
