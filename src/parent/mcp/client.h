/* What the server has to find out about the agent CLI that started it. */
#ifndef PARENT_MCP_CLIENT_H
#define PARENT_MCP_CLIENT_H

#include "agent/cli/agent_cli.h"
#include "caller/caller.h"
#include "parent/mcp/message.h"
#include "view/room.h"

/* A plugin adds this argument to a call. No tool lists it. */
#define CLIENT_CONVERSATION "_conversation"

/* What the server's options say, and what `initialize` has said. Zero means not known. */
struct client {
	const char *owner;
	size_t max_bytes;
	msec max_wait;
	bool structured;

	const struct agent_cli *cli;
};

/* What the client accepts in answer to one call. */
struct client_limits {
	struct room room;
	msec wait;	 /* how long the call may block */
	bool structured; /* structuredContent is welcome, and will not reach the model */
};

struct client_limits client_limits(const struct client *client, const struct message *call);

/*
 * If the parent is an agent CLI, takes the variables that it has and this process lacks. Without
 * them the server would have another spool than the CLI's shell commands, and its jobs no keys.
 */
void client_restore_environment(void);

/* Makes the call's conversation the owner, unless a job, --owner or ERRAND_OWNER names one. */
int client_identify(const struct client *client, struct caller *caller, const struct message *call);

#endif
