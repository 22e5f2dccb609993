/* Seeing to it that the spool has a runner whenever it needs one. */
#ifndef SPOOL_RUNNER_START_H
#define SPOOL_RUNNER_START_H

#include "os/process.h"
#include "spool/lock.h"

/*
 * The runner is this program, started with this argv[0] and the spool's path. It closes its stdout
 * once it is ready or finds another there; if it cannot start, it first writes why.
 */
#define SUMMON_NAME PROCESS_TITLE "runner"

/*
 * These go around any change that makes work. Between them there is a runner and it cannot leave,
 * so the work is seen even if the caller dies as soon as it has made it.
 */
int summon_begin(struct spool *spool);
void summon_end(struct spool *spool);

/* Starts a runner if there is none and the last did not leave on purpose. */
int summon_recover(struct spool *spool);

/* The same, for one that sleeps: the vigil is left on whichever runner there now is. */
int summon_watch(struct spool *spool, struct vigil *vigil);

/* Fails, with the remedy, if an agent CLI has marked the caller as confined. */
int summon_check_sandbox(void);

/* How the last runner left. */
enum rest {
	REST_NONE,   /* it died, or is still here */
	REST_IDLE,   /* with nothing to do */
	REST_STOPPED /* with jobs held, or told to go with pushes still pending */
};

/* For the runner: as it arrives, and as it leaves. */
enum rest summon_clear_rest(const struct spool *spool);
int summon_mark_rest(const struct spool *spool, enum rest rest);

#endif
