/* Showing a job's output: as it is, as a transcript, or as JSON lines. */
#ifndef CLI_LOG_PRINTER_H
#define CLI_LOG_PRINTER_H

#include "cli/command.h"
#include "ops/follow.h"

struct log_printer {
	struct follow follow; /* but for its callback */
	bool raw;	      /* an agent's events, and not a transcript of them */
	bool apart;	      /* the job's stderr goes to stderr, as it is */
};

int log_printer_run(const struct log_printer *printer, struct call *call);

#endif
