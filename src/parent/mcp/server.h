/* The MCP server: one loop that reads stdin, alone writes stdout, and never waits on the spool. */
#ifndef PARENT_MCP_SERVER_H
#define PARENT_MCP_SERVER_H

/* Serves until the client leaves, and leaves no process. `owner` is --owner, or NULL. */
int server_run(const char *owner);

#endif
