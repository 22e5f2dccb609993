/* Finds in the words of an error when a usage limit ends. */
#ifndef AGENT_DRIVER_RESET_TIME_H
#define AGENT_DRIVER_RESET_TIME_H

#include "base/clock.h"

/*
 * Returns a time on the wall clock that is later than `now`, or 0 if the text names none.
 * A time of day with no zone of its own is read in `zone`: the CLI's value of TZ, or NULL if it had
 * none. A time given to the minute stands for the end of that minute.
 */
msec reset_time_find(const char *text, msec now, const char *zone);

#endif
