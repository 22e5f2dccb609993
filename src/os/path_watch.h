/*
 * Protecting paths after the fact. No mount can protect a path that is missing, or a symbolic link
 * itself, so those are compared before and after a command.
 */
#ifndef OS_PATH_WATCH_H
#define OS_PATH_WATCH_H

#include <stdbool.h>

#include "base/list.h"

/* A zeroed watch is empty. */
struct path_watch {
	struct list paths;
	struct list targets; /* of each path that is a link; "" for one that is missing */
};

/* Does nothing unless the path is missing or a link. An empty directory counts as missing. */
void path_watch_add(struct path_watch *watch, const char *path);

/*
 * Renames each path that has appeared or changed to PATH.refused, and says so on stderr. That loses
 * nothing, even if the person has just made the file. Frees the watch.
 * Returns whether any had changed; the error message then describes the last.
 */
bool path_watch_end(struct path_watch *watch);

#endif
