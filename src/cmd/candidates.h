/* What could be meant by the word that is being completed, as lines of TEXT, a tab and a note. */
#ifndef CMD_CANDIDATES_H
#define CMD_CANDIDATES_H

#include "cli/command.h"

struct candidates {
	const char *word;
	size_t settled; /* how much of it is not in question: "--agent=", or "1," */
	struct buffer out;
};

/* Unless it does not fit the word, or has a control character. The note may be NULL. */
void candidates_add(struct candidates *candidates, const char *text, const char *note);

/* Adds the words of the first a|b|c in `text`. */
void candidates_add_choices(struct candidates *candidates, const char *text);

/* Adds the jobs, agents, pools or whatever else it is that errand knows. It changes nothing. */
void candidates_add_known(struct candidates *candidates, struct call *call, enum value value);

#endif
