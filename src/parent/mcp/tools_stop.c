/* The tools that stop work: interrupt and cancel. */
#include "ops/lookup.h"
#include "parent/mcp/bounds.h"
#include "parent/mcp/invocation.h"

enum {
	STOP_WAIT = 20 * SECOND, /* for a job's processes to end */
	CANCELLED_LISTED = 20
};

static msec stop_deadline(const struct invocation *invocation)
{
	return invocation->began_at + clock_earlier(STOP_WAIT, invocation->limits.wait);
}

static int interrupt(struct invocation *invocation)
{
	struct caller *caller = &invocation->caller;
	bool resume = tool_flag(invocation->arguments, "resume"), goes_on;
	struct job job;

	if (lookup_present(caller, tool_text(invocation->arguments, "id"), &job) < 0)
		return -1;

	struct target target = { job.id, job.turn_count, true };
	int status = resume ? bounds_check_job(caller, &job) : 0;

	job_free(&job);
	if (status < 0 || cancel_interrupt(caller, target.id, resume, &goes_on) < 0)
		return -1;
	buffer_printf(&invocation->text, "Interrupted job " JOB_ID "%s.\n", target.id,
		      goes_on  ? ", which goes on with your message"
		      : resume ? ", for which no message was waiting"
			       : "");
	if (goes_on) {
		invocation_add_next_step(invocation);
		return 0;
	}
	return invocation_wait(invocation, &(struct wait){ .targets = &target,
							   .count = 1,
							   .deadline = stop_deadline(invocation) });
}

static const struct parameter interrupt_parameters[] = {
	{ "id", PARAMETER_JOB, true, "The job's id or name." },
	{ "resume", PARAMETER_FLAG, false, "Go on at once with the message that `steer` left." },
	{ 0 },
};

const struct tool interrupt_tool = {
	.name = "interrupt",
	.description =
		"Stop what a job is doing but keep its conversation, so that `steer` can take "
		"it up again. To redirect a job now, `steer` it and then call this with `resume`.",
	.parameters = interrupt_parameters,
	.run = interrupt,
};

/* A job that is not found is reported, and the others are still cancelled. */
static int add_jobs(struct cancellation *cancellation, struct invocation *invocation,
		    const struct list *jobs)
{
	for (size_t i = 0; i < jobs->count; i++) {
		if (lookup_for_cancel(cancellation, &invocation->caller, jobs->items[i]) == 0)
			continue;
		if (i + 1 == jobs->count && cancellation->count == 0)
			return -1;
		invocation_add_error(invocation);
		buffer_add_char(&invocation->text, '\n');
	}
	return 0;
}

/* A job that has yet to die when the time is up is listed as still running. */
static int report(struct invocation *invocation, const struct cancellation *cancellation)
{
	for (size_t i = 0; i < cancellation->count && i < CANCELLED_LISTED; i++)
		buffer_printf(&invocation->text, "Job " JOB_ID ": %s.\n", cancellation->items[i].id,
			      cancel_outcome_names[cancellation->items[i].outcome]);
	if (cancellation->count > CANCELLED_LISTED)
		buffer_printf(&invocation->text, "And %zu more jobs.\n",
			      cancellation->count - CANCELLED_LISTED);
	return invocation_report(invocation, (struct report){ 0 }, EXTENT_OPEN);
}

static int cancel(struct invocation *invocation)
{
	struct cancellation cancellation = { .reason = REASON_CANCEL,
					     .deadline = stop_deadline(invocation) };
	bool all = tool_flag(invocation->arguments, "all");
	struct list jobs = { 0 };
	int status;

	if (invocation_jobs(invocation, &jobs) < 0)
		status = -1;
	else if (all == (jobs.count > 0))
		status = error_set("it is not clear which jobs are meant; give either ids or all");
	else if (all)
		status = cancel_add_all(&cancellation, &invocation->caller);
	else
		status = add_jobs(&cancellation, invocation, &jobs);
	if (status == 0)
		status = cancel_run(&cancellation, &invocation->caller);
	if (status == 0)
		status = report(invocation, &cancellation);
	cancel_free(&cancellation);
	list_free(&jobs);
	return status;
}

static const struct parameter cancel_parameters[] = {
	{ "ids", PARAMETER_JOBS, false, "The jobs' ids or names, or @GROUP." },
	{ "all", PARAMETER_FLAG, false, "All of your queued and running jobs instead." },
	{ 0 },
};

const struct tool cancel_tool = {
	.name = "cancel",
	.description = "Stop jobs for good, with any jobs that they started. Edits that they have "
		       "made stay. Cancel what you no longer need: it costs money while it runs.",
	.parameters = cancel_parameters,
	.idempotent = true,
	.local = true,
	.run = cancel,
};
