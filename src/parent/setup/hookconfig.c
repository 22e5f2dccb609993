#include "parent/setup/hookconfig.h"

#include <string.h>

#include "base/memory.h"
#include "base/shellword.h"
#include "base/text.h"

enum {
	WAKE_SECONDS = 7 * 24 * 60 * 60
};

struct edit {
	struct jsonedit *document;
	struct buffer program; /* as a word for the shell */
	bool remove;
	struct arena arena;
};

static const char *key_of(struct edit *edit, size_t index)
{
	return arena_printf(&edit->arena, "%zu", index);
}

/* A command in which the person has wrapped errand's is the person's, and is left alone. */
static bool is_errands(const char *command, const char *arguments)
{
	const char *end = strstr(command, arguments);

	if (!end || strcmp(end, arguments) != 0 || end == command)
		return false;

	size_t length = (size_t)(end - command);
	bool quoted = command[0] == '\'' && end[-1] == '\'';

	return (quoted || shellword_span(command) == length) &&
	       memmem(command, length, "errand", 6);
}

/* A group's last hook takes the group along: a matcher with no hooks is not a valid setting. */
static void remove_hook(struct edit *edit, const char *event, size_t group, size_t hook, bool last)
{
	jsonedit_remove(edit->document, PATH("hooks", event, key_of(edit, group),
					     last ? NULL : "hooks", key_of(edit, hook)));
}

/* errand 0.1 wrote its waker without a message, so claude called each result a hook's error. */
static bool is_old_waker(json_object *hook)
{
	return json_get(hook, "asyncRewake") && !json_get(hook, "rewakeMessage");
}

/* Removes errand's outdated hooks for the event. Returns whether the command `own` is there. */
static bool remove_unwanted(struct edit *edit, const char *event, const char *arguments,
			    const char *own)
{
	json_object *groups = json_object_get(jsonedit_get(edit->document, PATH("hooks", event)));
	bool present = false;

	/* Go backwards, so that a removal does not renumber the hooks that are still to be seen. */
	for (size_t group = json_length(groups); group--;) {
		json_object *hooks = json_get(json_object_array_get_idx(groups, group), "hooks");

		for (size_t hook = json_length(hooks), left = hook; hook--;) {
			json_object *entry = json_object_array_get_idx(hooks, hook);
			const char *command = json_get_text(entry, "command");
			bool is_own = text_equal(command, own);

			if (is_own && !edit->remove && !is_old_waker(entry))
				present = true;
			else if (is_own || (command && is_errands(command, arguments)))
				remove_hook(edit, event, group, hook, --left == 0);
		}
	}
	json_object_put(groups);
	return present;
}

static int set_hook(struct edit *edit, const char *cli, const struct hook_event *event, bool wake)
{
	const char *arguments =
		arena_printf(&edit->arena, " hook %s%s", cli, wake ? " --wake" : "");
	const char *command = arena_printf(&edit->arena, "%s%s", edit->program.data, arguments);

	if (remove_unwanted(edit, event->name, arguments, command) || edit->remove)
		return 0;

	json_object *group = json_new_object(), *hook = json_new_object();

	if (event->matcher)
		json_set_text(group, "matcher", event->matcher);
	json_append(json_set(group, "hooks", json_new_array()), hook);
	json_set_text(hook, "type", "command");
	json_set_text(hook, "command", command);
	if (wake) {
		json_set_bool(hook, "asyncRewake", true);
		json_set_text(hook, "rewakeSummary", "errand reported on its jobs");
		json_set_text(hook, "rewakeMessage", "From errand:");
		json_set_count(hook, "timeout", WAKE_SECONDS);
	}
	return jsonedit_append(edit->document, PATH("hooks", event->name), group);
}

static int set_permission(struct edit *edit, const char *rule)
{
	json_object *rules = jsonedit_get(edit->document, PATH("permissions", "allow"));

	for (size_t i = 0; i < json_length(rules); i++) {
		if (!text_equal(json_object_get_string(json_object_array_get_idx(rules, i)), rule))
			continue;
		if (edit->remove)
			jsonedit_remove(edit->document,
					PATH("permissions", "allow", key_of(edit, i)));
		return 0;
	}
	if (edit->remove)
		return 0;
	return jsonedit_append(edit->document, PATH("permissions", "allow"), json_new_text(rule));
}

int hookconfig_apply(struct jsonedit *document, const struct agent_cli *cli, const char *program,
		     bool remove)
{
	const struct cli_hooks *hooks = &cli->hooks;
	struct edit edit = { .document = document, .remove = remove };
	int status = 0;

	shellword_add(&edit.program, program);
	for (const struct hook_event *event = hooks->events; event->name && status == 0; event++) {
		status = set_hook(&edit, cli->name, event, false);
		if (status == 0 && event->starts_waker)
			status = set_hook(&edit, cli->name, event, true);
	}
	if (status == 0 && hooks->permission)
		status = set_permission(&edit, hooks->permission);
	buffer_free(&edit.program);
	arena_free(&edit.arena);
	return status;
}
