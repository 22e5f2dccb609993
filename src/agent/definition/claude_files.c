#include "agent/definition/claude_files.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "agent/cli/agent_cli.h"
#include "agent/definition/tool_names.h"
#include "base/json.h"
#include "base/text.h"
#include "base/textfile.h"

enum {
	FILE_LIMIT = 64 * 1024 * 1024
};

static json_object *read_json(const char *directory, const char *file)
{
	char *path = xasprintf("%s/%s", directory, file), *text = textfile_read(path, FILE_LIMIT);
	json_object *value = NULL;

	if (text)
		(void)json_parse(text, strlen(text), &value);
	free(text);
	free(path);
	return value;
}

/* The settings files that can enable a plugin, the one that outranks the others first. */
static json_object *read_settings(const char *home, const struct list *projects)
{
	json_object *settings = json_new_array();

	for (size_t i = 0; i < projects->count; i++) {
		json_append(settings, read_json(projects->items[i], ".claude/settings.local.json"));
		json_append(settings, read_json(projects->items[i], ".claude/settings.json"));
	}
	json_append(settings, read_json(home, "settings.json"));
	return settings;
}

static bool is_enabled(json_object *settings, const char *id)
{
	for (size_t i = 0; i < json_object_array_length(settings); i++) {
		json_object *file = json_object_array_get_idx(settings, i);
		json_object *enabled = json_get(json_get(file, "enabledPlugins"), id);

		if (enabled)
			return json_object_get_boolean(enabled);
	}
	return false;
}

/* Views a lone value as a list of one. NULL past the end. */
static json_object *item_of(json_object *value, size_t index)
{
	if (json_object_is_type(value, json_type_array))
		return json_object_array_get_idx(value, index);
	return index == 0 ? value : NULL;
}

/* A plugin may be installed once for the user and once for each project. A project's copy wins. */
static const char *find_installation(json_object *installations, const struct list *projects)
{
	const char *found = NULL;
	json_object *entry;

	for (size_t i = 0; (entry = item_of(installations, i)); i++) {
		const char *project = json_get_text(entry, "projectPath");

		if (project && list_has(projects, project))
			return json_get_text(entry, "installPath");
		if (!project || !found)
			found = json_get_text(entry, "installPath");
	}
	return found;
}

/* The manifest may rename the plugin, and may list its agents in place of the agents/ folder. */
static void visit_plugin(const char *id, const char *root,
			 void (*visit)(void *, const char *, const char *), void *context)
{
	json_object *manifest = read_json(root, ".claude-plugin/plugin.json");
	json_object *listed = json_get(manifest, "agents"), *item;
	const char *own_name = json_get_text(manifest, "name");
	char *name = own_name ? xstrdup(own_name) : xstrndup(id, strcspn(id, "@"));
	struct list paths = { 0 };

	if (!listed)
		list_printf(&paths, "%s/agents", root);
	for (size_t i = 0; (item = item_of(listed, i)); i++) {
		const char *path = json_object_get_string(item), *below = text_after(path, "./");

		list_printf(&paths, "%s/%s", root, below ? below : path);
	}
	for (size_t i = 0; i < paths.count; i++)
		visit(context, name, paths.items[i]);
	list_free(&paths);
	free(name);
	json_object_put(manifest);
}

void claude_each_plugin(const char *home, const struct list *projects,
			void (*visit)(void *context, const char *plugin, const char *path),
			void *context)
{
	json_object *registry = read_json(home, "plugins/installed_plugins.json");
	json_object *plugins = json_get(registry, "plugins");
	struct json_object_iter plugin;

	if (json_object_is_type(plugins, json_type_object)) {
		json_object *settings = read_settings(home, projects);

		json_object_object_foreachC(plugins, plugin)
		{
			const char *root = find_installation(plugin.val, projects);

			if (root && is_enabled(settings, plugin.key))
				visit_plugin(plugin.key, root, visit, context);
		}
		json_object_put(settings);
	}
	json_object_put(registry);
}

/* In a tool's name, claude writes _ for each odd character of the server's name. */
static bool is_of_server(const char *name, const char *server)
{
	for (; *server; server++, name++)
		if (*name != *server && (*name != '_' || isalnum((unsigned char)*server)))
			return false;
	return !*name || text_after(name, "__");
}

static bool lists_server(json_object *settings, const char *name)
{
	json_object *servers = json_get(settings, claude_cli.server.key);
	struct json_object_iter server;

	if (!json_object_is_type(servers, json_type_object))
		return false;
	json_object_object_foreachC(servers, server)
	{
		if (is_of_server(name, server.key))
			return true;
	}
	return false;
}

bool claude_has_server(const char *directory, const char *tool)
{
	const char *moved = getenv(claude_cli.home.variable);
	const char *home = moved && *moved ? moved : getenv("HOME");
	const char *name = tool + strlen(TOOL_MCP_PREFIX);
	json_object *own = home ? read_json(home, claude_cli.server.file) : NULL;
	bool found = text_after(name, "plugin_") || text_after(name, "claude_ai_") ||
		     lists_server(own, name);
	char *path = xstrdup(directory);

	for (char *slash = path; slash && !found;) {
		json_object *shared = read_json(path, ".mcp.json");

		found = lists_server(shared, name) ||
			lists_server(json_get(json_get(own, "projects"), path), name);
		json_object_put(shared);
		if ((slash = strrchr(path, '/')))
			*slash = '\0';
	}
	free(path);
	json_object_put(own);
	return found;
}
