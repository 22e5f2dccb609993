#include "view/table_jobs.h"

#include <string.h>

#include "base/text.h"
#include "base/units.h"
#include "view/facts.h"
#include "view/phrase.h"
#include "view/plain.h"
#include "view/question.h"

enum {
	/* A line of --each with fewer bytes, such as a number, is too little for a title. */
	TELLING_ITEM = 8,
	TITLE_LIMIT = 2000 /* bytes of a command line in which to look for what sets it apart */
};

static const struct column columns[] = {
	{ .heading = "ID", .right = true },
	{ .heading = "OWNER", .elastic = true, .optional = true },
	{ .heading = "STATE" },
	{ .heading = "GROUP", .elastic = true, .optional = true, .spare = true },
	{ .heading = "AGENT", .elastic = true, .optional = true },
	{ .heading = "MODEL", .elastic = true, .optional = true, .spare = true },
	{ .heading = "CHECK", .optional = true },
	{ .heading = "ROUNDS", .right = true, .optional = true, .spare = true },
	{ .heading = "LINES", .right = true, .optional = true, .minor = true },
	{ .heading = "TIME", .right = true, .optional = true, .minor = true },
	{ .heading = "COST", .right = true, .optional = true, .minor = true },
	{ .heading = "ENDED", .right = true, .optional = true, .spare = true },
	{ .heading = "TITLE", .elastic = true, .title = true },
	{ .heading = "DETAIL", .elastic = true, .optional = true, .folding = true },
};

void table_jobs_agent(struct buffer *cell, const struct job *job)
{
	if (job->spec.agent)
		buffer_add_text(cell, job->spec.agent);
	if (!text_equal(job->spec.driver, job->first_driver))
		buffer_printf(cell, ">%s", job->spec.driver);
}

void table_jobs_title(struct buffer *cell, const struct job *job)
{
	const struct job_spec *spec = &job->spec;
	size_t start = cell->length;

	if (spec->name)
		buffer_printf(cell, "%s: ", spec->name);
	if (spec->label || spec->summary)
		buffer_add_text(cell, spec->label ? spec->label : spec->summary);
	for (size_t i = 0; !spec->label && i < spec->argv.count; i++)
		buffer_printf(cell, "%s%s", i ? " " : "", spec->argv.items[i]);
	if (cell->length - start > TITLE_LIMIT)
		buffer_truncate(cell, text_cut(cell->data, cell->length, start + TITLE_LIMIT));

	/* A prompt's summary is its first line, and the {} of --each may have been further on. */
	if (spec->item && !strstr(buffer_text(cell) + start, spec->item))
		buffer_printf(cell, " (%s)", facts_item(job).text);
}

void table_jobs_fitted_title(struct buffer *cell, const struct job *job, const struct style *style)
{
	const struct job_spec *spec = &job->spec;
	size_t start = cell->length;

	table_jobs_title(cell, job);
	if (!spec->item || spec->label || spec->name || strlen(spec->item) < TELLING_ITEM ||
	    cell->length - start <= (size_t)style->columns / 2)
		return;
	buffer_truncate(cell, start);
	buffer_add_text(cell, facts_item(job).text);
}

static void add_item(struct buffer *cell, size_t start, const char *text)
{
	if (!text)
		return;
	phrase_comma(cell, start);
	phrase_quote(cell, VOICE_PLAIN, text);
}

static void add_activity(struct buffer *cell, size_t start, const struct job *job)
{
	const struct attempt *attempt = facts_live_attempt(job, job->turn_count);

	if (!attempt)
		return;
	if (attempt->kind != ATTEMPT_WORK) {
		add_item(cell, start, attempt->kind == ATTEMPT_CHECK ? "checking" : "setting up");
		return;
	}

	const struct progress *progress = &attempt->progress;

	if (progress->percent != UNKNOWN)
		add_item(cell, start, text_printf("%" PRId64 "%%", progress->percent).text);
	if (progress->stage || job->spec.driver)
		add_item(cell, start, progress->stage ? progress->stage : progress->activity);
}

static enum colour describe_unsettled(struct buffer *cell, const struct job *job)
{
	size_t start = cell->length;

	if (job->keeperless)
		add_item(cell, start, "keeperless");
	else if (job->stop.reason != REASON_NONE)
		add_item(cell, start, "stopping");
	else if (job->stale)
		add_item(cell, start, "stale");
	if (job_open_question(job) && !job->keeperless) {
		phrase_comma(cell, start);
		view_question_line(cell, VOICE_PLAIN, job_open_question(job));
		return COLOUR_WARN;
	}
	if (job->waits_for) {
		add_item(cell, start, "waits for ");
		phrase_quote(cell, VOICE_PLAIN, job->waits_for);
		return COLOUR_DIM;
	}
	add_activity(cell, start, job);
	return job->stale || job->keeperless ? COLOUR_WARN : COLOUR_NONE;
}

/* A job can complete and yet not have done all that was asked. */
static void describe_success(struct buffer *cell, const struct outcome *outcome)
{
	size_t start = cell->length;

	if (outcome->denied.count) {
		buffer_add_text(cell, "denied ");
		phrase_quote_list(cell, VOICE_PLAIN, &outcome->denied);
	}
	if (outcome->cut)
		add_item(cell, start, "reply cut");
}

static void describe_failure(struct buffer *cell, const struct outcome *outcome)
{
	bool named_fault = outcome->reason == REASON_AGENT && outcome->fault != FAULT_NONE &&
			   outcome->fault != FAULT_OTHER;

	buffer_add_text(cell,
			named_fault ? fault_names[outcome->fault] : reason_names[outcome->reason]);
	if (outcome->reason == REASON_EXIT && outcome->exit_code > 0)
		buffer_printf(cell, " %" PRId64, outcome->exit_code);
	if (outcome->reason == REASON_SIGNAL && outcome->signal > 0)
		buffer_printf(cell, " %" PRId64, outcome->signal);
	if (outcome->error) {
		buffer_add_text(cell, ": ");
		phrase_quote(cell, VOICE_PLAIN, outcome->error);
	}
}

enum colour table_jobs_detail(struct buffer *cell, const struct job *job)
{
	const struct outcome *outcome = &job_last_turn(job)->outcome;

	if (!job_settled(job))
		return describe_unsettled(cell, job);
	if (outcome->reason == REASON_NONE) {
		describe_success(cell, outcome);
		return COLOUR_WARN;
	}
	if (outcome->reason != REASON_CANCEL)
		describe_failure(cell, outcome);
	return phrase_state_colour(outcome->state);
}

static void add_check(struct table *table, const struct check *check)
{
	table_add(table, check->status == CHECK_PASSED ? COLOUR_GOOD : COLOUR_BAD,
		  check_status_names[check->status]);
	table_add(table, COLOUR_NONE,
		  check->rounds ? text_printf("%" PRId64, check->rounds).text : NULL);
}

static void add_lines_changed(struct table *table, const struct work *work)
{
	struct short_text lines = text_printf("+%" PRId64 " -%" PRId64, work->added, work->removed);

	table_add(table, COLOUR_NONE, !work->base ? NULL : work->commit ? lines.text : "none");
}

void table_jobs_time_and_cost(struct table *table, const struct job *job, msec now)
{
	const struct turn *turn = job_last_turn(job);
	msec duration = facts_duration(turn, now);
	int64_t cost = job_progress(job, 1, job->turn_count).usage.cost;

	if (duration != UNKNOWN && !turn_settled(turn))
		duration -= duration % SECOND;
	table_add(table, job_state(job) == STATE_QUEUED ? COLOUR_DIM : COLOUR_NONE,
		  duration == UNKNOWN ? NULL : units_duration(duration).text);
	table_add(table, COLOUR_NONE, cost == UNKNOWN ? NULL : units_cost(cost).text);
}

/* A result that only waits to be collected is not trouble; the totals count those. */
static void add_push_trouble(struct table *table, const struct job *job, msec now)
{
	const struct delivery *delivery = &job_turn(job, facts_turn_to_deliver(job))->delivery;
	struct buffer note = { 0 };

	buffer_add_text(&note, "undelivered: ");

	size_t start = note.length;

	phrase_push_trouble(&note, VOICE_PLAIN, delivery, now);
	if (note.length > start)
		table_note(table, view_delivery_colour(delivery->state), note.data);
	buffer_free(&note);
}

struct table *table_jobs_new(void)
{
	return table_new(columns, COUNT_OF(columns));
}

void table_jobs_add(struct table *table, const struct job *job, const struct style *style,
		    bool with_owner)
{
	const struct outcome *outcome = &job_last_turn(job)->outcome;
	struct buffer cell = { 0 };

	phrase_id(&cell, job->id, 1);
	table_move(table, COLOUR_NONE, &cell);
	table_add(table, COLOUR_NONE, with_owner ? job->owner : NULL);
	table_add(table, phrase_standing_colour(job), state_names[outcome->state]);
	if (job->spec.group.name)
		buffer_printf(&cell, "@%s", job->spec.group.name);
	table_move(table, COLOUR_DIM, &cell);
	table_jobs_agent(&cell, job);
	table_move(table, COLOUR_NONE, &cell);
	table_add(table, COLOUR_DIM, job_planned_model(job));
	add_check(table, &outcome->check);
	add_lines_changed(table, &outcome->work);
	table_jobs_time_and_cost(table, job, style->now);
	if (job_settled(job))
		phrase_relative(&cell, job_last_turn(job)->ended_at, style->now);
	table_move(table, COLOUR_DIM, &cell);
	table_jobs_fitted_title(&cell, job, style);
	table_move(table, COLOUR_NONE, &cell);
	table_move(table, table_jobs_detail(&cell, job), &cell);
	add_push_trouble(table, job, style->now);
	buffer_free(&cell);
}
