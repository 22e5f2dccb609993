#include <stdlib.h>
#include <unistd.h>

#include "agent/definition/grant.h"
#include "base/file.h"
#include "base/log.h"
#include "base/text.h"
#include "cmd/table.h"
#include "keeper/confine.h"
#include "ops/agent_resolve.h"
#include "view/table.h"

struct page {
	enum format format;
	struct table *table;
	struct buffer out;
	const char *directory;
	struct settings settings;
	bool can_confine;      /* without that, a job below full access has no shell */
	struct driver *driver; /* the one used last, since many definitions share it */
};

static const struct driver *find_driver(struct page *page, const struct definition *agent)
{
	const char *name = grant_driver(agent, page->settings.agent.driver);

	if (name && page->driver && text_equal(driver_traits(page->driver)->name, name))
		return page->driver;
	driver_free(page->driver);
	page->driver = name ? driver_load(name) : NULL;
	return page->driver;
}

/* What the agent will not get from `errand run -a NAME` with no other option. */
static void find_shortfall(struct page *page, const struct definition *agent,
			   struct shortfall *shortfall)
{
	struct list tools = { 0 };

	grant_tools(agent, &tools);

	struct list_view allowed = list_view(&tools), denied = list_view(&agent->denied_tools);
	struct driver_request request = {
		.access = page->settings.agent.access,
		.tools = agent->narrowed ? &allowed : NULL,
		.denied_tools = &denied,
		.directory = page->directory,
		.scratch = "/",
		.shell = page->can_confine ? "/" : NULL,
		.effort = agent->effort,
	};

	if (agent->access != ACCESS_UNSET && agent->access < request.access)
		request.access = agent->access;
	grant_shortfall(agent, find_driver(page, agent), &request, false, shortfall);
	list_free(&tools);
}

static void add_json(struct buffer *out, const struct definition *agent,
		     const struct shortfall *shortfall)
{
	json_object *object = json_new_object();

	json_set_text(object, "name", agent->name);
	json_set_text(object, "description", agent->description);
	json_set_text(object, "path", agent->path);
	json_set_text(object, "driver", agent->driver ? agent->driver : agent->folder_driver);
	json_set_text(object, "model", agent->model);
	json_set_list(object, "models", list_view(&agent->models));
	json_set_text(object, "effort", agent->effort);
	json_set_text(object, "isolation", agent->worktree ? "worktree" : NULL);
	json_set_text(object, "access", access_names[agent->access]);
	json_set(object, "tools", NULL);
	if (agent->narrowed)
		json_set_list(object, "tools", list_view(&agent->tools));
	json_set_list(object, "denied_tools", list_view(&agent->denied_tools));
	json_set_list(object, "lacks", list_view(&shortfall->names));
	json_set_list(object, "notes", list_view(&shortfall->notes));
	json_print_line(out, object);
}

static void add_row(struct table *table, const struct definition *agent,
		    const struct shortfall *shortfall)
{
	char *lacks = list_join(&shortfall->names, ", ");

	table_add(table, COLOUR_BOLD, agent->name);
	table_add(table, COLOUR_NONE, agent->description);
	table_add(table, COLOUR_WARN, lacks);
	table_add(table, COLOUR_DIM, agent->path);
	free(lacks);
}

static void add(void *context, const struct definition *agent)
{
	struct page *page = context;
	struct shortfall shortfall;

	if (agent->error) {
		log_say("%s", agent->error);
		return;
	}
	find_shortfall(page, agent, &shortfall);
	if (page->format == FORMAT_JSON)
		add_json(&page->out, agent, &shortfall);
	else
		add_row(page->table, agent, &shortfall);
	shortfall_free(&shortfall);
}

static bool can_confine(const char *directory)
{
	struct job_spec spec = { .directory = directory, .access = ACCESS_EDIT };
	struct list environment = { 0 };

	caller_environment(&environment);

	bool can = confine_check(&spec, &environment) == 0;

	list_free(&environment);
	return can;
}

static int run(struct call *call)
{
	static const struct column columns[] = {
		{ .heading = "NAME" },
		{ .heading = "DESCRIPTION", .elastic = true },
		{ .heading = "WILL NOT GET", .elastic = true, .optional = true },
		{ .heading = "PATH", .optional = true, .spare = true },
	};
	const char *asked = call_text(call, "directory");
	struct style style = style_of(STDOUT_FILENO);

	if (asked && chdir(asked) < 0)
		return error_system("cannot use the directory %s", asked);

	char *directory = file_absolute(".");

	if (!directory)
		return -1;

	struct page page = { .format = call->format,
			     .table = table_new(columns, COUNT_OF(columns)),
			     .directory = directory };

	/* Bad settings leave the defaults, which are enough for a listing. */
	if (settings_load(&page.settings) < 0)
		log_say("%s", error_message());
	page.can_confine = can_confine(directory);
	agent_each(directory, add, &page);
	table_finish(page.table, &page.out, &style);
	driver_free(page.driver);
	settings_free(&page.settings);
	free(directory);
	return stdout_finish(&page.out);
}

static const struct flag flags[] = {
	{ "directory", 'C', VALUE_DIRECTORY, "DIR", "list the agents for that directory" },
	{ 0 },
};

const struct command agents_command = {
	.name = "agents",
	.synopsis = "[OPTION...]",
	.summary = "List the agents on offer",
	.flags = flags,
	.no_spool = true,
	.run = run,
};
