/* A settings file that is the person's own, and not errand's. */
#ifndef PARENT_SETUP_USERFILE_H
#define PARENT_SETUP_USERFILE_H

#include "base/buffer.h"

/* Appends the file's bytes unchanged, or nothing if it is missing. Fails unless it is text. */
int userfile_read(const char *file, struct buffer *text);

/* Replaces the file in one step, keeping its owner, its mode and any symbolic link to it. */
int userfile_write(const char *file, const struct buffer *text);

#endif
