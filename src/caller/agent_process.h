/* Agent CLIs as the parents of errand's commands, and what owner each of their sessions is. */
#ifndef CALLER_AGENT_PROCESS_H
#define CALLER_AGENT_PROCESS_H

#include "agent/cli/agent_cli.h"
#include "base/memory.h"
#include "os/process.h"

/* The owner that this ancestor of the caller's stands for, or NULL if it is no agent CLI. */
const char *agent_process_owner(const struct process *process, struct arena *arena);

/* The owner that a CLI's variables name, for when its sandbox hides the CLI itself; or NULL. */
const char *agent_process_hidden_owner(struct arena *arena);

/* The nearest agent CLI above the caller. */
struct agent_process {
	const struct agent_cli *cli; /* NULL if there is none */
	pid_t pid;

	/* The CLI inherited `owner` from another CLI, and must leave its notices alone. */
	bool guest;
};

struct agent_process agent_process_find(const char *owner);

/* The owner that stands for the process itself, when no conversation is known: CLI:PID-STAMP. */
const char *agent_process_name(const struct agent_process *process, struct arena *arena);

#endif
