#include "parent/mcp/client.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "caller/agent_process.h"
#include "parent/mcp/message.h"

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

int client_identify(struct caller *caller, json_object *meta)
{
	const char *thread = message_text(meta, "threadId");

	if (!thread || !*thread || caller->inside.id || getenv("ERRAND_OWNER"))
		return 0;
	return caller_become(caller, arena_printf(&caller->arena, "codex:%s", thread));
}
