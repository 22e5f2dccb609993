/* Writes a job's events as lines, and folds such lines into a job. No I/O. */
#ifndef SPOOL_FORMAT_H
#define SPOOL_FORMAT_H

#include "job/event.h"
#include "spool/line.h"

#define FORMAT_ENVIRONMENT "env"

/* The fields of a struct progress that is `member` of `type`. */
/* NOLINTBEGIN(bugprone-macro-parentheses): offsetof() takes none */
#define PROGRESS_FIELDS(type, member)                                                              \
	FIELD("progress_at", NUMBER, type, member.last_at),                                        \
		FIELD("requests", MAYBE, type, member.usage.requests),                             \
		FIELD("tool_calls", MAYBE, type, member.usage.tool_calls),                         \
		FIELD("tokens", MAYBE, type, member.usage.tokens),                                 \
		FIELD("nanodollars", MAYBE, type, member.usage.cost),                              \
		FIELD("context_tokens", MAYBE, type, member.usage.context_tokens),                 \
		FIELD("context_window", MAYBE, type, member.usage.context_window),                 \
		FIELD("stage", TEXT, type, member.stage),                                          \
		FIELD("percent", MAYBE, type, member.percent),                                     \
		FIELD("activity", TEXT, type, member.activity)
/* NOLINTEND(bugprone-macro-parentheses) */

void format_event(struct buffer *out, const struct event *event);
void format_environment(struct buffer *out, msec at, const struct list *environment);

/* Reads the last environment in a record's text into a list that lives in the arena. */
int format_read_environment(const struct buffer *text, struct list_view *environment,
			    struct arena *arena);

/*
 * Applies each whole line of `text` to the job. Sets *whole to the length of those lines, which
 * leaves out a torn last line.
 */
int format_fold(struct job *job, const struct buffer *text, size_t *whole);

/* format_fold() that skips the lines which it cannot read or apply. */
void format_fold_known(struct job *job, const struct buffer *text, size_t *whole);

/* How many events, fields and words a record can hold. A test ties this to SPOOL_FORMAT. */
size_t format_size(void);

#endif
