/* Talk, on stderr. In the background that is the spool's log, whose lines are dated and signed. */
#ifndef BASE_LOG_H
#define BASE_LOG_H

#include "base/error.h"

/* How the title of each of errand's own background processes begins. */
#define PROCESS_TITLE "errand: "

/* From now on this process is known as `role`, in its title and in its log lines. */
void log_role(const char *format, ...) PRINTF_LIKE(1, 2);

/* One line, in one write, made safe for a terminal. */
void log_say(const char *format, ...) PRINTF_LIKE(1, 2);

/* Says why the last call failed. */
void log_error(void);

#endif
