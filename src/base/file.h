/* Whole reads and whole writes. Paths are relative to `directory`, which may be AT_FDCWD. */
#ifndef BASE_FILE_H
#define BASE_FILE_H

#include <stdbool.h>
#include <stddef.h>

#include "base/buffer.h"
#include "base/list.h"

/*
 * file_read_all() appends the rest of `fd`, and fails with EFBIG past `limit` bytes. On failure
 * both functions set errno and no error message.
 */
int file_read_all(int fd, struct buffer *into, size_t limit);
int file_write_all(int fd, const void *bytes, size_t length);

/* Appends a whole file. On failure errno says why, and the message names the path. */
int file_read(int directory, const char *path, struct buffer *into, size_t limit);

/* Creates or overwrites a file of mode 0600. */
int file_write(int directory, const char *path, const void *bytes, size_t length, bool sync);

/*
 * Replaces a file atomically, by writing PATH.new and renaming it. The caller keeps other writers
 * out.
 */
int file_replace(int directory, const char *path, const void *bytes, size_t length, bool sync);

int file_sync_directory(int directory, const char *path);

/* Like mkdir -p, with mode 0700. */
int file_make_directories(const char *path);

/* Adds the names in a directory, except "." and "..". A missing directory counts as empty. */
int file_list(int directory, const char *path, struct list *names);

/* Like rm -rf. Symbolic links are removed, not followed. */
int file_remove_tree(int directory, const char *path);

/*
 * Returns $VARIABLE/errand if the variable is an absolute path, else $HOME/FALLBACK/errand,
 * allocated. Returns NULL if HOME is needed and unset.
 */
char *file_xdg_directory(const char *variable, const char *fallback);

/* Returns the path made absolute, allocated. Fails if the working directory no longer exists. */
char *file_absolute(const char *path);

/*
 * Closes *fd unless it is -1, and sets it to -1. Errors are ignored, so use close() where a late
 * write error matters.
 */
void file_close(int *fd);

#endif
