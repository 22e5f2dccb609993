#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
#include "base/log.h"
#include "cmd/table.h"
#include "ops/agent_resolve.h"
#include "view/table.h"

struct page {
	enum format format;
	struct table *table;
	struct buffer out;
};

static void add(void *context, const struct definition *agent)
{
	struct page *page = context;

	if (agent->error) {
		log_say("%s", agent->error);
	} else if (page->format == FORMAT_JSON) {
		json_object *object = json_new_object();

		json_set_text(object, "name", agent->name);
		json_set_text(object, "description", agent->description);
		json_set_text(object, "path", agent->path);
		json_set_text(object, "driver",
			      agent->driver ? agent->driver : agent->folder_driver);
		json_set_text(object, "model", agent->model);
		json_set_text(object, "access", access_names[agent->access]);
		json_set(object, "tools", NULL);
		if (agent->narrowed)
			json_set_list(object, "tools", list_view(&agent->tools));
		json_set_list(object, "denied_tools", list_view(&agent->denied_tools));
		json_print_line(&page->out, object);
	} else {
		table_add(page->table, COLOUR_BOLD, agent->name);
		table_add(page->table, COLOUR_NONE, agent->description);
		table_add(page->table, COLOUR_DIM, agent->path);
	}
}

static int run(struct call *call)
{
	static const struct column columns[] = {
		{ .heading = "NAME" },
		{ .heading = "DESCRIPTION", .elastic = true },
		{ .heading = "PATH", .optional = true, .spare = true },
	};
	const char *asked = call_text(call, "directory");
	struct style style = style_of(STDOUT_FILENO);

	if (asked && chdir(asked) < 0)
		return error_system("cannot use the directory %s", asked);

	char *directory = file_absolute(".");

	if (!directory)
		return -1;

	struct page page = { call->format, table_new(columns, COUNT_OF(columns)), { 0 } };

	agent_each(directory, add, &page);
	table_finish(page.table, &page.out, &style);
	free(directory);
	return stdout_finish(&page.out);
}

static const struct flag flags[] = {
	{ "directory", 'C', VALUE_DIRECTORY, "DIR", "those on offer there" },
	{ 0 },
};

const struct command agents_command = {
	.name = "agents",
	.synopsis = "[OPTION...]",
	.summary = "List the agents on offer",
	.flags = flags,
	.no_session = true,
	.run = run,
};
