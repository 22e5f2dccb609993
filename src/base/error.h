/*
 * Why the last call failed.
 *
 * A function that can fail returns -1 or NULL after leaving its cause here. Callers pass the
 * failure up, and the outermost one reports it. A message is one line: what went wrong, then "; "
 * and a remedy.
 */
#ifndef BASE_ERROR_H
#define BASE_ERROR_H

#include "base/memory.h"

/* The three functions that set the message return -1 and leave errno unchanged. */
int error_set(const char *format, ...) PRINTF_LIKE(1, 2);

/* Sets the message, followed by errno's text and a remedy if that error has an obvious one. */
int error_system(const char *format, ...) PRINTF_LIKE(1, 2);

/* Puts "CONTEXT: " before the present message. */
int error_wrap(const char *format, ...) PRINTF_LIKE(1, 2);

/* Valid until the next failure. It may hold users' text: show it through text_clean(). */
const char *error_message(void);

#endif
