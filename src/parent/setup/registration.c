#include "parent/setup/registration.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "base/text.h"
#include "os/process.h"
#include "os/spawn.h"
#include "parent/setup/hookconfig.h"
#include "parent/setup/plugin_file.h"
#include "parent/setup/userfile.h"

#define TABLE "[mcp_servers.errand]"
#define APPROVAL_KEY "default_tools_approval_mode"
#define APPROVAL APPROVAL_KEY " = \"approve\"\n"

/* Of errand's entry among the CLI's MCP servers. */
enum entry_state {
	ENTRY_ABSENT,
	ENTRY_OUTDATED, /* it is for another path, or lacks what this version puts in it */
	ENTRY_CURRENT
};

static int find_files(struct registration *registration)
{
	const struct agent_cli *cli = registration->cli;
	struct arena *arena = &registration->arena;
	const char *given = cli->home.variable ? getenv(cli->home.variable) : NULL;
	bool moved = given && *given;
	const char *base = moved ? given : getenv("HOME");

	/* The CLI's own commands are run in another directory, and must find the same files. */
	if (!base || *base != '/')
		return error_set("cannot tell where %s keeps its settings; set %s to a full path",
				 cli->name, moved ? cli->home.variable : "HOME");

	const char *directory = arena_printf(
		arena, "%s%s", base, moved ? cli->home.below_variable : cli->home.below_home);

	registration->servers_file = arena_printf(
		arena, "%s/%s", cli->server.at_home ? base : directory, cli->server.file);
	if (cli->server.other_file && access(registration->servers_file, F_OK) < 0) {
		const char *other = arena_printf(arena, "%s/%s", directory, cli->server.other_file);

		if (access(other, F_OK) == 0)
			registration->servers_file = other;
	}
	if (cli->hooks.file)
		registration->hooks_file = arena_printf(arena, "%s/%s", directory, cli->hooks.file);
	if (cli->plugin_file)
		registration->plugin_file =
			arena_printf(arena, "%s/%s", directory, cli->plugin_file);
	return 0;
}

/* A JSON string is a TOML string too. */
static const char *fill_entry(struct registration *registration)
{
	const char *form = registration->cli->server.entry, *hole = strstr(form, CLI_PROGRAM);
	json_object *program = json_new_text(registration->program);
	const char *entry = arena_printf(
		&registration->arena, "%.*s%s%s", (int)(hole - form), form,
		json_object_to_json_string_ext(program, JSON_C_TO_STRING_NOSLASHESCAPE),
		hole + strlen(CLI_PROGRAM));

	json_object_put(program);
	return entry;
}

int registration_open(struct registration *registration, const char *name)
{
	*registration = (struct registration){ .cli = agent_cli_find(name) };
	if (!registration->cli)
		return error_set(
			"errand cannot set up '%s'; use claude, codex, gemini, omp, opencode or pi",
			name);
	if (find_files(registration) < 0)
		return -1;

	char *program = realpath(process_self(), NULL);

	if (!program)
		return error_system("cannot find errand's own path");
	registration->program = arena_strdup(&registration->arena, program);
	registration->entry = fill_entry(registration);
	if (registration->plugin_file)
		plugin_file_text(&registration->plugin, registration->cli, program);
	free(program);
	return 0;
}

void registration_free(struct registration *registration)
{
	list_free(&registration->changed);
	buffer_free(&registration->plugin);
	arena_free(&registration->arena);
}

static int load(struct jsonedit *document, const struct registration *registration,
		const char *file)
{
	return jsonedit_load(document, file, registration->cli->home.comments);
}

static int put_server(const struct registration *registration, struct jsonedit *document,
		      bool remove)
{
	const char *const *path = PATH(registration->cli->server.key, "errand");
	json_object *entry;

	jsonedit_remove(document, path);
	if (remove)
		return 0;
	return json_parse(registration->entry, strlen(registration->entry), &entry) < 0
		       ? -1
		       : jsonedit_add(document, path, entry);
}

void registration_describe(const struct registration *registration, struct list *pieces)
{
	const char *files[] = { registration->servers_file, registration->hooks_file };
	size_t count = files[1] && !text_equal(files[0], files[1]) ? 2 : 1;

	for (size_t i = 0; i < count; i++) {
		struct jsonedit document;

		list_add(pieces, files[i]);
		if (i == 0 && !registration->cli->server.key) {
			list_printf(pieces, TABLE "\n%s" APPROVAL, registration->entry);
			continue;
		}
		jsonedit_load(&document, NULL, false);
		if (i == 0)
			put_server(registration, &document, false);
		if (text_equal(files[i], registration->hooks_file))
			hookconfig_apply(&document, registration->cli, registration->program,
					 false);
		list_add(pieces, document.text.data);
		jsonedit_free(&document);
	}
	if (registration->plugin_file) {
		list_add(pieces, registration->plugin_file);
		list_add(pieces, registration->plugin.data);
	}
}

/* The keys of errand's table, as codex writes it; NULL if there is none. */
static const char *find_table(const struct buffer *toml, size_t *length)
{
	const char *text = buffer_text(toml), *start = text;

	while ((start = strstr(start, TABLE)) && start > text && start[-1] != '\n')
		start++;
	if (!start || !(start = strchr(start, '\n')))
		return NULL;

	const char *end = strstr(start++, "\n[");

	*length = end ? (size_t)(end + 1 - start) : strlen(start);
	return start;
}

/* Returns an enum entry_state, or -1. */
static int toml_entry_state(const struct registration *registration)
{
	struct buffer toml = { 0 };
	size_t length;
	int status = userfile_read(registration->servers_file, &toml);
	const char *table = find_table(&toml, &length);

	if (status == 0 && table)
		status = memmem(table, length, registration->entry,
				strcspn(registration->entry, "\n"))
				 ? ENTRY_CURRENT
				 : ENTRY_OUTDATED;
	buffer_free(&toml);
	return status;
}

/*
 * Whatever the person has added to an entry is kept. One with nothing but a command and `mcp`, as
 * errand 0.1 wrote for omp, can be replaced without loss.
 */
static bool is_current(const struct registration *registration, json_object *entry)
{
	json_object *command = json_get(entry, "command"), *arguments = json_get(entry, "args");

	if (json_object_is_type(arguments, json_type_array) &&
	    json_object_array_length(arguments) == 1 && json_object_object_length(entry) == 2)
		return false;
	if (json_object_is_type(command, json_type_array))
		command = json_object_array_get_idx(command, 0);
	return text_equal(json_object_get_string(command), registration->program);
}

static int entry_state(const struct registration *registration)
{
	struct jsonedit document;

	if (!registration->cli->server.key)
		return toml_entry_state(registration);

	int status = load(&document, registration, registration->servers_file);
	json_object *entry = jsonedit_get(&document, PATH(registration->cli->server.key, "errand"));

	if (status == 0 && entry)
		status = is_current(registration, entry) ? ENTRY_CURRENT : ENTRY_OUTDATED;

	/* Try the edit without saving it, to find out now whether the file has a place for it. */
	if (status == ENTRY_ABSENT && put_server(registration, &document, false) < 0)
		status = -1;
	jsonedit_free(&document);
	return status;
}

static int note_change(struct registration *registration, const char *file, int changed)
{
	if (changed > 0 && !list_has(&registration->changed, file))
		list_add(&registration->changed, file);
	return changed < 0 ? -1 : 0;
}

static int run_cli(const struct registration *registration, const char *const *words)
{
	struct list argv = { 0 };
	struct buffer said = { 0 };
	struct stat before;
	bool existed = stat(registration->servers_file, &before) == 0;

	for (; *words; words++)
		list_add(&argv, text_equal(*words, CLI_PROGRAM) ? registration->program
				: text_equal(*words, CLI_ENTRY) ? registration->entry
								: *words);

	/* Run the CLI outside any project, whose settings it would load and might change. */
	int status = spawn_run(&(struct spawn){ .argv = argv.items, .directory = "/" }, &said,
			       2 * MINUTE);

	/* A CLI may replace the file with one of its own mode. */
	if (status == 0 && existed &&
	    chmod(registration->servers_file, before.st_mode & ALLPERMS) < 0)
		status = error_system("cannot restore the mode of %s", registration->servers_file);
	buffer_free(&said);
	list_free(&argv);
	return status;
}

static int change_server(struct registration *registration, bool remove)
{
	const char *const *command =
		remove ? registration->cli->server.remove : registration->cli->server.add;
	struct jsonedit document;

	if (command)
		return note_change(registration, registration->servers_file,
				   run_cli(registration, command) < 0 ? -1 : 1);

	int status = load(&document, registration, registration->servers_file);

	if (status == 0 && (status = put_server(registration, &document, remove)) == 0)
		status = jsonedit_save(&document);
	jsonedit_free(&document);
	return note_change(registration, registration->servers_file, status);
}

/* codex cancels a tool call that nobody approves, and `codex mcp add` cannot approve them all. */
static int approve(struct registration *registration)
{
	struct buffer toml = { 0 }, edited = { 0 };
	size_t length;
	int status = userfile_read(registration->servers_file, &toml);
	const char *table = find_table(&toml, &length);

	if (status == 0 && !table) {
		status = error_set("%s has no line " TABLE "; add " APPROVAL_KEY
				   " as errand setup --print shows",
				   registration->servers_file);
	} else if (status == 0 && !memmem(table, length, APPROVAL_KEY, strlen(APPROVAL_KEY))) {
		buffer_printf(&edited, "%.*s" APPROVAL "%s", (int)(table - toml.data), toml.data,
			      table);
		status = userfile_write(registration->servers_file, &edited) < 0 ? -1 : 1;
	}
	buffer_free(&toml);
	buffer_free(&edited);
	return note_change(registration, registration->servers_file, status);
}

/* Returns whether the hooks need to change, or -1. They are written only with `save`. */
static int change_hooks(struct registration *registration, bool remove, bool save)
{
	struct jsonedit document;

	if (!registration->hooks_file)
		return 0;

	int status = load(&document, registration, registration->hooks_file);

	if (status == 0)
		status = hookconfig_apply(&document, registration->cli, registration->program,
					  remove);
	if (status == 0)
		status = save ? jsonedit_save(&document) : jsonedit_changed(&document);
	jsonedit_free(&document);
	return status;
}

static int plugin_state(const struct registration *registration)
{
	if (!registration->plugin_file)
		return PLUGIN_ABSENT;
	return plugin_file_state(registration->plugin_file, &registration->plugin);
}

/* Returns whether the file has changed, or -1. */
static int change_plugin(const struct registration *registration, int state, bool remove)
{
	const char *file = registration->plugin_file;

	if (!file || state == PLUGIN_FOREIGN || state == (remove ? PLUGIN_ABSENT : PLUGIN_CURRENT))
		return 0;
	if (remove)
		return unlink(file) < 0 ? error_system("cannot remove %s", file) : 1;
	return userfile_write(file, &registration->plugin) < 0 ? -1 : 1;
}

int registration_apply(struct registration *registration, bool remove)
{
	int entry = entry_state(registration), plugin = entry < 0 ? -1 : plugin_state(registration);

	if (plugin < 0 || change_hooks(registration, remove, false) < 0)
		return -1;
	if (plugin == PLUGIN_FOREIGN && !remove)
		return error_set("%s was not written by errand; rename it",
				 registration->plugin_file);
	if ((entry == ENTRY_OUTDATED || (entry == ENTRY_CURRENT && remove)) &&
	    change_server(registration, true) < 0)
		return -1;
	if (!remove && entry != ENTRY_CURRENT && change_server(registration, false) < 0)
		return -1;
	if (!remove && !registration->cli->server.key && approve(registration) < 0)
		return -1;
	if (note_change(registration, registration->plugin_file,
			change_plugin(registration, plugin, remove)) < 0)
		return -1;
	return note_change(registration, registration->hooks_file,
			   change_hooks(registration, remove, true));
}

int registration_check(struct registration *registration, const char **file)
{
	int entry = entry_state(registration), plugin = entry < 0 ? -1 : plugin_state(registration);

	*file = registration->servers_file;
	if (plugin < 0)
		return -1;
	if (entry == ENTRY_ABSENT && (plugin == PLUGIN_ABSENT || plugin == PLUGIN_FOREIGN))
		return SETUP_ABSENT;
	if (registration->plugin_file && plugin != PLUGIN_CURRENT) {
		*file = registration->plugin_file;
		return SETUP_OUTDATED;
	}
	if (entry != ENTRY_CURRENT)
		return SETUP_OUTDATED;

	int hooks = change_hooks(registration, false, false);

	*file = registration->hooks_file ? registration->hooks_file : registration->plugin_file;
	return hooks < 0 ? -1 : hooks ? SETUP_OUTDATED : SETUP_CURRENT;
}
