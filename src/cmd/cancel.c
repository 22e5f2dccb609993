
#include "base/log.h"
#include "cli/cancelled.h"
#include "cli/terminals.h"
#include "cmd/table.h"
#include "ops/lookup.h"

static int run(struct call *call)
{
	struct cancellation cancellation = { .reason = REASON_CANCEL };
	struct list unknown = { 0 };
	bool all = call_has(call, "all"), refused = false;

	if (all == (call->operands.count > 0))
		return call_misuse(call, "give either ids or --all");

	/* An id that is not found does not stop the others from being cancelled. */
	for (size_t i = 0; i < call->operands.count; i++) {
		enum spool_status found =
			lookup_for_cancel(&cancellation, &call->caller, call->operands.items[i]);

		if (found == SPOOL_OK)
			continue;
		if (found == SPOOL_MISSING)
			list_add(&unknown, call->operands.items[i]);
		log_error();
		refused = true;
	}

	int status = all ? cancel_add_all(&cancellation, &call->caller) : 0;

	if (status == 0)
		status = cancel_run(&cancellation, &call->caller);
	if (status == 0)
		status = cancelled_print(call, &cancellation);
	for (size_t i = 0; i < unknown.count && status == 0; i++)
		status = cancelled_print_unknown(call, unknown.items[i]);
	if (all)
		terminals_say_left_out(call);
	list_free(&unknown);
	cancel_free(&cancellation);
	return status == 0 && refused ? EXIT_REFUSED : status;
}

static const struct flag flags[] = {
	{ "all", 'a', VALUE_NONE, NULL, "all of your unsettled jobs" },
	TERMINALS_FLAG,
	{ 0 },
};

const struct command cancel_command = {
	.name = "cancel",
	.synopsis = "[OPTION...] ID...\n[OPTION...] --all",
	.summary = "Stop jobs, and the jobs that they started",
	.flags = flags,
	.most = OPERANDS_ANY,
	.operand = VALUE_JOB,
	.scoped = true,
	.markdown = true,
	.way_out = true,
	.run = run,
};
