/* What `top` shows, and what its keys do. It never waits. */
#ifndef TOP_DASHBOARD_H
#define TOP_DASHBOARD_H

#include "top/preview.h"
#include "top/tree.h"

enum prompt {
	PROMPT_NONE,
	PROMPT_CANCEL,
	PROMPT_STEER,
	PROMPT_APPLY,
	PROMPT_RETRY,
	PROMPT_ALLOW,  /* a job's question, to be answered with one key */
	PROMPT_ANSWER, /* a job's question, to be answered with text */
	PROMPT_GONE,   /* the question was closed while its prompt was open */
	PROMPT_FILTER
};

/* One of errand's commands, on one job. */
struct action {
	const char *command;
	job_id id;
	size_t question; /* the action is on this question of the job, unless it is 0 */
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

	enum prompt prompt;
	job_id subject;	 /* of the prompt, even if the selection has since moved */
	size_t question; /* the subject's question that the prompt answers */
	bool denies;	 /* what is typed is the reason for a denial */
	struct buffer typed;
	char *checkout; /* into which PROMPT_APPLY offers to apply */

	struct list filter;  /* words; see tree_add() */
	bool filter_changed; /* the tree must be read again */

	struct buffer message; /* clean; it stays until the next key */
	bool done;
};

/* NULL if there is no job. */
const struct job *dashboard_selected(const struct dashboard *dashboard);

/* The position of a job with an open question, the selected one first; or the tree's count. */
size_t dashboard_asker(const struct dashboard *dashboard);

/* Takes the tree over, and keeps the same job selected. */
void dashboard_update(struct dashboard *dashboard, struct tree *tree);
void dashboard_press(struct dashboard *dashboard, int key);
void dashboard_draw(struct dashboard *dashboard);
void dashboard_free(struct dashboard *dashboard);

#endif
