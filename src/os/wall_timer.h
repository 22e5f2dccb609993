/* A timer on the wall clock, which unlike a poll's timeout also runs while the machine sleeps. */
#ifndef OS_WALL_TIMER_H
#define OS_WALL_TIMER_H

#include "base/clock.h"

/* Returns a descriptor, or -1. */
int wall_timer_open(void);

/* The descriptor is readable from that time on, until it is set again. NEVER turns it off. */
void wall_timer_set(int fd, msec at);

#endif
