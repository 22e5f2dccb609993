/* Agent CLIs as the parents of errand's commands, and what owner each of their sessions is. */
#ifndef CALLER_AGENT_PROCESS_H
#define CALLER_AGENT_PROCESS_H

#include "base/memory.h"
#include "os/process.h"

/* The owner that this ancestor of the caller's stands for, or NULL if it is no agent CLI. */
const char *host_owner(const struct process *process, struct arena *arena);

/* The same for a CLI whose sandbox hides it from its own commands; or NULL. */
const char *host_unseen_owner(struct arena *arena);

/* The nearest agent CLI above the caller. */
struct host_sighting {
	const char *name; /* NULL if there is none */
	pid_t pid;
	bool by_process; /* it does not tell its commands which session they are in */
	bool guest;	 /* it has inherited `owner` from another CLI, whose notices those are */
};

struct host_sighting host_locate(const char *owner);

#endif
