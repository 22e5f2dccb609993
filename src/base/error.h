/*
 * Why the last call failed.
 *
 * A function that can fail returns -1 or NULL after leaving its cause here. The cause is reported
 * once, by whoever is at the top. A message is one line: what went wrong, then "; " and a remedy.
 */
#ifndef BASE_ERROR_H
#define BASE_ERROR_H

#include "base/memory.h"

/* Each of these returns -1 and leaves errno as it found it. */
int error_set(const char *format, ...) PRINTF_LIKE(1, 2);

/* Adds errno's text, and a remedy for the errors that have an obvious one. */
int error_system(const char *format, ...) PRINTF_LIKE(1, 2);

/* Puts "CONTEXT: " before the present message. */
int error_wrap(const char *format, ...) PRINTF_LIKE(1, 2);

/* Valid until the next failure. It may hold users' text: show it through text_clean(). */
const char *error_message(void);

#endif
