/* Whole reads and whole writes. Paths are relative to `directory`, which may be AT_FDCWD. */
#ifndef BASE_FILE_H
#define BASE_FILE_H

#include <stdbool.h>
#include <stddef.h>

#include "base/buffer.h"
#include "base/list.h"

/* Appends what is left of `fd`, or fails with EFBIG past `limit`. These two set only errno. */
int file_read_all(int fd, struct buffer *into, size_t limit);
int file_write_all(int fd, const void *bytes, size_t length);

/* Appends a whole file. On failure errno says why, and the message names the path. */
int file_read(int directory, const char *path, struct buffer *into, size_t limit);

/* Creates or overwrites a file of mode 0600. */
int file_write(int directory, const char *path, const void *bytes, size_t length, bool sync);

/* The same through PATH.new and a rename. The caller keeps other writers out. */
int file_replace(int directory, const char *path, const void *bytes, size_t length, bool sync);

int file_sync_directory(int directory, const char *path);

/* Like mkdir -p, with mode 0700. */
int file_make_directories(const char *path);

/* Adds a directory's names, but for "." and "..". A missing directory is an empty one. */
int file_list(int directory, const char *path, struct list *names);

/* Like rm -rf. It follows no link. */
int file_remove_tree(int directory, const char *path);

/* $VARIABLE/errand if that is set and absolute, else $HOME/FALLBACK/errand; NULL without a home. */
char *file_xdg_directory(const char *variable, const char *fallback);

/* The path as seen from the working directory, allocated; NULL if that is gone. */
char *file_absolute(const char *path);

/* Closes *fd unless it is -1, and makes it -1. For descriptors whose writes are not at stake. */
void file_close(int *fd);

#endif
