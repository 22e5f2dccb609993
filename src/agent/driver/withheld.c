#include "agent/driver/withheld.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "agent/driver/engine.h"
#include "base/text.h"
#include "os/paths.h"

enum {
	SCANNED_TAIL = 8192, /* a command's errors come last */
	QUOTE_LIMIT = 200
};

static const struct {
	const char *words;
	enum obstacle obstacle;
} errors[] = {
	{ "a confined command may not create", OBSTACLE_PROTECTED },
	{ "read-only file system", OBSTACLE_READ_ONLY },
	{ "network is unreachable", OBSTACLE_NETWORK },
	{ "could not resolve host", OBSTACLE_NETWORK },
	{ "couldn't resolve host", OBSTACLE_NETWORK },
	{ "temporary failure in name resolution", OBSTACLE_NETWORK },
	{ "temporary failure resolving", OBSTACLE_NETWORK },
	{ "getaddrinfo EAI_AGAIN", OBSTACLE_NETWORK },
	{ "connect ENETUNREACH", OBSTACLE_NETWORK },
};

/*
 * Finds the tool that an event calls `name`; with `common`, only if that is its common name. Case
 * is ignored, since models often guess it wrong.
 */
static const struct driver_tool *find_tool(const struct driver *driver, const char *name,
					   const char *common)
{
	for (size_t i = 0; i < driver->tool_count; i++)
		if (strcasecmp(driver->tools[i].own, name) == 0 &&
		    (!common || strcmp(driver->tools[i].common, common) == 0))
			return &driver->tools[i];

	/* Over ACP, a CLI reports its tools by their common names. */
	for (size_t i = 0; i < driver->tool_count; i++)
		if (strcasecmp(driver->tools[i].common, name) == 0 &&
		    (!common || strcmp(driver->tools[i].common, common) == 0))
			return &driver->tools[i];
	return NULL;
}

static char *line_around(const char *text, const char *at)
{
	struct buffer line = { 0 };

	while (at > text && at[-1] != '\n')
		at--;
	text_add_clean(&line, at, text_cut(at, strcspn(at, "\n"), QUOTE_LIMIT), false);
	return buffer_take(&line);
}

void withheld_scan(struct stream_state *state, const struct driver *driver, const char *tool,
		   const struct buffer *output)
{
	if (!output->length || !find_tool(driver, tool, "bash"))
		return;

	const char *tail =
		output->data + (output->length > SCANNED_TAIL ? output->length - SCANNED_TAIL : 0);

	for (size_t i = 0; i < COUNT_OF(errors); i++) {
		const char *found = strcasestr(tail, errors[i].words);

		/* Words that open a string are most likely source code that the command printed. */
		if (!found || (found > tail && strchr("\"'", found[-1])))
			continue;

		char *line = line_around(tail, found);
		enum obstacle obstacle = errors[i].obstacle;

		if (obstacle == OBSTACLE_READ_ONLY && strstr(line, ".git/"))
			obstacle = OBSTACLE_PROTECTED;
		if (state->obstacles[obstacle])
			free(line);
		else
			state->obstacles[obstacle] = line;
	}
}

static void list_tools(const struct stream_state *state, const struct driver *driver,
		       enum access access, struct list *phrases)
{
	for (size_t i = 0; i < state->denied.count; i++) {
		const struct driver_tool *tool = find_tool(driver, state->denied.items[i], NULL);

		if (tool && tool->access > access)
			list_printf(phrases, "the tool %s; --access %s grants it", tool->own,
				    access_names[tool->access]);
	}
}

/* A path inside the job's directories was refused for some other reason, such as a deny rule. */
static void list_outside(const struct stream_state *state, const struct driver_request *request,
			 struct list *phrases)
{
	for (size_t i = 0; i < state->refused_paths.count; i++) {
		const char *path = state->refused_paths.items[i];
		bool inside = paths_within(path, request->directory);

		for (size_t j = 0; j < request->add_dirs.count; j++)
			inside |= paths_within(path, request->add_dirs.items[j]);
		if (!inside) {
			list_printf(phrases,
				    "a path outside its directories (%s); --add-dir DIR grants it",
				    path);
			return;
		}
	}
}

void withheld_list(const struct stream_state *state, const struct driver *driver,
		   const struct driver_request *request, struct list *phrases)
{
	char *const *seen = state->obstacles;

	if (request->access == ACCESS_FULL)
		return;
	list_tools(state, driver, request->access, phrases);
	if (seen[OBSTACLE_NETWORK] && !request->network)
		list_printf(phrases, "the network (%s); --network grants it",
			    seen[OBSTACLE_NETWORK]);
	if (seen[OBSTACLE_READ_ONLY] && request->access == ACCESS_READ)
		list_printf(phrases, "write access (%s); --access edit grants it",
			    seen[OBSTACLE_READ_ONLY]);
	else if (seen[OBSTACLE_READ_ONLY])
		list_printf(phrases, "write access (%s); --add-dir DIR or --access full grants it",
			    seen[OBSTACLE_READ_ONLY]);
	if (seen[OBSTACLE_PROTECTED])
		list_printf(phrases,
			    "write access to a protected file (%s); --access full grants it",
			    seen[OBSTACLE_PROTECTED]);
	list_outside(state, request, phrases);
}
