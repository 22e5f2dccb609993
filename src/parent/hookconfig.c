#include "parent/hookconfig.h"

#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "parent/dialect.h"

#define PLAIN "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/._+-"

enum {
	WAKE_SECONDS = 7 * 24 * 60 * 60
};

struct edit {
	struct jsonedit *document;
	const char *program; /* as a word for the shell; NULL to remove */
	struct arena arena;
};

static const char *quote(const char *word, struct arena *arena)
{
	struct buffer quoted = { 0 };

	if (!word || !word[strspn(word, PLAIN)])
		return word;
	for (; *word; word++)
		buffer_add(&quoted, *word == '\'' ? "'\\''" : word, *word == '\'' ? 4 : 1);
	word = arena_printf(arena, "'%s'", quoted.data);
	buffer_free(&quoted);
	return word;
}

static size_t length_of(json_object *array)
{
	return json_object_is_type(array, json_type_array) ? json_object_array_length(array) : 0;
}

/* One that the person has wrapped in more shell is theirs. */
static bool is_errands(const char *command, const char *arguments)
{
	const char *end = strstr(command, arguments);

	if (!end || strcmp(end, arguments) != 0 || end == command)
		return false;

	size_t length = (size_t)(end - command);
	bool quoted = command[0] == '\'' && end[-1] == '\'';

	return (quoted || strspn(command, PLAIN) == length) && memmem(command, length, "errand", 6);
}

/* Removes those of an errand elsewhere, and returns whether the wanted one is there. */
static bool weed(struct edit *edit, const char *event, const char *arguments, const char *wanted)
{
	json_object *groups = json_object_get(jsonedit_get(edit->document, PATH("hooks", event)));
	bool present = false;

	/* From the end, so that a removal moves none of those that are still to be looked at. */
	for (size_t group = length_of(groups); group--;) {
		json_object *hooks = json_get(json_object_array_get_idx(groups, group), "hooks");

		for (size_t hook = length_of(hooks); hook--;) {
			const char *command =
				json_get_text(json_object_array_get_idx(hooks, hook), "command");

			if (wanted && text_equal(command, wanted))
				present = true;
			else if (command && is_errands(command, arguments))
				jsonedit_remove(edit->document,
						PATH("hooks", event,
						     arena_printf(&edit->arena, "%zu", group),
						     "hooks",
						     arena_printf(&edit->arena, "%zu", hook)));
		}
	}
	json_object_put(groups);
	return present;
}

static int wire(struct edit *edit, const char *cli, const char *event, bool wake)
{
	const char *arguments =
		arena_printf(&edit->arena, " hook %s%s", cli, wake ? " --wake" : "");
	const char *command =
		edit->program ? arena_printf(&edit->arena, "%s%s", edit->program, arguments) : NULL;

	if (weed(edit, event, arguments, command) || !command)
		return 0;

	json_object *group = json_new_object(), *hook = json_new_object();

	json_object_array_add(json_set(group, "hooks", json_new_array()), hook);
	json_set_text(hook, "type", "command");
	json_set_text(hook, "command", command);
	if (wake) {
		json_set_bool(hook, "asyncRewake", true);
		json_set_count(hook, "timeout", WAKE_SECONDS);
	}
	return jsonedit_append(edit->document, PATH("hooks", event), group);
}

static int permit(struct edit *edit, const char *rule)
{
	json_object *rules = jsonedit_get(edit->document, PATH("permissions", "allow"));

	for (size_t i = 0; i < length_of(rules); i++) {
		if (!text_equal(json_object_get_string(json_object_array_get_idx(rules, i)), rule))
			continue;
		if (!edit->program)
			jsonedit_remove(edit->document, PATH("permissions", "allow",
							     arena_printf(&edit->arena, "%zu", i)));
		return 0;
	}
	return edit->program ? jsonedit_append(edit->document, PATH("permissions", "allow"),
					       json_new_text(rule))
			     : 0;
}

int hookconfig_apply(struct jsonedit *document, const struct recipe *recipe, const char *program)
{
	const struct dialect *dialect = dialect_find(recipe->name);
	struct edit edit = { .document = document };
	int status = 0;

	edit.program = quote(program, &edit.arena);
	for (const struct dialect_event *event = dialect->events; event->name && status == 0;
	     event++) {
		status = wire(&edit, dialect->name, event->name, false);
		if (status == 0 && event->moment == MOMENT_STOP && dialect->wakes)
			status = wire(&edit, dialect->name, event->name, true);
	}
	if (status == 0 && recipe->permission)
		status = permit(&edit, recipe->permission);
	arena_free(&edit.arena);
	return status;
}
