/* One descriptor for each subcommand, from which its parsing, help and completion follow. */
#ifndef CLI_COMMAND_H
#define CLI_COMMAND_H

#include "caller/caller.h"
#include "config/flag.h"

/* errand's own exit statuses. Any other is a job's. */
enum {
	EXIT_ASKED = 123,
	EXIT_TIMED_OUT = 124,
	EXIT_REFUSED = 125,
	EXIT_NOTHING = 127
};

enum format {
	FORMAT_TEXT,
	FORMAT_JSON,
	FORMAT_MARKDOWN
};

/* A command line, parsed. */
struct call {
	const struct command *command;
	struct list operands;
	enum format format;
	struct caller caller;

	struct given {
		const struct flag *flag;
		const char *text;
		int64_t number;
	} * given;
	size_t given_count;
};

#define OPERANDS_ANY SIZE_MAX

struct command {
	const char *name;
	const char *synopsis; /* what follows the name; lines are other forms */
	const char *summary;
	const struct flag *flags; /* beside the common ones; may be NULL */
	bool run_options;	  /* it also takes those of ops/run_options.h */

	size_t least, most; /* operands */
	enum value operand;
	bool runs_program; /* its first operand ends its own options */

	bool own_groups;  /* it expands @GROUP itself */
	bool scoped;	  /* it takes -A */
	bool lists;	  /* it allows -A even inside a job */
	bool markdown;	  /* it takes --format markdown, and with that --max-bytes */
	bool cuts_text;	  /* it takes --max-bytes in every format */
	bool no_spool;	  /* it opens the spool itself, if it needs to */
	bool no_recovery; /* it does not restart a dead runner first */
	bool way_out;	  /* it stops or removes jobs, so it must not wait for a lock in silence */
	bool hidden;

	/* Returns the exit status, or -1 to have the last error reported. */
	int (*run)(struct call *call);
};

#endif
