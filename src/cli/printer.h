/* Printing notices in the form that was asked for: what wait, inbox, result and run -w share. */
#ifndef CLI_PRINTER_H
#define CLI_PRINTER_H

#include "agent/cli/agent_cli.h"
#include "cli/command.h"
#include "cli/progress_line.h"
#include "delivery/wait.h"

struct printer {
	struct call *call;
	const struct wait *wait; /* or NULL */
	bool repeat;		 /* results that were delivered before are wanted too */
	bool streamed;		 /* the result has been shown as it came */
	bool terse;	  /* like the command itself: no word on stderr of an ordinary ending */
	bool with_stderr; /* each job's stderr goes to stderr first */
	bool asks;	  /* questions are left to cli/ask.h */
	bool for_plugin;  /* a report is a line of JSON, and is worded for a model that has tools */

	struct progress_line line;
	size_t headings; /* how many results have been given a heading */

	/* The tally of the results to which a wait has given headings. */
	struct ids ended[URGENCY_COUNT];
	int64_t cost;
};

/* The agent CLI of which the owner is a conversation, or NULL. */
const struct agent_cli *printer_agent_cli(const struct call *call);

/*
 * The room of a Markdown report: --max-bytes; or, if the owner is a conversation of an agent CLI,
 * what that CLI takes from a hook, which is less than it shows of a shell command's output.
 */
struct room printer_room(const struct call *call);

struct receiver printer_receiver(struct printer *printer);

/* Prints the notices without delivering them. `context` is a printer. */
int printer_take(void *context, const struct notice *notices, size_t count);

/*
 * Runs the wait, with a line of progress if it is long and stderr is a terminal. Returns the exit
 * status.
 */
int printer_wait(struct printer *printer, struct wait *wait);

/* Prints the job as JSON, if that is the format. */
int printer_job(struct call *call, job_id id);

/* Says on stderr that jobs run for others, if any do. */
void printer_others(const struct call *call, size_t count);

#endif
