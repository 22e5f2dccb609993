#include "cli/run_wait.h"

#include <signal.h>

#include "base/log.h"
#include "cli/log_printer.h"
#include "cli/printer.h"
#include "cli/stdout.h"
#include "ops/cancel.h"
#include "os/signals.h"
#include "spool/load.h"
#include "spool/role.h"

bool run_wait_wanted(const struct call *call)
{
	return call_has(call, "wait") || call_has(call, "follow");
}

int run_wait_begin(void)
{
	return signals_catch((int[]){ SIGINT, SIGTERM, 0 });
}

static void cancel_targets(struct caller *caller, const struct target *targets, size_t count)
{
	struct cancellation cancellation = { .reason = REASON_CANCEL };

	for (size_t i = 0; i < count; i++) {
		struct job job;

		if (load_job(&job, &caller->spool, targets[i].id, RECORD_PEEK) == 0 &&
		    !job_settled(&job))
			cancel_add(&cancellation, caller, &job);
		job_free(&job);
	}
	if (cancel_run(&cancellation, caller) < 0)
		log_error();
	cancel_free(&cancellation);
}

static int stand_in(struct call *call, const struct target *targets, size_t count, bool fresh,
		    int signals)
{
	bool follow = call_has(call, "follow"), live = follow || count == 1;
	struct printer printer = { .call = call,
				   .repeat = true,
				   .streamed = follow,
				   .terse = true,
				   .with_stderr = !live };
	struct wait wait = { .targets = targets,
			     .count = count,
			     .fresh = fresh,
			     .deadline = NEVER,
			     .interrupt = signals };
	int first_failure = 0;

	if (!live)
		return printer_wait(&printer, &wait);

	/* One at a time, so that no two jobs' output is mixed. */
	for (wait.count = 1; wait.targets < targets + count; wait.targets++) {
		struct log_printer logs = {
			.follow = { .id = wait.targets->id,
				    .first_turn = wait.targets->turn,
				    .last_turn = wait.targets->turn,
				    .files = { [FILE_STDOUT] = follow, [FILE_STDERR] = true },
				    .to_the_end = true,
				    .interrupt = signals },
			.apart = true
		};
		int status = log_printer_run(&logs, call) < 0 ? -1 : printer_wait(&printer, &wait);

		if (status < 0)
			return -1;
		first_failure = first_failure ? first_failure : status;
	}
	return first_failure;
}

int run_wait_finish(struct call *call, const struct target *targets, size_t count, bool fresh,
		    int signals)
{
	role_begin_owner_wait(&call->caller.spool, call->caller.owner);

	int status = count ? stand_in(call, targets, count, fresh, signals) : 0;
	int signal = signals_pending(SIGINT) ? SIGINT : signals_pending(SIGTERM) ? SIGTERM : 0;

	if (!signal && !stdout_is_broken())
		return status;

	/* A second signal ends this process at once. */
	signals_reset();
	sigaction(SIGPIPE, &(struct sigaction){ .sa_handler = SIG_IGN }, NULL);
	cancel_targets(&call->caller, targets, count);
	signals_die(signal ? signal : SIGPIPE);
}
