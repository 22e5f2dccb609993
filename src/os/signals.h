/* Signals as input to a poll loop: the self-pipe. A process has one. */
#ifndef OS_SIGNALS_H
#define OS_SIGNALS_H

#include <stdbool.h>

/*
 * Catches these signals (the list ends in 0), and unblocks them. Returns a descriptor that is
 * readable once any has come, or -1. A later call adds to the first.
 */
int signals_catch(const int *signals);

/* Empties the pipe. Call it before asking which came, or one could be left with no wake-up. */
void signals_drain(void);

/* Whether this one has come since it was last asked for; and the same without taking it. */
bool signals_take(int signal);
bool signals_pending(int signal);

/* For a child that has closed its parent's pipe and will want its own. */
void signals_forget(void);

/* Every action becomes the default, and nothing is blocked. Safe between fork and exec. */
void signals_reset(void);

/* Ends the process by that signal, so that its parent sees the true cause. */
_Noreturn void signals_die(int signal);

#endif
