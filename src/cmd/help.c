#include "cmd/help.h"

#include <string.h>

#include "cmd/table.h"

enum {
	HELP_COLUMN = 28
};

int help_overview(void)
{
	struct buffer out = { 0 };

	buffer_add_text(
		&out,
		"usage: errand COMMAND [OPTION...] [ARGUMENT...]\n\n"
		"Runs agents and commands in the background, and tells you how they ended.\n\n");
	for (const struct command *const *command = commands; *command; command++)
		if (!(*command)->hidden)
			buffer_printf(&out, "  %-10s %s\n", (*command)->name, (*command)->summary);
	buffer_add_text(&out, "\nSee errand COMMAND --help, errand --version, and man errand.\n");
	return stdout_finish(&out);
}

static void add_flag(void *context, const struct flag *flag)
{
	struct buffer *out = context;
	size_t start = out->length;

	if (flag->letter)
		buffer_printf(out, "  -%c, --%s", flag->letter, flag->name);
	else
		buffer_printf(out, "      --%s", flag->name);
	if (flag->placeholder)
		buffer_printf(out, " %s", flag->placeholder);
	if (out->length - start + 2 > HELP_COLUMN) {
		buffer_add_char(out, '\n');
		start = out->length;
	}
	buffer_printf(out, "%*s%s\n", (int)(HELP_COLUMN - (out->length - start)), "", flag->help);
}

int help_command(const struct command *command)
{
	struct buffer out = { 0 };
	const char *form = command->synopsis;

	do {
		int length = (int)strcspn(form, "\n");

		buffer_printf(&out, "%s errand %s%s%.*s\n",
			      out.length ? "      " : "usage:", command->name, length ? " " : "",
			      length, form);
		form += length;
	} while (*form++);
	buffer_printf(&out, "\n%s.\n\n", command->summary);
	call_each_flag(command, add_flag, &out);
	return stdout_finish(&out);
}
