/* The file system that a sandboxed command sees, as options for bubblewrap. */
#ifndef OS_MOUNTS_H
#define OS_MOUNTS_H

#include "os/sandbox.h"

/* Looks at the paths as they are now. One that does not exist is left out. */
void mounts_add_options(struct list *argv, const struct sandbox *sandbox);

#endif
