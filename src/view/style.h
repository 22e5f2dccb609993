/* What the reader's terminal can show. */
#ifndef VIEW_STYLE_H
#define VIEW_STYLE_H

#include <stdbool.h>

#include "base/clock.h"

struct style {
	int columns; /* 0 if it is no terminal, and nothing need be cut */
	bool colour;
	msec now; /* the wall clock, for relative times */
};

/* Honours NO_COLOR, TERM=dumb and COLUMNS. */
struct style style_of(int fd);

#endif
