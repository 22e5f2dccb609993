/* The tool that starts failed jobs again: retry. */
#include "ops/retry.h"
#include "parent/mcp/bounds.h"
#include "parent/mcp/invocation.h"
#include "spool/load.h"

enum {
	IDS_LISTED = 50,
	REFUSALS_LISTED = 5
};

/* A new model and access are held to the same bounds as those of a new job. */
static int read_revision(struct revision *revision, struct list *models,
			 struct invocation *invocation)
{
	const char *access = tool_text(invocation->arguments, "access");
	const char *model = tool_text(invocation->arguments, "model");

	list_split(models, model ? model : "", ",");
	revision->models = list_view(models);
	if (access && access_parse(access, &revision->access) < 0)
		return -1;
	return bounds_admit(&invocation->caller, &(struct job_spec){ .access = revision->access,
								     .models = revision->models });
}

static int start(struct steering *steering, struct caller *caller, struct list *notes)
{
	struct job job;

	if (load_job(&job, &caller->spool, steering->id, RECORD_PEEK) < 0)
		return -1;
	if (steering->revision.access)
		job.spec.access = steering->revision.access;

	int status = bounds_check_job(caller, &job);

	job_free(&job);
	return status < 0 ? -1 : steer_send(steering, caller, notes);
}

static void announce(struct invocation *invocation, const struct ids *started)
{
	struct buffer *text = &invocation->text;

	buffer_printf(text, "Started again: job%s", started->count > 1 ? "s" : "");
	for (size_t i = 0; i < started->count && i < IDS_LISTED; i++)
		buffer_printf(text, "%s " JOB_ID, i ? "," : "", started->items[i]);
	if (started->count > IDS_LISTED)
		buffer_printf(text, " and %zu more", started->count - IDS_LISTED);
	buffer_add_text(text, ".\n");
	invocation_add_next_step(invocation);
}

/* A job that is refused does not keep the others from starting. */
static void start_all(struct invocation *invocation, const struct retry *plan)
{
	struct ids started = { 0 };
	struct list notes = { 0 };
	size_t refused = 0;

	for (size_t i = 0; i < plan->count; i++) {
		struct steering *steering = &plan->turns[i];

		if (start(steering, &invocation->caller, &notes) == 0) {
			ids_add(&started, steering->id);
		} else if (++refused <= REFUSALS_LISTED) {
			invocation_add_error(invocation);
			buffer_add_char(&invocation->text, '\n');
		}
	}
	if (refused > REFUSALS_LISTED)
		buffer_printf(&invocation->text, "And %zu more were refused.\n",
			      refused - REFUSALS_LISTED);
	invocation_add_notes(invocation, &notes);
	list_free(&notes);
	if (started.count)
		announce(invocation, &started);
	if (!plan->count)
		buffer_add_text(&invocation->text,
				"None of those has failed, so nothing was started. "
				"`steer` gives a completed job another turn.\n");
	invocation_set_ids(invocation, &started);
	invocation->failed = refused > 0;
	ids_free(&started);
}

static int retry(struct invocation *invocation)
{
	struct steering steering = { .resume = true };
	struct list models = { 0 }, jobs = { 0 };
	struct retry plan = { 0 };
	int status = invocation_jobs(invocation, &jobs);

	if (status == 0 && !jobs.count)
		status = error_set("'ids' is empty; name the jobs to start again");
	if (status == 0)
		status = read_revision(&steering.revision, &models, invocation);
	if (status == 0)
		status = retry_plan(&plan, &steering, &invocation->caller, &jobs);
	if (status == 0)
		start_all(invocation, &plan);
	retry_free(&plan);
	list_free(&jobs);
	list_free(&models);
	return status < 0 ? -1 : 0;
}

static const struct parameter retry_parameters[] = {
	{ "ids", PARAMETER_JOBS, true, "The jobs' ids or names, or @GROUP." },
	{ "model", PARAMETER_TEXT, false,
	  "Go on with this model, then any fallbacks, with commas." },
	{ "access", PARAMETER_ACCESS, false, "Go on with this access." },
	{ 0 },
};

const struct tool retry_tool = {
	.name = "retry",
	.description = "Start a new turn for each of these jobs that did not complete, and for the "
		       "jobs that failed for want of them. Returns at once.",
	.parameters = retry_parameters,
	.run = retry,
};
