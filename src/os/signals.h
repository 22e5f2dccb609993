/* Signals as input to a poll loop: the self-pipe. A process has one such pipe. */
#ifndef OS_SIGNALS_H
#define OS_SIGNALS_H

#include <stdbool.h>

/*
 * Catches these signals (the list ends in 0), and unblocks them. Returns a descriptor that is
 * readable once any has come, or -1. A later call adds signals to the same pipe.
 */
int signals_catch(const int *signals);

/* Empties the pipe. Call it before signals_take(): the other order can lose a wake-up. */
void signals_drain(void);

/* Whether the signal has come since it was last taken. Clears it. */
bool signals_take(int signal);

/* Whether the signal has come since it was last taken. Does not clear it. */
bool signals_pending(int signal);

/* In a forked child that has closed its parent's pipe: lets signals_catch() make a new one. */
void signals_forget(void);

/* Every action becomes the default, and nothing is blocked. Safe between fork and exec. */
void signals_reset(void);

/* Ends the process by that signal, so that its parent sees the true cause. */
_Noreturn void signals_die(int signal);

#endif
