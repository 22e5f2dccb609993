#include "delivery/inbox.h"

#include "cli/printer.h"
#include "cmd/table.h"

static int run(struct call *call)
{
	struct printer printer = { .call = call };
	struct receiver receiver = printer_receiver(&printer);

	receiver.peek = call_has(call, "peek");
	return (call_has(call, "follow") ? inbox_follow : inbox_take)(&call->caller, &receiver);
}

static const struct flag flags[] = {
	{ "peek", 0, VALUE_NONE, NULL, "leave them undelivered" },
	{ "follow", 'f', VALUE_NONE, NULL, "go on, printing each as it comes" },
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
