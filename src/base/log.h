/*
 * Messages on stderr. A background process's stderr is the spool's log, where each line starts with
 * the time and the process's role.
 */
#ifndef BASE_LOG_H
#define BASE_LOG_H

#include "base/error.h"
#include "base/list.h"

/* How the title of each of errand's own background processes begins. */
#define PROCESS_TITLE "errand: "

/* Sets the role, such as "runner", that this process shows in its title and its log lines. */
void log_role(const char *format, ...) PRINTF_LIKE(1, 2);

/* Prints one line with a single write(), with control characters removed. */
void log_say(const char *format, ...) PRINTF_LIKE(1, 2);

/* Prints each item as a line. */
void log_each(const struct list *lines);

/* Prints error_message(). */
void log_error(void);

#endif
