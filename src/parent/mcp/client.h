/* What the server has to find out about the agent CLI that started it. */
#ifndef PARENT_MCP_CLIENT_H
#define PARENT_MCP_CLIENT_H

#include "base/json.h"
#include "caller/caller.h"

/*
 * If the parent is an agent CLI, takes the variables that it has and this process lacks. Without
 * them the server would have another spool than the CLI's shell commands, and its jobs no keys.
 */
void client_restore_environment(void);

/* Makes the codex thread in a call's `_meta` the owner, unless a job or ERRAND_OWNER names one. */
int client_identify(struct caller *caller, json_object *meta);

#endif
