#include <stdlib.h>
#include <unistd.h>

#include "base/text.h"
#include "cli/printer.h"
#include "cmd/table.h"
#include "ops/listing.h"
#include "spool/limits.h"
#include "spool/runner_start.h"
#include "spool/worktree_gc.h"
#include "view/json.h"
#include "view/phrase.h"
#include "view/plain.h"

enum {
	ROWS = 20
};

struct status {
	int64_t queued, running, stale, undelivered, dead;
	size_t worktrees; /* kept, of any owner */
	struct limits limits;
	pid_t runner;
	bool has_runner;

	/* The first jobs that want attention. */
	size_t rows;
	bool all;
	struct style style;
	struct table *table;
	json_object *attention;
};

static void add_attention(struct status *status, const struct job *job)
{
	json_append(status->attention, view_json_job(job, job->turn_count));
	view_listing_add(status->table, job, &status->style, status->all);
}

static bool wants_attention(const struct job *job)
{
	return job_undelivered(job) || job_open_question(job) || job->stale || job->keeperless;
}

static int count(void *context, struct job *job)
{
	struct status *status = context;

	status->queued += job_state(job) == STATE_QUEUED;
	status->running += job_state(job) == STATE_RUNNING;
	status->stale += job->stale;
	for (size_t i = 0; i < job->turn_count; i++) {
		status->undelivered += turn_undelivered(&job->turns[i]);
		status->dead += job->turns[i].delivery.state == DELIVERY_DEAD;
	}
	if (wants_attention(job) && status->rows++ < ROWS)
		add_attention(status, job);
	return 0;
}

static json_object *describe(const struct status *status, const struct caller *caller,
			     size_t others)
{
	json_object *object = json_new_object();

	json_set_text(object, "spool", caller->spool.path);
	json_set_text(object, "owner", caller->owner);
	json_set_count(object, "runner_pid", status->runner ? status->runner : UNKNOWN);
	json_set_bool(object, "paused", status->limits.paused);
	json_set_count(object, "limit", slots_allowed(&status->limits, LIMIT_GLOBAL));
	json_set_count(object, "queued", status->queued);
	json_set_count(object, "running", status->running);
	json_set_count(object, "stale", status->stale);
	json_set_count(object, "undelivered", status->undelivered);
	json_set_count(object, "dead", status->dead);
	json_set_count(object, "kept_worktrees", (int64_t)status->worktrees);
	json_set_count(object, "others", (int64_t)others);
	json_set(object, "attention", json_object_get(status->attention));
	return object;
}

static void add_fact(struct buffer *out, const char *key, const char *text)
{
	char *clean = text_clean(text);

	buffer_printf(out, "%-8s %s\n", key, clean);
	free(clean);
}

static void add_text(struct buffer *out, const struct status *status, const struct caller *caller)
{
	int64_t limit = slots_allowed(&status->limits, LIMIT_GLOBAL);

	add_fact(out, "spool", caller->spool.path);
	add_fact(out, "owner", caller->owner ? caller->owner : OWNER_NOBODY);
	add_fact(out, "runner",
		 status->runner	      ? text_printf("pid %ld", (long)status->runner).text
		 : status->has_runner ? "in another PID namespace"
				      : "none; one starts when needed");
	add_fact(out, "limit", limit ? text_printf("%" PRId64, limit).text : "none");
	buffer_printf(out, "jobs     %" PRId64 " running, %" PRId64 " queued%s\n", status->running,
		      status->queued,
		      status->limits.paused ? " (paused; errand unpause lets them start)" : "");
	buffer_printf(out, "results  %" PRId64 " undelivered", status->undelivered);
	if (status->dead)
		buffer_printf(out, ", %" PRId64 " of them dead", status->dead);
	buffer_add_text(out, status->undelivered ? "; errand inbox collects them\n" : "\n");
	if (status->worktrees)
		buffer_printf(out, "kept     %zu worktree%s; errand doctor names %s\n",
			      status->worktrees, PLURAL(status->worktrees),
			      status->worktrees == 1 ? "it" : "them");
	if (status->rows)
		buffer_add_char(out, '\n');
}

static int run(struct call *call)
{
	struct caller *caller = &call->caller;
	struct status status = { .all = caller->all,
				 .style = style_of(STDOUT_FILENO),
				 .table = view_listing_new(),
				 .attention = json_new_array() };
	struct listing listing = { .extent = EXTENT_OPEN, .visit = count, .context = &status };
	struct buffer out = { 0 };
	int result = limits_load(&status.limits, &caller->spool) < 0
			     ? -1
			     : listing_run(&listing, caller);

	status.has_runner = runner_is_present(&caller->spool, &status.runner);
	status.worktrees = worktree_count_kept(&caller->spool);
	add_text(&out, &status, caller);
	table_finish(status.table, &out, &status.style);
	if (result == 0)
		result = call->format == FORMAT_JSON
				 ? stdout_json(describe(&status, caller, listing.others))
				 : stdout_finish(&out);
	if (result == 0)
		printer_others(call, listing.others);
	buffer_free(&out);
	json_object_put(status.attention);
	limits_free(&status.limits);
	return result;
}

const struct command status_command = {
	.name = "status",
	.synopsis = "[OPTION...]",
	.summary = "Print counts, the runner, and the jobs that want attention",
	.scoped = true,
	.lists = true,
	.run = run,
};
