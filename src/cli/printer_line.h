/* The line that a long wait keeps up to date on a terminal. */
#ifndef CLI_PRINTER_LINE_H
#define CLI_PRINTER_LINE_H

#include "delivery/wait_set.h"

/* Set `started_at`, and zero the rest. */
struct printer_line {
	msec started_at, drawn_at;
	bool shown;
};

/* Whether stderr is a terminal that can rewrite a line. */
bool printer_line_wanted(void);

/* Draws the line if it is due. Returns the time at which to call this again. */
msec printer_line_draw(struct printer_line *line, struct wait_set *set);
void printer_line_clear(struct printer_line *line);

#endif
