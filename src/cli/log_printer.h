/* Showing a job's output: as it is, as a transcript, or as JSON lines. */
#ifndef CLI_LOG_PRINTER_H
#define CLI_LOG_PRINTER_H

#include "cli/command.h"
#include "ops/follow.h"

struct log_printer {
	struct follow follow; /* `take` and `context` are filled in by log_printer_run() */
	bool raw;	      /* print an agent's raw events instead of a transcript */
	bool apart;	      /* copy the job's stderr to stderr, unchanged */
};

int log_printer_run(const struct log_printer *printer, struct call *call);

#endif
