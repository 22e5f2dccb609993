#include "cli/run_wait.h"

#include <signal.h>
#include <unistd.h>

#include "base/log.h"
#include "cli/ask.h"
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

/* Ctrl-C leaves the jobs of `wait` running, so a person may not expect this. */
static void say_cancelled(const struct cancellation *cancellation)
{
	if (cancellation->count == 1)
		log_say("cancelled job " JOB_ID "; errand retry " JOB_ID " starts it again",
			cancellation->items[0].id, cancellation->items[0].id);
	else if (cancellation->count)
		log_say("cancelled %zu jobs; errand jobs lists them", cancellation->count);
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
	else if (signals_pending(SIGINT) && isatty(STDERR_FILENO))
		say_cancelled(&cancellation);
	cancel_free(&cancellation);
}

/* A wait, and the printer of its notices. */
struct waiter {
	struct printer printer;
	struct wait wait;
};

/* Returns 0 once the question is closed, or 1 if nobody here will answer it. */
static int ask(void *context, job_id id)
{
	struct waiter *waiter = context;
	struct printer *printer = &waiter->printer;
	int status = printer->asks ? ask_person(printer->call, id, waiter->wait.interrupt) : 1;

	printer->asks = status == 0;
	return status;
}

/* Returns the exit status of the first job that fails, or EXIT_ASKED. */
static int wait_and_ask(struct waiter *waiter, const struct target *targets, size_t count)
{
	struct wait *wait = &waiter->wait;
	int first_failure = 0;

	for (;;) {
		wait->targets = targets;
		wait->count = count;

		int status = printer_wait(&waiter->printer, wait);

		if (status < 0 || (wait->result == WAIT_ASKED && !waiter->printer.asks))
			return status;
		first_failure = first_failure ? first_failure : wait->exit_status;
		if (wait->result != WAIT_ASKED)
			return first_failure;
		if (ask(waiter, wait->asker) < 0)
			return -1;
		targets += wait->handed;
		count -= wait->handed;
	}
}

/* Shows one job's stderr as it comes, and with -f its output too. */
static int follow_and_wait(struct waiter *waiter, const struct target *target)
{
	struct printer *printer = &waiter->printer;
	bool follow = call_has(printer->call, "follow");
	struct log_printer logs = {
		.follow = { .id = target->id,
			    .first_turn = target->turn,
			    .last_turn = target->turn,
			    .files = { [FILE_STDOUT] = follow, [FILE_STDERR] = true },
			    .to_the_end = true,
			    .interrupt = waiter->wait.interrupt,
			    .asked = ask,
			    .asked_context = waiter },
		.apart = true
	};
	int status = log_printer_run(&logs, printer->call);

	printer->streamed = follow && status == 0;
	return status < 0 ? -1 : wait_and_ask(waiter, target, 1);
}

static int wait_for_all(struct call *call, const struct target *targets, size_t count, bool fresh,
			int signals)
{
	bool live = call_has(call, "follow") || count == 1;
	struct waiter waiter = {
		.printer = { .call = call,
			     .repeat = true,
			     .terse = true,
			     .with_stderr = !live,
			     .asks = ask_is_possible(call) },
		.wait = { .fresh = fresh, .deadline = NEVER, .interrupt = signals },
	};
	int first_failure = 0;

	if (!live)
		return wait_and_ask(&waiter, targets, count);

	/* One at a time, so that no two jobs' output is mixed. */
	for (size_t i = 0; i < count; i++) {
		int status = follow_and_wait(&waiter, &targets[i]);

		if (status < 0 || waiter.wait.result == WAIT_ASKED)
			return status;
		first_failure = first_failure ? first_failure : status;
	}
	return first_failure;
}

int run_wait_finish(struct call *call, const struct target *targets, size_t count, bool fresh,
		    int signals)
{
	role_begin_owner_wait(&call->caller.spool, call->caller.owner);

	int status = count ? wait_for_all(call, targets, count, fresh, signals) : 0;
	int signal = signals_pending(SIGINT) ? SIGINT : signals_pending(SIGTERM) ? SIGTERM : 0;

	if (!signal && !stdout_is_broken())
		return status;

	/* A second signal ends this process at once. */
	signals_reset();
	sigaction(SIGPIPE, &(struct sigaction){ .sa_handler = SIG_IGN }, NULL);
	cancel_targets(&call->caller, targets, count);
	signals_die(signal ? signal : SIGPIPE);
}
