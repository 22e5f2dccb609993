#include <unistd.h>

#include "base/log.h"
#include "cli/call.h"
#include "cmd/table.h"
#include "parent/mcp/client.h"
#include "parent/mcp/server.h"

enum {
	LONGEST_WAIT = DAY
};

static int run(struct call *call)
{
	struct client client = { .owner = call_text(call, "owner"),
				 .max_bytes = (size_t)call_number(call, "max-bytes", 0),
				 .max_wait = call_number(call, "max-wait", 0),
				 .structured = call_has(call, "structured") };

	if (call_has(call, "max-bytes") &&
	    (client.max_bytes < 2 * ROOM_LEAST || client.max_bytes > ROOM_DEFAULT))
		return call_misuse(call, "--max-bytes must be from 2K to 4M");
	if (call_has(call, "max-wait") &&
	    (client.max_wait < SECOND || client.max_wait > LONGEST_WAIT))
		return call_misuse(call, "--max-wait must be from 1s to 1d");
	if (isatty(STDIN_FILENO))
		log_say("waiting for an MCP client's messages on stdin; "
			"errand setup registers this server with an agent CLI");
	client_restore_environment();
	return server_run(client);
}

static const struct flag flags[] = {
	{ "max-bytes", 0, VALUE_SIZE, "N", "the longest answer that the client shows uncut" },
	{ "max-wait", 0, VALUE_DURATION, "D", "how long the client lets a call block" },
	{ "structured", 0, VALUE_NONE, NULL, "add structuredContent, whatever the client" },
	{ 0 },
};

const struct command mcp_command = {
	.name = "mcp",
	.synopsis = "[OPTION...]",
	.summary = "Offer agents to an MCP client, on stdin and stdout",
	.flags = flags,
	.no_spool = true,
	.run = run,
};
