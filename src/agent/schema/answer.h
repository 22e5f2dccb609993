/* Finding JSON in what a model wrote. */
#ifndef AGENT_SCHEMA_ANSWER_H
#define AGENT_SCHEMA_ANSWER_H

#include <stdbool.h>
#include <stddef.h>

enum {
	ANSWER_SPAN_LIMIT = 10000
};

struct span {
	const char *start;
	size_t length;
	bool apart;   /* fenced, or on lines of its own */
	bool cut_off; /* it starts like JSON and is never closed */
};

/*
 * The stretches of `text` that may be JSON, in order, allocated; -1 if there are too many. None is
 * inside another, so that a piece of a broken or cut-off value is never taken for the whole.
 */
int answer_find_spans(const char *text, size_t length, struct span **spans, size_t *count);

#endif
