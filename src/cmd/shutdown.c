#include "cli/cancelled.h"
#include "cmd/table.h"

static int run(struct call *call)
{
	struct cancellation cancellation = { 0 };
	int status = cancel_shutdown(&cancellation, &call->caller);

	if (status == 0)
		status = cancelled_print(call, &cancellation);
	cancel_free(&cancellation);
	return status;
}

const struct command shutdown_command = {
	.name = "shutdown",
	.synopsis = "[OPTION...]",
	.summary = "Cancel every owner's jobs, and stop the runner",
	.scoped = true,
	.way_out = true,
	.run = run,
};
