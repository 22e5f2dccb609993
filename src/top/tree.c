#include "top/tree.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "base/units.h"
#include "view/facts.h"
#include "view/phrase.h"
#include "view/plain.h"
#include "view/table_jobs.h"
#include "view/width.h"

enum {
	OWNER_SHARE = 7 /* an owner is cut to a seventh of the screen */
};

static const struct column columns[] = {
	{ .heading = "ID", .right = true },
	{ .heading = "OWNER", .elastic = true, .optional = true, .minor = true },
	{ .heading = "STATE" },
	{ .heading = "AGENT", .elastic = true, .optional = true },
	{ .heading = "TIME", .right = true },
	{ .heading = "COST", .right = true, .optional = true, .minor = true },
	{ .heading = "QUIET", .right = true, .optional = true, .minor = true },
	{ .heading = "DELIVERY", .optional = true },
	{ .heading = "TITLE", .elastic = true, .title = true },
	{ .heading = "DETAIL", .elastic = true, .optional = true },
};

static const char *first_owner(const struct job *job)
{
	const char *owner = job_parent(job) ? job->spec.first_owner : job->spec.owner;

	return owner ? owner : "";
}

static bool matches_filter(const struct job *job, const struct list *filter)
{
	struct buffer text = { 0 };
	bool all = true;

	buffer_printf(&text, "%s %s ", state_names[job_state(job)], first_owner(job));
	table_jobs_agent(&text, job);
	buffer_add_char(&text, ' ');
	table_jobs_title(&text, job);
	for (size_t i = 0; i < filter->count; i++)
		all = all && strcasestr(text.data, filter->items[i]);
	buffer_free(&text);
	return all;
}

void tree_add(struct tree *tree, struct job *job, const struct list *filter)
{
	tree->any_unsettled = tree->any_unsettled || !job_settled(job);
	if (filter->count && !matches_filter(job, filter))
		return;
	totals_add(&tree->totals, job);
	if (job_state(job) == STATE_QUEUED &&
	    tree->totals.in_state[STATE_QUEUED] > TREE_QUEUED_LIMIT)
		return;
	*APPEND(tree->jobs, tree->count) = *job;
	*job = (struct job){ 0 };
}

/* The id at that depth on the way down from the outermost ancestor to the job; 0 below the job. */
static job_id id_at_depth(const struct job *job, size_t depth)
{
	const struct ids *lineage = &job->spec.lineage;

	if (depth < lineage->count)
		return lineage->items[depth];
	return depth == lineage->count ? job->id : 0;
}

static int by_descent(const void *a, const void *b)
{
	int order = strcmp(first_owner(a), first_owner(b));

	for (size_t depth = 0; order == 0 && (id_at_depth(a, depth) || id_at_depth(b, depth));
	     depth++)
		order = (id_at_depth(a, depth) > id_at_depth(b, depth)) -
			(id_at_depth(a, depth) < id_at_depth(b, depth));
	return order;
}

void tree_arrange(struct tree *tree)
{
	if (tree->count)
		qsort(tree->jobs, tree->count, sizeof(*tree->jobs), by_descent);
}

void tree_free(struct tree *tree)
{
	for (size_t i = 0; i < tree->count; i++)
		job_free(&tree->jobs[i]);
	free(tree->jobs);
	totals_free(&tree->totals);
	*tree = (struct tree){ 0 };
}

size_t tree_find(const struct tree *tree, job_id id)
{
	size_t position = 0;

	while (position < tree->count && tree->jobs[position].id != id)
		position++;
	return position;
}

/* How many of the job's ancestors are shown. */
static int depth_of(const struct tree *tree, const struct job *job)
{
	int depth = 0;

	for (size_t i = 0; i < job->spec.lineage.count; i++)
		depth += tree_find(tree, job->spec.lineage.items[i]) < tree->count;
	return depth;
}

static void add_title(struct buffer *cell, const struct job *job, int depth,
		      const struct style *style)
{
	if (depth > 0)
		buffer_printf(cell, "%*s`- ", 3 * (depth - 1), "");
	table_jobs_fitted_title(cell, job, style);
}

/* The time since a running job last made progress. */
static void add_quiet(struct table *table, const struct job *job, msec last_at, msec now)
{
	const struct attempt *attempt = facts_live_attempt(job, job->turn_count);

	if (attempt && last_at < attempt->started_at)
		last_at = attempt->started_at;

	msec quiet = now > last_at ? (now - last_at) / SECOND * SECOND : 0;

	table_add(table, job->stale ? COLOUR_WARN : COLOUR_NONE,
		  attempt ? units_duration(quiet).text : NULL);
}

/* A result should reach its owner by itself. One with no owner just waits to be collected. */
static void add_delivery(struct table *table, const struct job *job)
{
	const struct delivery *delivery = &job_turn(job, facts_turn_to_deliver(job))->delivery;
	bool needs_attention = job_undelivered(job) && (job->owner || delivery->last_error);

	table_add(table, view_delivery_colour(delivery->state),
		  needs_attention ? delivery_names[delivery->state] : NULL);
}

void tree_progress(struct buffer *out, const struct job *job)
{
	struct progress progress = job_progress(job, job->turn_count, job->turn_count);

	progress.usage = USAGE_UNKNOWN;
	if (job->waits_for) {
		buffer_add_text(out, "waits for ");
		phrase_quote(out, VOICE_PLAIN, job->waits_for);
	}
	if (job_state(job) != STATE_RUNNING)
		return;
	if (!progress.stage && job->spec.driver)
		progress.stage = progress.activity;
	phrase_progress(out, VOICE_PLAIN, &progress);
}

static void add_owner(struct buffer *cell, const struct job *job, const struct style *style)
{
	char *owner = text_clean(first_owner(job));

	width_add(cell, owner, strlen(owner), (size_t)style->columns / OWNER_SHARE);
	free(owner);
}

static void add_row(struct table *table, const struct job *job, int depth,
		    const struct style *style)
{
	struct buffer cell = { 0 };

	phrase_id(&cell, job->id, 1);
	table_move(table, COLOUR_NONE, &cell);
	if (depth == 0)
		add_owner(&cell, job, style);
	table_move(table, COLOUR_NONE, &cell);
	table_add(table, phrase_standing_colour(job), state_names[job_state(job)]);
	table_jobs_agent(&cell, job);
	table_move(table, COLOUR_NONE, &cell);
	table_jobs_time_and_cost(table, job, style->now);
	add_quiet(table, job, job_progress(job, 1, job->turn_count).last_at, style->now);
	add_delivery(table, job);
	add_title(&cell, job, depth, style);
	table_move(table, COLOUR_NONE, &cell);
	table_move(table, table_jobs_detail(&cell, job), &cell);
	buffer_free(&cell);
}

void tree_table(struct buffer *out, const struct tree *tree, size_t first, size_t count,
		const struct style *style)
{
	struct table *table = table_new(columns, COUNT_OF(columns));

	for (size_t i = first; i < tree->count && i < first + count; i++)
		add_row(table, &tree->jobs[i], depth_of(tree, &tree->jobs[i]), style);
	table_finish(table, out, style);
}
