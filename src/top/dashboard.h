/* What `top` shows, and what its keys do. It never waits. */
#ifndef TOP_DASHBOARD_H
#define TOP_DASHBOARD_H

#include "top/preview.h"
#include "top/tree.h"

enum question {
	QUESTION_NONE,
	QUESTION_CANCEL,
	QUESTION_STEER
};

/* Zeroed, but for the first three. */
struct dashboard {
	const struct spool *spool;

	/* Sets errand's `command` going on a job. `text` may be NULL. */
	void (*act)(void *context, const char *command, job_id id, const char *text);
	void *context;

	struct tree tree;
	size_t selected, first; /* positions in it: of the bar, and of the top row */

	enum page page;
	struct preview preview;
	bool zoomed;   /* the page has the whole screen */
	size_t scroll; /* and starts at this row; SIZE_MAX keeps to its end */

	enum question question;
	job_id subject; /* of that, even if the selection has since moved */
	struct buffer answer;

	struct buffer message; /* clean; it stays until the next key */
	bool done;
};

/* Takes the tree over, and keeps the bar on its job. */
void dashboard_update(struct dashboard *dashboard, struct tree *tree);
void dashboard_press(struct dashboard *dashboard, int key);
void dashboard_draw(struct dashboard *dashboard);
void dashboard_free(struct dashboard *dashboard);

#endif
