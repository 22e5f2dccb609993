/* The tool that lists what `run` can start: agents. */
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "ops/agent_resolve.h"
#include "parent/mcp/bounds.h"
#include "parent/mcp/invocation.h"
#include "view/phrase.h"

enum {
	DESCRIPTION_LIMIT = 400,
	CLOSING_BYTES = 200
};

/* Two lists of the same length. */
struct agents {
	struct list names, descriptions;
};

static void add_agent(void *context, const struct definition *agent)
{
	struct agents *agents = context;
	const char *about = agent->error ? agent->error : agent->description;
	struct buffer name = { 0 };

	phrase_quote(&name, VOICE_TOOLS, agent->name ? agent->name : agent->path);
	buffer_add_text(&name, agent->error ? " cannot be used" : "");
	list_add_owned(&agents->names, buffer_take(&name));
	list_add_owned(&agents->descriptions, text_clean(about ? about : ""));
}

static void add_line(struct buffer *out, const struct agents *agents, size_t i, size_t limit)
{
	const char *about = agents->descriptions.items[i];
	size_t length = text_cut(about, strlen(about), limit);

	buffer_printf(out, "- %s", agents->names.items[i]);
	if (length)
		buffer_printf(out, ": %.*s%s", (int)length, about, about[length] ? "..." : "");
	buffer_add_char(out, '\n');
}

/* Replaces `out` with as many lines as fit. Returns how many agents that leaves out. */
static size_t render(struct buffer *out, const struct agents *agents, struct room room,
		     size_t limit)
{
	size_t budget = room_budget(room) - CLOSING_BYTES, listed = 0;
	struct buffer line = { 0 };

	buffer_truncate(out, 0);
	buffer_add_text(out, "## Agents\n\n");
	for (; listed < agents->names.count; listed++) {
		buffer_truncate(&line, 0);
		add_line(&line, agents, listed, limit);
		if (!room_spend(&budget, room_cost(room, &line)))
			break;
		buffer_add(out, line.data, line.length);
	}
	buffer_free(&line);
	return agents->names.count - listed;
}

/* Descriptions are shortened, and then dropped, before any name is left out. */
static int list_agents(struct invocation *invocation)
{
	const char *asked = tool_text(invocation->arguments, "directory");
	const char *directory = bounds_directory(&invocation->caller, asked ? asked : ".");
	struct agents agents = { 0 };
	size_t limit = DESCRIPTION_LIMIT, left_out;

	if (!directory)
		return -1;
	agent_each(directory, add_agent, &agents);
	while ((left_out = render(&invocation->text, &agents, invocation->limits.room, limit)) &&
	       limit)
		limit = limit > DESCRIPTION_LIMIT / 16 ? limit / 2 : 0;
	if (left_out)
		buffer_printf(&invocation->text, "- and %zu more, which `errand agents` lists\n",
			      left_out);
	list_free(&agents.names);
	list_free(&agents.descriptions);
	return 0;
}

static const struct parameter agents_parameters[] = {
	{ "directory", PARAMETER_TEXT, false, "Those on offer in this directory of the project." },
	{ 0 },
};

const struct tool agents_tool = {
	.name = "agents",
	.description = "List the agents that `run` takes, and what each is for.",
	.parameters = agents_parameters,
	.read_only = true,
	.local = true,
	.run = list_agents,
};
