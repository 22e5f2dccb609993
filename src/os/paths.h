/* Questions about paths. */
#ifndef OS_PATHS_H
#define OS_PATHS_H

#include <stdbool.h>

#include "base/list.h"

/* Whether `path` is `directory` or lies under it. It compares text, and follows no link. */
bool paths_within(const char *path, const char *directory);
bool paths_within_any(const char *path, const struct list *directories);

/*
 * Where the program is, by the directories of `search`, a value of PATH; allocated, or NULL.
 * A program that lies within one of `avoid`, which may be NULL, is passed over.
 */
char *paths_find_program(const char *program, const char *search, const struct list *avoid);

/* The target of a symbolic link, allocated; NULL if `path` is not one. */
char *paths_read_link(const char *path);

#endif
