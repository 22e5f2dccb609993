/* What `top` shows, and what its keys do. It never waits. */
#ifndef CMD_CONSOLE_H
#define CMD_CONSOLE_H

#include "ops/glimpse.h"
#include "view/forest.h"

enum question {
	QUESTION_NONE,
	QUESTION_CANCEL,
	QUESTION_STEER
};

/* Zeroed, but for the first three. */
struct console {
	const struct spool *spool;

	/* Sets errand's `command` going on a job. `text` may be NULL. */
	void (*act)(void *context, const char *command, job_id id, const char *text);
	void *context;

	struct forest forest;
	size_t selected, first; /* positions in it: of the bar, and of the top row */

	enum page page;
	struct glimpse glimpse;
	bool zoomed;   /* the page has the whole screen */
	size_t scroll; /* and starts at this row; SIZE_MAX keeps to its end */

	enum question question;
	job_id subject; /* of that, even if the selection has since moved */
	struct buffer answer;

	struct buffer message; /* clean; it stays until the next key */
	bool done;
};

/* Takes the forest over, and keeps the bar on its job. */
void console_update(struct console *console, struct forest *forest);
void console_press(struct console *console, int key);
void console_draw(struct console *console);
void console_free(struct console *console);

#endif
