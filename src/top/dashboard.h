/* What `top` shows, and what its keys do. It never waits. */
#ifndef TOP_DASHBOARD_H
#define TOP_DASHBOARD_H

#include "top/preview.h"
#include "top/tree.h"

enum question {
	QUESTION_NONE,
	QUESTION_CANCEL,
	QUESTION_STEER,
	QUESTION_APPLY,
	QUESTION_FILTER
};

/* One of errand's commands, on one job. */
struct action {
	const char *command;
	job_id id;
	const char *option, *text, *directory; /* each may be NULL */
};

/* Zero it, and set `spool`, `act` and `context`. */
struct dashboard {
	const struct spool *spool;

	/* Starts the action, without waiting. */
	void (*act)(void *context, struct action action);
	void *context;

	struct tree tree;
	size_t selected, first; /* positions in the tree: of the selection, and of the top row */

	enum page page;
	struct preview preview;
	bool zoomed;   /* the page has the whole screen */
	size_t scroll; /* the page's first visible row; SIZE_MAX follows its end */

	enum question question;
	job_id subject; /* of the question, even if the selection has since moved */
	struct buffer answer;
	char *checkout; /* into which QUESTION_APPLY offers to apply */

	struct list filter;  /* words; see tree_add() */
	bool filter_changed; /* the tree must be read again */

	struct buffer message; /* clean; it stays until the next key */
	bool done;
};

/* Takes the tree over, and keeps the same job selected. */
void dashboard_update(struct dashboard *dashboard, struct tree *tree);
void dashboard_press(struct dashboard *dashboard, int key);
void dashboard_draw(struct dashboard *dashboard);
void dashboard_free(struct dashboard *dashboard);

#endif
