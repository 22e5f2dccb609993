/* Who is asking, and of which spool. Every operation takes one of these. */
#ifndef CALLER_CALLER_H
#define CALLER_CALLER_H

#include <sys/types.h>

#include "job/job.h"
#include "spool/spool.h"

#define OWNER_NOBODY "nobody"

enum {
	OWNER_NAME_LIMIT = 1024
};

struct caller {
	struct settings settings;
	struct spool spool;

	const char *owner;  /* NULL is nobody */
	bool all;	    /* -A: every owner's jobs are in scope */
	bool all_terminals; /* without an owner, reach the jobs of every terminal */
	bool restricted;    /* a client of errand mcp, whose tools have less than full access */
	struct job inside;  /* the job that the caller runs in; its id is 0 if there is none */
	mode_t umask;	    /* the caller's; the process's own is made 077 */

	const char *terminal; /* NULL until caller_terminal() has worked it out */
	struct arena arena;
};

/*
 * Reads the settings, opens the spool and works out the caller; `owner` is --owner, or NULL. It
 * does not recover the spool: see runner_recover(). Call caller_close() even after a failure.
 */
int caller_open(struct caller *caller, const char *owner);
void caller_close(struct caller *caller);

/* Acts as another owner from now on. Refused inside a job. */
int caller_become(struct caller *caller, const char *owner);

/* The caller's terminal session, in the form of spec.terminal. */
const char *caller_terminal(struct caller *caller);

/* Whether the job was started from that session, or from none that is on record. */
bool caller_shares_terminal(struct caller *caller, const struct job *job);

/*
 * The most access that the caller may give a job. That is the access of the job that it runs in, or
 * `read` for a conversation that can only read or plan. ACCESS_UNSET means no limit.
 */
enum access caller_access(const struct caller *caller);

/*
 * Fails if the caller is an agent that may not run commands. What errand runs for it is outside
 * its CLI's checks, and so must not be a way around them.
 */
int caller_check_may_execute(const struct caller *caller, const char *what);

/* Fails if `inside`, the job that the caller runs in, is being cancelled. */
int caller_check_not_cancelled(const struct job *inside);

/* Adds the caller's environment. */
void caller_environment(struct list *environment);

#endif
