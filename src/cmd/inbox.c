#include "delivery/inbox.h"

#include "cli/printer.h"
#include "cmd/table.h"

static int run(struct call *call)
{
	struct inbox_options options = { .follow = call_has(call, "follow"),
					 .until_done = call_has(call, "until-done"),
					 .ack = call_has(call, "ack") };
	struct printer printer = { .call = call, .for_plugin = options.ack };
	struct receiver receiver = printer_receiver(&printer);

	if (call_exclude(call, "ack", "peek") < 0 || call_exclude(call, "ack", "all-owners") < 0)
		return -1;
	if (options.ack && call->format == FORMAT_TEXT)
		return call_misuse(call, "--ack needs --json or --format markdown, which give ids");
	if (options.until_done && !options.follow)
		return call_misuse(call, "--until-done needs --follow");
	receiver.peek = call_has(call, "peek");
	return inbox_run(&call->caller, &receiver, options);
}

static const struct flag flags[] = {
	{ "peek", 0, VALUE_NONE, NULL, "leave them undelivered" },
	{ "follow", 'f', VALUE_NONE, NULL, "go on, printing each as it comes" },
	{ "until-done", 0, VALUE_NONE, NULL, "with --follow, stop when no more can come" },
	{ "ack", 0, VALUE_NONE, NULL, "deliver each only when its id comes back on stdin" },
	{ 0 },
};

const struct command inbox_command = {
	.name = "inbox",
	.synopsis = "[OPTION...]",
	.summary = "Print the results that you have not had yet, without waiting",
	.flags = flags,
	.scoped = true,
	.markdown = true,
	.run = run,
};
