/* Text from the command line and from stdin. */
#ifndef CLI_STDIN_H
#define CLI_STDIN_H

#include "base/buffer.h"
#include "base/list.h"

/* Appends all of stdin. Past the limit it fails, calling the text `what`. */
int stdin_read(struct buffer *into, size_t limit, const char *what);

/*
 * Makes a message of the words from `first` on, joined by spaces. A last word "-" stands for stdin,
 * which then follows after a blank line.
 */
int stdin_message(struct buffer *into, struct list_view words, size_t first);

#endif
