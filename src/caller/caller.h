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

struct session {
	struct settings settings;
	struct spool spool;

	const char *owner; /* NULL is nobody */
	bool all;	   /* the scope is lifted */
	struct job inside; /* the job that the caller runs in; its id is 0 if there is none */
	mode_t umask;	   /* the caller's; the process's own is made 077 */

	const char *terminal;
	struct arena arena;
};

/*
 * Reads the settings, opens the spool and works out the caller; `owner` is --owner, or NULL. It
 * does not recover the spool: see summon_recover(). Even on failure the session can be closed.
 */
int session_open(struct session *session, const char *owner);
void session_close(struct session *session);

/* Speaks for another owner from now on. Refused inside a job. */
int session_become(struct session *session, const char *owner);

/* The caller's terminal session, as a job's spec has it; and whether a job's is that one. */
const char *session_terminal(struct session *session);
bool session_shares_terminal(struct session *session, const struct job *job);

/*
 * Fails if the caller is an agent that may not run commands. What errand runs for it is outside
 * its CLI's checks, and so must not be a way around them.
 */
int session_check_may_execute(const struct session *session, const char *what);

/* Fails if that job, which the caller runs in, is being cancelled. */
int session_check_not_cancelled(const struct job *inside);

/* Adds the caller's environment. */
void session_environment(struct list *environment);

#endif
