#include <stdlib.h>

#include "cmd/table.h"
#include "parent/enrolment.h"

static int print_pieces(const struct call *call, const struct enrolment *enrolment)
{
	struct list pieces = { 0 };
	struct buffer out = { 0 };

	enrolment_describe(enrolment, &pieces);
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
	return output_finish(&out);
}

static int print_outcome(const struct call *call, const struct enrolment *enrolment, bool remove)
{
	const struct recipe *recipe = enrolment->recipe;
	const char *advice = remove ? NULL : recipe->advice;
	struct buffer out = { 0 };

	if (call->format == FORMAT_JSON) {
		json_object *outcome = json_new_object();

		json_set_text(outcome, "cli", recipe->name);
		json_set_list(outcome, "changed", &enrolment->changed);
		json_set_text(outcome, "advice", advice);
		return output_json(outcome);
	}
	for (size_t i = 0; i < enrolment->changed.count; i++)
		buffer_printf(&out, "Changed %s\n", enrolment->changed.items[i]);
	if (!enrolment->changed.count)
		buffer_printf(&out, "%s %s set up.\n", recipe->name,
			      remove ? "was not" : "is already");
	else if (!remove)
		buffer_printf(&out,
			      "From its next start, %s may use errand's tools without asking.\n",
			      recipe->name);
	if (advice)
		buffer_printf(&out, "%s\n", advice);
	return output_finish(&out);
}

static int leave_to_the_person(const struct call *call, const struct enrolment *enrolment,
			       bool remove)
{
	char *cause = xstrdup(error_message());

	if (print_pieces(call, enrolment) == 0)
		error_set("%s; %s, so %s what is shown by hand", cause,
			  enrolment->changed.count ? "this is not finished" : "nothing was changed",
			  remove ? "remove" : "add");
	free(cause);
	return -1;
}

static int run(struct call *call)
{
	bool remove = call_has(call, "remove");
	struct enrolment enrolment;

	if (call_exclude(call, "print", "remove") < 0)
		return -1;

	int status = enrolment_open(&enrolment, call->operands.items[0]);

	if (status == 0 && call_has(call, "print"))
		status = print_pieces(call, &enrolment);
	else if (status == 0 && (enrolment_check(&enrolment, remove) < 0 ||
				 enrolment_apply(&enrolment, remove) < 0))
		status = leave_to_the_person(call, &enrolment, remove);
	else if (status == 0)
		status = print_outcome(call, &enrolment, remove);
	enrolment_free(&enrolment);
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
	.summary = "Register errand's tools and hooks with an agent CLI",
	.flags = flags,
	.least = 1,
	.most = 1,
	.operand = VALUE_CHOICE,
	.no_session = true,
	.run = run,
};
