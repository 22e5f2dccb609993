#include "agent/cli/agent_cli.h"

#include "base/text.h"

const struct agent_cli *const agent_clis[] = {
	&claude_cli, &opencode_cli, &codex_cli, &gemini_cli, &pi_cli, &omp_cli, NULL,
};

const struct agent_cli *agent_cli_find(const char *name)
{
	for (const struct agent_cli *const *cli = agent_clis; *cli; cli++)
		if (text_equal((*cli)->name, name))
			return *cli;
	return NULL;
}

const struct agent_cli *agent_cli_of_client(const char *client_name)
{
	for (const struct agent_cli *const *cli = agent_clis; client_name && *cli; cli++) {
		const char *rest = text_after(client_name, (*cli)->client_name);

		if (rest && (!*rest || *rest == '-'))
			return *cli;
	}
	return NULL;
}

enum hook_kind agent_cli_hook_kind(const struct agent_cli *cli, const char *event)
{
	for (const struct hook_event *known = cli->hooks.events; known && known->name; known++)
		if (text_equal(known->name, event))
			return known->kind;
	return HOOK_OTHER;
}
