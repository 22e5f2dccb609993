/* The line that a long wait keeps up to date on a terminal. */
#ifndef CLI_PROGRESS_LINE_H
#define CLI_PROGRESS_LINE_H

#include "delivery/wait_set.h"

/* Set `started_at`, and zero the rest. */
struct progress_line {
	msec started_at, drawn_at;
	bool shown;
};

/* Whether stderr is a terminal that can rewrite a line. */
bool progress_line_wanted(void);

/* Draws the line if it is due. Returns the time at which to call this again. */
msec progress_line_draw(struct progress_line *line, struct wait_set *set);
void progress_line_clear(struct progress_line *line);

#endif
