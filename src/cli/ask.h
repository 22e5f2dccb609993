/* Putting a job's question to the person at the terminal. */
#ifndef CLI_ASK_H
#define CLI_ASK_H

#include "cli/command.h"

/* Whether a person is there: this is the foreground process of a terminal, and no agent runs it. */
bool ask_is_possible(const struct call *call);

/*
 * Shows the job's open question and sends the answer that is typed. Returns 0 once the question is
 * closed, by whomever, and 1 if the person ends the input instead. Fails if `interrupt` becomes
 * readable. No other struct spool_watch may be open.
 */
int ask_person(struct call *call, job_id id, int interrupt);

#endif
