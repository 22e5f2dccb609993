#include <unistd.h>

#include "base/log.h"
#include "cli/call.h"
#include "cmd/table.h"
#include "parent/mcp/client.h"
#include "parent/mcp/server.h"

static int run(struct call *call)
{
	if (isatty(STDIN_FILENO))
		log_say("waiting for an MCP client's messages on stdin; "
			"errand setup registers this server with an agent CLI");
	client_restore_environment();
	return server_run(call_text(call, "owner"));
}

const struct command mcp_command = {
	.name = "mcp",
	.synopsis = "",
	.summary = "Offer agents to an MCP client, on stdin and stdout",
	.no_session = true,
	.run = run,
};
