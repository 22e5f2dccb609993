/* The completions of one word. Each is a line: the text, a tab and a description. */
#ifndef CMD_CANDIDATES_H
#define CMD_CANDIDATES_H

#include "cli/command.h"

struct candidates {
	const char *word;
	size_t prefix_length; /* length of the word's fixed prefix, such as "--agent=" or "1," */
	bool takes_many;      /* several jobs may go here, and so may a @GROUP */
	struct buffer out;
};

/* Adds `text`, if it completes the word and has no control character. `note` may be NULL. */
void candidates_add(struct candidates *candidates, const char *text, const char *note);

/* Adds the words of the first a|b|c in `text`. */
void candidates_add_choices(struct candidates *candidates, const char *text);

/* Adds the known values of that kind: jobs, agents, pools and so on. The spool is only read. */
void candidates_add_known(struct candidates *candidates, struct call *call, enum value value);

#endif
