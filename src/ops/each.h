/* --each: one job from each line of the input. A line is text, and is never seen by a shell. */
#ifndef OPS_EACH_H
#define OPS_EACH_H

#include "spool/create.h"

enum {
	EACH_INPUT_LIMIT = 256 * 1024 * 1024,
	EACH_LINE_LIMIT = 100 * 1024, /* it must fit in one argument */
	EACH_COUNT_LIMIT = 1000000
};

/*
 * Adds the lines that are not empty, without a CR at their end. With `zero`, splits at NULs
 * instead.
 */
int each_split(const struct buffer *input, bool zero, struct list *lines);

/* A draft with a line put in, and the storage for it. Zeroed at first; it can be filled again. */
struct each {
	struct draft draft;
	struct list argv;
	struct buffer prompt;
	struct arena arena;
};

/*
 * Puts the line in place of each {} in the arguments, the prompt, the label and the key. If neither
 * the arguments nor the prompt has a {}, the line is appended to them. It is also appended to a key
 * that has none.
 */
void each_fill(struct each *each, const struct draft *pattern, const char *line);
void each_free(struct each *each);

#endif
