#include "cmd/table.h"
#include "ops/event_list.h"

static int print(void *context, const struct event_line *line)
{
	const struct call *call = context;
	struct buffer text = { 0 };

	if (call->format == FORMAT_JSON)
		return stdout_json(view_event_line_json(line));
	view_event_line(&text, line, call->caller.all);
	return stdout_finish(&text);
}

static int run(struct call *call)
{
	struct event_list list = { .since = call_text(call, "since"),
				   .follow = call_has(call, "follow"),
				   .take = print,
				   .context = call };

	return event_list_run(&list, &call->caller);
}

static const struct flag flags[] = {
	{ "follow", 'f', VALUE_NONE, NULL, "go on, printing each as it happens" },
	{ "since", 0, VALUE_TEXT, "CURSOR", "start after that line, or from '" CURSOR_NOW "'" },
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
