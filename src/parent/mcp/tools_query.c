/* The tools that only ask: wait, jobs and result. */
#include <stdlib.h>
#include <string.h>

#include "base/units.h"
#include "parent/mcp/invocation.h"
#include "spool/files.h"
#include "view/json.h"

enum {
	DATA_JOBS = 1000 /* the most that structuredContent lists */
};

static int await_jobs(struct invocation *invocation)
{
	const char *timeout = tool_text(invocation->arguments, "timeout");
	msec duration = invocation->limits.wait;
	struct list jobs = { 0 };

	if (timeout && units_parse_duration(timeout, &duration) < 0)
		return error_wrap("timeout");

	int status = invocation_jobs(invocation, &jobs);
	struct target *targets = xcalloc(jobs.count, sizeof(*targets));
	struct wait wait = { .targets = targets,
			     .count = jobs.count,
			     .any = tool_flag(invocation->arguments, "any"),
			     .deadline = invocation->began_at +
					 clock_earlier(duration, invocation->limits.wait) };

	for (size_t i = 0; i < jobs.count && status == 0; i++)
		status = scope_find(&invocation->caller, jobs.items[i], PURPOSE_CONTROL,
				    &targets[i], NULL);
	if (status == 0)
		status = invocation_wait(invocation, &wait);
	free(targets);
	list_free(&jobs);
	return status;
}

static const struct parameter wait_parameters[] = {
	{ "ids", PARAMETER_JOBS, false,
	  "The jobs' ids or names, or @GROUP; by default all of yours." },
	{ "any", PARAMETER_FLAG, false, "Return with the first that ends." },
	{ "timeout", PARAMETER_NUMBER, false,
	  "Give up after this many seconds; 0 takes what is ready." },
	{ 0 },
};

const struct tool wait_tool = {
	.name = "wait",
	.description =
		"Wait until your jobs have ended or one asks a question, and collect their answers. It "
		"blocks for as long as your client allows; if it times out, the jobs go on.",
	.parameters = wait_parameters,
	.harmless = true,
	.local = true,
	.run = await_jobs,
};

/* Keeps the latest jobs, which come last. */
static int add_job_data(void *context, struct job *job)
{
	if (json_object_array_length(context) == DATA_JOBS)
		json_object_array_del_idx(context, 0, 1);
	json_append(context, view_json_job(job, job->turn_count));
	return 0;
}

static int read_filter(struct listing_filter *filter, struct invocation *invocation)
{
	const char *state = tool_text(invocation->arguments, "state");
	struct list states = { 0 }, jobs = { 0 };

	list_split(&states, state ? state : "", ",");

	int status = state ? listing_filter_states(filter, &states) : 0;

	if (status == 0)
		status = invocation_jobs(invocation, &jobs);
	if (status == 0)
		status = listing_filter_jobs(filter, &invocation->caller, &jobs);
	list_free(&states);
	list_free(&jobs);
	return status;
}

static int list_jobs(struct invocation *invocation)
{
	struct listing_filter filter = { 0 };
	struct listing listing = {
		.extent = tool_flag(invocation->arguments, "all") ? EXTENT_ALL : EXTENT_RECENT,
		.filter = &filter,
		.visit = add_job_data,
	};
	struct report report = { .room = invocation->limits.room, .tools = true };
	int status = read_filter(&filter, invocation);

	if (status == 0 && invocation->data) {
		listing.context = json_set(invocation->data, "jobs", json_new_array());
		status = listing_run(&listing, &invocation->caller);
	}
	if (status == 0)
		status = report_write_listing(&invocation->text, &invocation->caller, report,
					      listing);
	listing_filter_free(&filter);
	return status;
}

static const struct parameter jobs_parameters[] = {
	{ "all", PARAMETER_FLAG, false, "Every job of yours on record, not just the latest." },
	{ "state", PARAMETER_TEXT, false, "Only jobs in these states, such as failed,running." },
	{ "ids", PARAMETER_JOBS, false, "Only these jobs, or @GROUP." },
	{ 0 },
};

const struct tool jobs_tool = {
	.name = "jobs",
	.description =
		"List your jobs with their state and progress, but not their answers. Use it "
		"to recall what you have started; to wait for one, use `wait`.",
	.parameters = jobs_parameters,
	.read_only = true,
	.local = true,
	.run = list_jobs,
};

static int add_result(struct invocation *invocation, const struct job *job, size_t number)
{
	const struct turn *turn = job_turn(job, number);
	struct notice notice = { .job = job, .turn = number };
	struct notice_part part = { .limit = room_budget(invocation->limits.room), .brief = true };
	struct remaining remaining = { .caller = &invocation->caller };

	if (!turn_settled(turn))
		return error_set(
			"job " JOB_ID " is still %s; %s", job->id, state_names[turn->outcome.state],
			report_is_woken(&invocation->caller) ? "you will be told when it ends"
							     : "call wait for it");
	if (tool_size(invocation->arguments, "offset", &part.offset) < 0 ||
	    files_load_part(&invocation->caller.spool, &notice, part) < 0)
		return -1;
	if (invocation->data)
		notice.remaining = remaining_count(&remaining);
	remaining_free(&remaining);

	int status = invocation_report(
		invocation,
		(struct report){ .notices = &notice, .notice_count = 1, .repeat = true },
		EXTENT_OPEN);

	notice_free(&notice);
	return status;
}

/* The rest of one question must never be taken from the next, so a closed one is refused. */
static int add_question(struct invocation *invocation, const struct job *job, const char *suffix)
{
	if (!job_open_question(job) ||
	    (suffix && (size_t)id_parse(suffix + 2) != job->question_count))
		return error_set("that question is not open; `jobs` shows what job " JOB_ID
				 " is doing now",
				 job->id);

	struct notice notice = notice_new(job, notice_id_of_question(job));

	if (tool_size(invocation->arguments, "offset", &notice.result_offset) < 0)
		return -1;
	return invocation_report(
		invocation, (struct report){ .notices = &notice, .notice_count = 1 }, EXTENT_OPEN);
}

static int show_result(struct invocation *invocation)
{
	const char *suffix = strstr(tool_text(invocation->arguments, "id"), ".q");
	struct target target;
	struct job job;

	if (invocation_find_asker(invocation, PURPOSE_LOOK, &target, &job) < 0)
		return -1;

	bool asks = job_open_question(&job) && target.turn == job.turn_count;
	int status = suffix || asks ? add_question(invocation, &job, suffix)
				    : add_result(invocation, &job, target.turn);

	job_free(&job);
	return status;
}

static const struct parameter result_parameters[] = {
	{ "id", PARAMETER_JOB, true,
	  "The job's id or name; JOB.TURN, as in 3.1, for an earlier turn; or a question's id." },
	{ "offset", PARAMETER_NUMBER, false, "Read on from this byte of an answer that was cut." },
	{ 0 },
};

const struct tool result_tool = {
	.name = "result",
	.description =
		"Read the answer of a job that has ended: again, or on from where it was cut.",
	.parameters = result_parameters,
	.read_only = true,
	.local = true,
	.run = show_result,
};
