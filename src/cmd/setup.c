#include <stdlib.h>

#include "cmd/table.h"
#include "parent/setup/registration.h"

static int print_pieces(const struct call *call, const struct registration *registration)
{
	struct list pieces = { 0 };
	struct buffer out = { 0 };

	registration_describe(registration, &pieces);
	for (size_t i = 0; i < pieces.count; i += 2) {
		if (call->format == FORMAT_JSON) {
			json_object *piece = json_new_object();

			json_set_text(piece, "path", pieces.items[i]);
			json_set_text(piece, "text", pieces.items[i + 1]);
			json_print_line(&out, piece);
		} else {
			buffer_printf(&out, "%s# %s\n%s", i ? "\n" : "", pieces.items[i],
				      pieces.items[i + 1]);
		}
	}
	list_free(&pieces);
	return stdout_finish(&out);
}

static int print_outcome(const struct call *call, const struct registration *registration,
			 bool remove)
{
	const struct agent_cli *cli = registration->cli;
	const char *advice = remove ? NULL : cli->advice;
	struct buffer out = { 0 };

	if (call->format == FORMAT_JSON) {
		json_object *outcome = json_new_object();

		json_set_text(outcome, "cli", cli->name);
		json_set_list(outcome, "changed", list_view(&registration->changed));
		json_set_text(outcome, "advice", advice);
		return stdout_json(outcome);
	}
	for (size_t i = 0; i < registration->changed.count; i++)
		buffer_printf(&out, "Changed %s\n", registration->changed.items[i]);
	if (!registration->changed.count)
		buffer_printf(&out, "%s %s set up.\n", cli->name,
			      remove ? "was not" : "is already");
	else if (!remove)
		buffer_printf(&out,
			      "From its next start, %s may use errand's tools without asking.\n",
			      cli->name);
	if (advice)
		buffer_printf(&out, "%s\n", advice);
	return stdout_finish(&out);
}

static int leave_to_the_person(const struct call *call, const struct registration *registration,
			       bool remove)
{
	char *cause = xstrdup(error_message());

	if (print_pieces(call, registration) == 0)
		error_set("%s; %s, so %s what is shown by hand", cause,
			  registration->changed.count ? "this is not finished"
						      : "nothing was changed",
			  remove ? "remove" : "add");
	free(cause);
	return -1;
}

static int run(struct call *call)
{
	bool remove = call_has(call, "remove");
	struct registration registration;

	if (call_exclude(call, "print", "remove") < 0)
		return -1;

	int status = registration_open(&registration, call->operands.items[0]);

	if (status == 0 && call_has(call, "print"))
		status = print_pieces(call, &registration);
	else if (status == 0 && registration_apply(&registration, remove) < 0)
		status = leave_to_the_person(call, &registration, remove);
	else if (status == 0)
		status = print_outcome(call, &registration, remove);
	registration_free(&registration);
	return status;
}

static const struct flag flags[] = {
	{ "print", 0, VALUE_NONE, NULL, "show what belongs in its settings, and change nothing" },
	{ "remove", 0, VALUE_NONE, NULL, "take errand out of them" },
	{ 0 },
};

const struct command setup_command = {
	.name = "setup",
	.synopsis = "claude|codex|gemini|omp|opencode|pi [OPTION...]",
	.summary = "Register errand's tools, and its hooks or plugin, with an agent CLI",
	.flags = flags,
	.least = 1,
	.most = 1,
	.operand = VALUE_CHOICE,
	.no_spool = true,
	.run = run,
};
