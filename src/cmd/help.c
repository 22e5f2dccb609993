#include "cmd/help.h"

#include <stdlib.h>
#include <string.h>

#include "cmd/help_topics.h"
#include "cmd/table.h"
#include "view/phrase.h"

enum {
	COMMAND_COLUMN = 13, /* where the summary of a command starts */
	OPTION_COLUMN = 28,  /* where the description of an option starts */
	LINE_WIDTH = 80
};

#define OVERVIEW_EXAMPLES                                                                          \
	"errand run -a claude --worktree --check 'make test' 'fix the login test'\n"               \
	"errand wait\n"                                                                            \
	"errand diff 1\n"                                                                          \
	"errand apply 1"

/* An option stays with the word before it, so that only an option's own entry starts with one. */
static size_t unbreakable_length(const char *text)
{
	size_t length = strcspn(text, " ");

	while (text[length] == ' ' && text[length + 1] == '-')
		length += 1 + strcspn(text + length + 1, " ");
	return length;
}

/* Appends `term`, and then `text` in a column of its own that wraps between words. */
static void add_entry(struct buffer *out, const char *term, size_t column, const char *text)
{
	size_t at = strlen(term);

	buffer_add_text(out, term);
	for (bool first = true; *text; first = false) {
		size_t length = unbreakable_length(text);

		if (first ? at + 2 > column : at + 1 + length > LINE_WIDTH) {
			buffer_add_char(out, '\n');
			at = 0;
		}

		size_t gap = at < column ? column - at : 1;

		buffer_printf(out, "%*s%.*s", (int)gap, "", (int)length, text);
		at += gap + length;
		text += length + strspn(text + length, " ");
	}
	buffer_add_char(out, '\n');
}

static void add_examples(struct buffer *out, const char *examples)
{
	struct list lines = { 0 };

	list_split(&lines, examples, "\n");
	buffer_printf(out, "\nExample%s:\n", PLURAL(lines.count));
	for (size_t i = 0; i < lines.count; i++)
		buffer_printf(out, "  $ %s\n", lines.items[i]);
	list_free(&lines);
}

const struct command *help_find_command(const char *name)
{
	for (const struct command *const *command = commands; *command; command++)
		if (strcmp((*command)->name, name) == 0)
			return *command;
	return NULL;
}

static void add_command(struct buffer *out, const struct command *command)
{
	char *term = xasprintf("  %s", command->name);

	add_entry(out, term, COMMAND_COLUMN, command->summary);
	free(term);
}

int help_overview(void)
{
	struct buffer out = { 0 };

	buffer_add_text(
		&out,
		"usage: errand COMMAND [OPTION...] [ARGUMENT...]\n"
		"       errand --version\n\n"
		"Runs agents and commands in the background, and tells you how they ended.\n");
	add_examples(&out, OVERVIEW_EXAMPLES);
	for (const struct help_topic *topic = help_topics; topic->command; topic++) {
		if (topic == help_topics || topic->section != topic[-1].section)
			buffer_printf(&out, "\n%s:\n", help_section_headings[topic->section]);
		add_command(&out, help_find_command(topic->command));
	}
	buffer_add_text(
		&out,
		"\nTo learn more, see errand COMMAND --help, man errand-tutorial and man errand.\n");
	return stdout_finish(&out);
}

/* The options of one command, sorted under their headings. */
struct options {
	const struct command *command;
	struct buffer of_run[RUN_TOPIC_COUNT], own, common;
};

static bool is_own(const struct command *command, const struct flag *flag)
{
	for (const struct flag *own = command->flags; own && own->name; own++)
		if (own == flag)
			return true;
	return false;
}

static void add_flag(void *context, const struct flag *flag)
{
	struct options *options = context;
	enum run_option_id id = run_option_of(flag);
	struct buffer *out = is_own(options->command, flag) ? &options->own : &options->common;
	struct buffer term = { 0 }, text = { 0 };

	if (flag->letter)
		buffer_printf(&term, "  -%c, --%s", flag->letter, flag->name);
	else
		buffer_printf(&term, "      --%s", flag->name);
	if (flag->placeholder)
		buffer_printf(&term, " %s", flag->placeholder);
	buffer_add_text(&text, flag->help);
	if (id < RUN_OPTION_COUNT) {
		out = &options->of_run[run_options[id].topic];
		if (run_options[id].preset)
			buffer_printf(&text, " (default: %s)", run_options[id].preset);
	}
	add_entry(out, term.data, OPTION_COLUMN, text.data);
	buffer_free(&term);
	buffer_free(&text);
}

/* Frees the entries. */
static void add_options(struct buffer *out, const char *heading, struct buffer *entries)
{
	if (entries->length)
		buffer_printf(out, "\n%s:\n%s", heading, entries->data);
	buffer_free(entries);
}

static void add_usage(struct buffer *out, const struct command *command)
{
	const char *form = command->synopsis, *lead = "usage:";

	do {
		int length = (int)strcspn(form, "\n");

		buffer_printf(out, "%6s errand %s%s%.*s\n", lead, command->name, length ? " " : "",
			      length, form);
		form += length;
		lead = "";
	} while (*form++);
}

int help_command(const struct command *command)
{
	const struct help_topic *topic = help_topic_of(command->name);
	struct options options = { .command = command };
	struct buffer out = { 0 };

	add_usage(&out, command);
	buffer_printf(&out, "\n%s.\n", command->summary);
	if (topic)
		add_examples(&out, topic->examples);
	call_each_flag(command, add_flag, &options);
	add_options(&out, "Options", &options.own);
	for (enum run_topic i = 0; i < RUN_TOPIC_COUNT; i++)
		add_options(&out, run_topic_headings[i], &options.of_run[i]);
	add_options(&out, "Common options", &options.common);
	return stdout_finish(&out);
}
