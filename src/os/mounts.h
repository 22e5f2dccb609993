/* The file system that a sandboxed command sees, as options for bubblewrap. */
#ifndef OS_MOUNTS_H
#define OS_MOUNTS_H

#include "os/sandbox.h"

/* For a command that starts in `directory`. A path that does not exist now is left out. */
void mounts_add_options(struct list *argv, const struct sandbox *sandbox, const char *directory);

/* Adds the path of each Unix socket that is bound in this network namespace. */
void mounts_list_sockets(struct list *paths);

#endif
