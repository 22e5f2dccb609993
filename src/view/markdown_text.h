/* A job's own text in Markdown: quoted or fenced, so that none of it can pass for errand's. */
#ifndef VIEW_MARKDOWN_TEXT_H
#define VIEW_MARKDOWN_TEXT_H

#include "job/job.h"
#include "view/room.h"

enum {
	MARKDOWN_EXCERPT = 300
};

/* Appends `lead` and then at most `limit` bytes of the text as a code span; nothing for NULL. */
void markdown_excerpt(struct buffer *out, const char *lead, const char *text, size_t limit);

/* Appends ": " and the job's title. */
void markdown_title(struct buffer *out, const struct job *job, size_t limit);

/* Some text to show in a code block, and how much of a room's budget the block may use. */
struct fence {
	const char *language; /* or NULL */
	const char *bytes;
	size_t length;
	bool keep_end; /* if the text must be cut, show its end rather than its start */
	struct room room;
	size_t budget;
};

/*
 * Appends a code block with as much of the text as fits, and returns how many of its bytes that is.
 * It cuts between lines if it can, and else between characters. If none fit, it appends nothing.
 */
size_t markdown_fence(struct buffer *out, const struct fence *fence);

#endif
