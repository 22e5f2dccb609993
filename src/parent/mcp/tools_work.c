/* The tools for what a job has changed in its worktree: diff and apply. */
#include <string.h>

#include "ops/apply.h"
#include "ops/diff.h"
#include "parent/mcp/bounds.h"
#include "parent/mcp/page.h"

static int show_changes(struct invocation *invocation, const struct job *job, struct target target)
{
	bool stat = tool_flag(invocation->arguments, "stat");
	struct diff diff = { .form = stat ? DIFF_STAT : DIFF_PATCH };
	struct list paths = { 0 };
	struct page page;

	if (page_open(&page, invocation, PAGE_START) < 0)
		return -1;
	tool_texts(invocation->arguments, "paths", &paths);
	diff.paths = list_view(&paths);

	int status = diff_read(&diff, &invocation->caller, job, target);

	if (status == 0) {
		buffer_printf(&invocation->text, "Job " JOB_ID " has changed %s\n", job->id,
			      diff.text.length ? "this:"
			      : paths.count    ? "none of those files."
					       : "no file.");
		page_add(&page, diff.text.data, diff.text.length);
		status = page_show(&page, invocation, stat ? NULL : "diff");
	}
	page_free(&page);
	diff_free(&diff);
	list_free(&paths);
	return status;
}

static int show_diff(struct invocation *invocation)
{
	struct target target;
	struct job job;

	if (scope_find(&invocation->caller, tool_text(invocation->arguments, "id"), PURPOSE_LOOK,
		       &target, &job) < 0)
		return -1;

	int status = show_changes(invocation, &job, target);

	job_free(&job);
	return status;
}

static const struct parameter diff_parameters[] = {
	{ "id", PARAMETER_JOB, true, "The job's id or name." },
	{ "stat", PARAMETER_FLAG, false, "Only how many lines changed in each file." },
	{ "paths", PARAMETER_TEXTS, false, "Only these files or directories." },
	{ "offset", PARAMETER_NUMBER, false, "Read on from this byte of a diff that was cut." },
	{ 0 },
};

const struct tool diff_tool = {
	.name = "diff",
	.description = "Show what a job has changed in its worktree, new files too, even while it "
		       "runs. Review that before you `apply` it.",
	.parameters = diff_parameters,
	.read_only = true,
	.local = true,
	.run = show_diff,
};

static int add_job(struct apply *apply, struct caller *caller, const char *name)
{
	struct target target;
	struct job job;

	if (scope_find(caller, name, PURPOSE_CONTROL, &target, &job) < 0)
		return -1;

	/* Resolving gives the job a new turn, as steer does. */
	if (apply->resolve && bounds_check_job(caller, &job) < 0) {
		job_free(&job);
		return -1;
	}
	return apply_add(apply, &job, target) < 0 ? -1 : 0;
}

static int add_jobs(struct apply *apply, struct invocation *invocation)
{
	struct list names = { 0 };
	struct ids left_out = { 0 };

	tool_texts(invocation->arguments, "ids", &names);

	int status = names.count ? scope_expand_completed(&invocation->caller, &names, &left_out)
				 : error_set("'ids' is empty; name the jobs to apply");

	if (left_out.count) {
		phrase_left_out(&invocation->text, &left_out);
		buffer_add_text(&invocation->text, ".\n");
	}
	if (status == 0 && !names.count)
		status = error_set("no job is left to apply");
	ids_free(&left_out);
	for (size_t i = 0; i < names.count && status == 0; i++)
		status = add_job(apply, &invocation->caller, names.items[i]);
	list_free(&names);
	return status;
}

static void report(struct invocation *invocation, const struct apply *apply)
{
	apply_report(&invocation->text, apply, VOICE_TOOLS);
	if (!invocation->data)
		return;

	json_object *jobs = json_set(invocation->data, "jobs", json_new_array());

	for (size_t i = 0; i < apply->count; i++)
		json_append(jobs, apply_json(apply, &apply->items[i]));
}

static int apply_jobs(struct invocation *invocation)
{
	json_object *arguments = invocation->arguments;
	struct caller *caller = &invocation->caller;
	struct apply apply = { .commit = tool_flag(arguments, "commit") ||
					 tool_text(arguments, "message"),
			       .resolve = tool_flag(arguments, "resolve"),
			       .message = tool_text(arguments, "message"),
			       .check = tool_text(arguments, "check") };

	if (bounds_require(caller, ACCESS_EDIT, "apply changes your files") < 0 ||
	    (apply.check && bounds_require(caller, ACCESS_FULL, "its check runs unconfined") < 0))
		return -1;
	if (apply.message && !apply.message[strspn(apply.message, " \t\r\n")])
		return error_set("'message' is blank; give one, or leave it out");

	int status = add_jobs(&apply, invocation) < 0 ? -1 : apply_run(&apply, caller);

	if (status >= 0)
		report(invocation, &apply);
	invocation->failed = status != 0;
	apply_free(&apply);
	return status < 0 ? -1 : 0;
}

static const struct parameter apply_parameters[] = {
	{ "ids", PARAMETER_JOBS, true,
	  "The jobs' ids or names, in the order to apply them; or @GROUP for its completed jobs." },
	{ "commit", PARAMETER_FLAG, false, "Make one commit of each job." },
	{ "message", PARAMETER_TEXT, false, "Commit with this message." },
	{ "resolve", PARAMETER_FLAG, false,
	  "Give a conflict to the job's agent as a new turn; apply again when that has ended." },
	{ "check", PARAMETER_TEXT, false,
	  "A shell command that the combined result must pass first. It needs full access." },
	{ 0 },
};

const struct tool apply_tool = {
	.name = "apply",
	.description =
		"Bring the changes of jobs' worktrees into your checkout by a three-way merge, "
		"uncommitted. Each job goes in whole or not at all, and your own edits stay.",
	.parameters = apply_parameters,
	.run = apply_jobs,
};
