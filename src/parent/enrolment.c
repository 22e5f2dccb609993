#include "parent/enrolment.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/process.h"
#include "base/spawn.h"
#include "base/text.h"
#include "parent/wiring.h"

#define TABLE "[mcp_servers.errand]"
#define APPROVAL_KEY "default_tools_approval_mode"
#define APPROVAL APPROVAL_KEY " = \"approve\"\n"

enum standing {
	ABSENT,
	ELSEWHERE, /* there is an entry, for another program */
	PRESENT
};

static const char *find_files(struct enrolment *enrolment)
{
	const struct recipe *recipe = enrolment->recipe;
	struct arena *arena = &enrolment->arena;
	const char *given = recipe->variable ? getenv(recipe->variable) : NULL;
	bool moved = given && *given;
	const char *base = moved ? given : getenv("HOME");

	if (!base || !*base)
		return NULL;

	const char *directory = arena_printf(arena, "%s%s", base,
					     moved ? recipe->below_variable : recipe->below_home);

	enrolment->servers_file = arena_printf(
		arena, "%s/%s", recipe->servers_at_home ? base : directory, recipe->servers_file);
	if (recipe->other_servers_file && access(enrolment->servers_file, F_OK) < 0) {
		const char *other =
			arena_printf(arena, "%s/%s", directory, recipe->other_servers_file);

		if (access(other, F_OK) == 0)
			enrolment->servers_file = other;
	}
	if (recipe->hooks_file)
		enrolment->hooks_file = arena_printf(arena, "%s/%s", directory, recipe->hooks_file);
	return directory;
}

/* A JSON string is a TOML string too. */
static const char *fill_entry(struct enrolment *enrolment)
{
	const char *form = enrolment->recipe->entry, *hole = strstr(form, RECIPE_PROGRAM);
	json_object *program = json_new_text(enrolment->program);
	const char *entry = arena_printf(
		&enrolment->arena, "%.*s%s%s", (int)(hole - form), form,
		json_object_to_json_string_ext(program, JSON_C_TO_STRING_NOSLASHESCAPE),
		hole + strlen(RECIPE_PROGRAM));

	json_object_put(program);
	return entry;
}

int enrolment_open(struct enrolment *enrolment, const char *cli)
{
	*enrolment = (struct enrolment){ .recipe = recipe_find(cli) };
	if (!enrolment->recipe)
		return -1;
	if (!find_files(enrolment))
		return error_set("there is no home directory to find its settings in; set HOME");

	char *program = realpath(process_self(), NULL);

	if (!program)
		return error_system("cannot find errand's own path");
	enrolment->program = arena_strdup(&enrolment->arena, program);
	enrolment->entry = fill_entry(enrolment);
	free(program);
	return 0;
}

void enrolment_free(struct enrolment *enrolment)
{
	list_free(&enrolment->changed);
	arena_free(&enrolment->arena);
}

static int put_server(const struct enrolment *enrolment, struct document *document, bool remove)
{
	const char *const *path = PATH(enrolment->recipe->servers_key, "errand");
	json_object *entry;

	document_remove(document, path);
	if (remove)
		return 0;
	return json_parse(enrolment->entry, strlen(enrolment->entry), &entry) < 0
		       ? -1
		       : document_add(document, path, entry);
}

void enrolment_describe(const struct enrolment *enrolment, struct list *pieces)
{
	struct document document;

	document_load(&document, NULL);
	list_add(pieces, enrolment->servers_file);
	if (!enrolment->recipe->servers_key) {
		list_printf(pieces, TABLE "\n%s" APPROVAL, enrolment->entry);
	} else {
		put_server(enrolment, &document, false);
		if (text_equal(enrolment->servers_file, enrolment->hooks_file))
			wiring_apply(&document, enrolment->recipe, enrolment->program);
		list_add(pieces, document.text.data);
	}
	document_free(&document);
	if (!enrolment->hooks_file || text_equal(enrolment->servers_file, enrolment->hooks_file))
		return;
	document_load(&document, NULL);
	wiring_apply(&document, enrolment->recipe, enrolment->program);
	list_add(pieces, enrolment->hooks_file);
	list_add(pieces, document.text.data);
	document_free(&document);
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

/* Returns an enum standing, or -1. */
static int survey_toml(const struct enrolment *enrolment)
{
	struct buffer toml = { 0 };
	size_t length;
	int status = document_read_file(enrolment->servers_file, &toml);
	const char *table = find_table(&toml, &length);

	if (status == 0 && table)
		status = memmem(table, length, enrolment->entry, strcspn(enrolment->entry, "\n"))
				 ? PRESENT
				 : ELSEWHERE;
	buffer_free(&toml);
	return status;
}

static int survey(const struct enrolment *enrolment)
{
	struct document document;

	if (!enrolment->recipe->servers_key)
		return survey_toml(enrolment);

	int status = document_load(&document, enrolment->servers_file);
	json_object *entry =
		document_get(&document, PATH(enrolment->recipe->servers_key, "errand"));
	json_object *command = json_get(entry, "command");

	if (json_object_is_type(command, json_type_array))
		command = json_object_array_get_idx(command, 0);
	if (status == 0 && entry)
		status = text_equal(json_object_get_string(command), enrolment->program)
				 ? PRESENT
				 : ELSEWHERE;
	if (status == ABSENT && put_server(enrolment, &document, false) < 0)
		status = -1;
	document_free(&document);
	return status;
}

int enrolment_check(const struct enrolment *enrolment, bool remove)
{
	struct document document;

	if (survey(enrolment) < 0)
		return -1;
	if (!enrolment->hooks_file)
		return 0;

	int status = document_load(&document, enrolment->hooks_file);

	if (status == 0)
		status = wiring_apply(&document, enrolment->recipe,
				      remove ? NULL : enrolment->program);
	document_free(&document);
	return status;
}

static int note_change(struct enrolment *enrolment, const char *file, int changed)
{
	if (changed > 0 && !list_has(&enrolment->changed, file))
		list_add(&enrolment->changed, file);
	return changed < 0 ? -1 : 0;
}

static int run_cli(const struct enrolment *enrolment, const char *const *words)
{
	struct list argv = { 0 };
	struct buffer said = { 0 };
	struct stat before;
	bool existed = stat(enrolment->servers_file, &before) == 0;

	for (; *words; words++)
		list_add(&argv, text_equal(*words, RECIPE_PROGRAM) ? enrolment->program
				: text_equal(*words, RECIPE_ENTRY) ? enrolment->entry
								   : *words);

	/* Away from any project, whose settings the CLI would load and might write to. */
	int status = spawn_run(&(struct spawn){ .argv = argv.items, .directory = "/" }, &said,
			       2 * MINUTE);

	/* A CLI may replace the file with one of its own mode. */
	if (status == 0 && existed && chmod(enrolment->servers_file, before.st_mode & ALLPERMS) < 0)
		status = error_system("cannot restore the mode of %s", enrolment->servers_file);
	buffer_free(&said);
	list_free(&argv);
	return status;
}

static int change_server(struct enrolment *enrolment, bool remove)
{
	const char *const *command = remove ? enrolment->recipe->remove : enrolment->recipe->add;
	struct document document;

	if (command)
		return note_change(enrolment, enrolment->servers_file,
				   run_cli(enrolment, command) < 0 ? -1 : 1);

	int status = document_load(&document, enrolment->servers_file);

	if (status == 0 && (status = put_server(enrolment, &document, remove)) == 0)
		status = document_save(&document);
	document_free(&document);
	return note_change(enrolment, enrolment->servers_file, status);
}

/* codex cancels a call that nobody has approved, and its own command cannot say that all are. */
static int approve(struct enrolment *enrolment)
{
	struct buffer toml = { 0 }, edited = { 0 };
	size_t length;
	int status = document_read_file(enrolment->servers_file, &toml);
	const char *table = find_table(&toml, &length);

	if (status == 0 && !table) {
		status = error_set("%s has no line " TABLE "; add " APPROVAL_KEY
				   " as errand setup --print shows",
				   enrolment->servers_file);
	} else if (status == 0 && !memmem(table, length, APPROVAL_KEY, strlen(APPROVAL_KEY))) {
		buffer_printf(&edited, "%.*s" APPROVAL "%s", (int)(table - toml.data), toml.data,
			      table);
		status = document_write_file(enrolment->servers_file, &edited) < 0 ? -1 : 1;
	}
	buffer_free(&toml);
	buffer_free(&edited);
	return note_change(enrolment, enrolment->servers_file, status);
}

static int change_hooks(struct enrolment *enrolment, bool remove)
{
	struct document document;
	int status = document_load(&document, enrolment->hooks_file);

	if (status == 0 && (status = wiring_apply(&document, enrolment->recipe,
						  remove ? NULL : enrolment->program)) == 0)
		status = document_save(&document);
	document_free(&document);
	return note_change(enrolment, enrolment->hooks_file, status);
}

int enrolment_apply(struct enrolment *enrolment, bool remove)
{
	int standing = survey(enrolment);

	if (standing < 0 ||
	    ((standing == ELSEWHERE || (remove && standing == PRESENT)) &&
	     change_server(enrolment, true) < 0) ||
	    (!remove && standing != PRESENT && change_server(enrolment, false) < 0) ||
	    (!remove && !enrolment->recipe->servers_key && approve(enrolment) < 0))
		return -1;
	return enrolment->hooks_file ? change_hooks(enrolment, remove) : 0;
}
