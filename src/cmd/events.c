#include "cmd/table.h"
#include "ops/changes.h"

static int print(void *context, const struct change *change)
{
	const struct call *call = context;
	struct buffer line = { 0 };

	if (call->format == FORMAT_JSON)
		return stdout_json(view_change_json(change));
	view_change(&line, change, call->caller.all);
	return stdout_finish(&line);
}

static int run(struct call *call)
{
	struct changes changes = { .since = call_text(call, "since"),
				   .follow = call_has(call, "follow"),
				   .take = print,
				   .context = call };

	return changes_run(&changes, &call->caller);
}

static const struct flag flags[] = {
	{ "follow", 'f', VALUE_NONE, NULL, "go on, printing each as it happens" },
	{ "since", 0, VALUE_TEXT, "CURSOR", "start after that line, or from '" CHANGES_NOW "'" },
	{ 0 },
};

const struct command events_command = {
	.name = "events",
	.synopsis = "[OPTION...]",
	.summary = "Print each change of a job or a notice",
	.flags = flags,
	.scoped = true,
	.lists = true,
	.run = run,
};
