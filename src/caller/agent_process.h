/* Agent CLIs as the parents of errand's commands, and what owner each of their sessions is. */
#ifndef CALLER_AGENT_PROCESS_H
#define CALLER_AGENT_PROCESS_H

#include "base/memory.h"
#include "os/process.h"

/* The owner that this ancestor of the caller's stands for, or NULL if it is no agent CLI. */
const char *agent_process_owner(const struct process *process, struct arena *arena);

/* The owner that a CLI's variables name, for when its sandbox hides the CLI itself; or NULL. */
const char *agent_process_hidden_owner(struct arena *arena);

/* The nearest agent CLI above the caller. */
struct agent_process {
	const char *name; /* NULL if there is none */
	pid_t pid;
	bool by_process; /* the CLI does not tell its commands which conversation they are in */
	bool guest; /* the CLI inherited `owner` from another CLI, and must leave its notices alone
		     */
};

struct agent_process agent_process_find(const char *owner);

#endif
