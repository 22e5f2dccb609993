/* Agent CLIs as the parents of errand's commands, and what owner each of their sessions is. */
#ifndef OPS_HOST_H
#define OPS_HOST_H

#include "base/memory.h"
#include "base/process.h"

/* The owner that this ancestor of the caller's stands for, or NULL if it is no agent CLI. */
const char *host_owner(const struct process *process, struct arena *arena);

/* The same for a CLI whose sandbox hides it from its own commands; or NULL. */
const char *host_unseen_owner(struct arena *arena);

#endif
