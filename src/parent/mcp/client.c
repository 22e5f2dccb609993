#include "parent/mcp/client.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "caller/agent_process.h"

enum {
	/* For a client that errand does not know. The shortest known timeout is 30 s. */
	DEFAULT_WAIT = 20 * SECOND,
	DEFAULT_BYTES = 64 * 1024
};

static const struct agent_cli *cli_of(const struct client *client, const struct message *call)
{
	if (!call->stateless)
		return client->cli;
	return agent_cli_of_client(
		jsonrpc_text(json_get(call->meta, MCP_META "clientInfo"), "name"));
}

struct client_limits client_limits(const struct client *client, const struct message *call)
{
	const struct agent_cli *cli = cli_of(client, call);
	struct client_limits limits = { .room.bytes = DEFAULT_BYTES, .wait = DEFAULT_WAIT };

	if (cli) {
		bool extended = cli->limits.progress_time &&
				jsonrpc_is_id(json_get(call->meta, "progressToken"));

		limits.room = (struct room){ cli->limits.tool_bytes, cli->limits.tool_lines };
		limits.wait = extended ? cli->limits.progress_time : cli->limits.tool_time;
		limits.structured = cli->limits.hides_structured;
	}
	if (client->max_bytes)
		limits.room = (struct room){ .bytes = client->max_bytes };
	if (client->max_wait)
		limits.wait = client->max_wait;
	limits.structured = limits.structured || client->structured;
	return limits;
}

void client_restore_environment(void)
{
	struct list environment = { 0 };
	struct arena arena = { 0 };
	struct process parent;

	if (process_read(getppid(), &parent) && agent_process_owner(&parent, &arena))
		process_environment(parent.pid, &environment);
	for (size_t i = 0; i < environment.count; i++) {
		char *name = environment.items[i], *equals = strchr(name, '=');

		if (equals) {
			*equals = '\0';
			setenv(name, equals + 1, false);
		}
	}
	list_free(&environment);
	arena_free(&arena);
}

/* A model could write this argument itself, so only a conversation of the same CLI is accepted. */
static int become_conversation(struct caller *caller, const struct agent_cli *cli,
			       const char *conversation)
{
	const char *rest = cli ? text_after(conversation, cli->name) : NULL;

	if (!rest || rest[0] != ':' || !rest[1])
		return error_set("'" CLIENT_CONVERSATION "' is for errand's plugin to set, to a "
				 "conversation of this client's; leave it out");
	return caller_become(caller, conversation);
}

int client_identify(const struct client *client, struct caller *caller, const struct message *call)
{
	json_object *arguments = json_get(call->params, "arguments");
	const char *conversation = jsonrpc_text(arguments, CLIENT_CONVERSATION);
	const char *thread = jsonrpc_text(call->meta, "threadId");

	if (client->owner || caller->inside.id || getenv("ERRAND_OWNER"))
		return 0;
	if (thread && *thread)
		return caller_become(caller, arena_printf(&caller->arena, "codex:%s", thread));
	return conversation ? become_conversation(caller, cli_of(client, call), conversation) : 0;
}
