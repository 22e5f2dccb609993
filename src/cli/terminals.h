/* --all-terminals, and what `wait` and `cancel --all` say without it. */
#ifndef CLI_TERMINALS_H
#define CLI_TERMINALS_H

#include "cli/call.h"

#define TERMINALS_FLAG                                                                             \
	{                                                                                          \
		"all-terminals", 0, VALUE_NONE, NULL, "also your jobs from other terminals"        \
	}

/* Says on stderr how many unsettled jobs were left out for being another terminal's, if any. */
void terminals_say_left_out(struct call *call);

#endif
