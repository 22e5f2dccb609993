/* What the reader's terminal can show. */
#ifndef VIEW_STYLE_H
#define VIEW_STYLE_H

#include <stdbool.h>

#include "base/buffer.h"
#include "base/clock.h"

enum colour {
	COLOUR_NONE,
	COLOUR_DIM,
	COLOUR_BOLD,
	COLOUR_GOOD,
	COLOUR_WARN,
	COLOUR_BAD,
	COLOUR_COUNT
};

struct style {
	int columns; /* 0 if the output is not a terminal, and nothing need be cut */
	bool colour;
	msec now; /* the wall clock, for relative times */
};

/* Honours NO_COLOR, TERM=dumb and COLUMNS. */
struct style style_of(int fd);

/* Appends text that is already clean, in colour if the style has any. */
void style_add(struct buffer *out, const struct style *style, enum colour colour, const char *text,
	       size_t length);

/*
 * Parses text that style_add() made. Moves *text past any colour sequences, leaving the last colour
 * in *colour, and returns the length of the plain text that follows them.
 */
size_t style_next(const char **text, const char *end, enum colour *colour);

#endif
