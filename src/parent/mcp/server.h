/* The MCP server: one loop that reads stdin, alone writes stdout, and never waits on the spool. */
#ifndef PARENT_MCP_SERVER_H
#define PARENT_MCP_SERVER_H

#include "parent/mcp/client.h"

/* Serves until the client leaves, and leaves no process. */
int server_run(struct client client);

#endif
