#include "view/plain.h"

#include <stdlib.h>

#include "base/units.h"
#include "view/facts.h"
#include "view/phrase.h"

static const struct column listing_columns[] = {
	{ .heading = "ID", .right = true },
	{ .heading = "NAME", .elastic = true, .optional = true, .minor = true },
	{ .heading = "OWNER", .elastic = true, .optional = true },
	{ .heading = "STATE" },
	{ .heading = "TIME", .right = true, .optional = true, .minor = true },
	{ .heading = "ENDED", .right = true, .optional = true, .spare = true },
	{ .heading = "PROGRESS", .elastic = true, .optional = true, .minor = true },
	{ .heading = "DELIVERY", .optional = true },
	{ .heading = "TITLE", .elastic = true },
};

static const struct column history_columns[] = {
	{ .heading = "ID", .right = true },
	{ .heading = "NAME", .elastic = true, .optional = true, .minor = true },
	{ .heading = "STATE" },
	{ .heading = "CREATED", .right = true, .minor = true },
	{ .heading = "DELIVERY", .optional = true },
	{ .heading = "RECORD", .optional = true },
	{ .heading = "KEY", .optional = true, .spare = true },
	{ .heading = "CATEGORY", .optional = true, .spare = true },
	{ .heading = "INTENT", .elastic = true, .optional = true, .minor = true },
	{ .heading = "TITLE", .elastic = true, .title = true },
};

enum colour view_delivery_colour(enum delivery_state state)
{
	if (state == DELIVERY_DEAD)
		return COLOUR_BAD;
	return state == DELIVERY_PENDING ? COLOUR_WARN : COLOUR_DIM;
}

static enum colour describe_delivery(struct buffer *cell, enum delivery_state state)
{
	if (state == DELIVERY_PENDING || state == DELIVERY_DEAD)
		buffer_add_text(cell, "undelivered");
	else if (state != DELIVERY_NONE)
		buffer_add_text(cell, delivery_names[state]);
	return view_delivery_colour(state);
}

/*
 * A push's error goes on a line of its own on a terminal, where a cell has no room for it. In a
 * pipe it stays in the cell, so that each job is one line.
 */
static void add_delivery(struct table *table, struct buffer *cell, const struct job *job,
			 const struct style *style)
{
	size_t turn = facts_turn_to_deliver(job);
	const struct delivery *delivery = &job_turn(job, turn)->delivery;
	enum colour colour = describe_delivery(cell, delivery->state);
	struct buffer trouble = { 0 };

	if (turn < job->turn_count)
		buffer_printf(cell, " (turn %zu)", turn);
	phrase_push_trouble(&trouble, VOICE_PLAIN, delivery, style->now);
	if (trouble.length > 0 && style->columns > 0)
		table_note(table, colour, trouble.data);
	else if (trouble.length > 0)
		buffer_printf(cell, ": %s", trouble.data);
	table_move(table, colour, cell);
	buffer_free(&trouble);
}

static void describe_progress(struct buffer *cell, const struct job *job)
{
	struct progress progress = job_progress(job, 1, job->turn_count);

	if (job_settled(job)) {
		if (progress.usage.cost != UNKNOWN)
			buffer_add_text(cell, units_cost(progress.usage.cost).text);
	} else if (job->waits_for) {
		buffer_printf(cell, "waits for %s", job->waits_for);
	} else {
		phrase_progress(cell, VOICE_PLAIN, &progress);
	}
}

struct table *view_listing_new(void)
{
	return table_new(listing_columns, COUNT_OF(listing_columns));
}

void view_listing_add(struct table *table, const struct job *job, const struct style *style,
		      bool with_owner)
{
	const struct turn *turn = job_last_turn(job);
	msec duration = facts_duration(turn, style->now);
	struct buffer cell = { 0 };
	char *title = job_title(job);

	phrase_id(&cell, job->id, 1);
	table_move(table, COLOUR_NONE, &cell);
	table_add(table, COLOUR_NONE, job->spec.name);
	table_add(table, COLOUR_NONE, with_owner ? job->owner : NULL);
	phrase_standing(&cell, job, job->turn_count);
	table_move(table, phrase_standing_colour(job), &cell);
	if (duration != UNKNOWN)
		buffer_add_text(&cell, units_duration(duration).text);
	table_move(table, COLOUR_NONE, &cell);
	if (turn_settled(turn))
		phrase_relative(&cell, turn->ended_at, style->now);
	table_move(table, COLOUR_DIM, &cell);
	describe_progress(&cell, job);
	table_move(table, COLOUR_NONE, &cell);
	add_delivery(table, &cell, job, style);
	table_add(table, COLOUR_NONE, title);
	free(title);
	buffer_free(&cell);
}

void view_status_line(struct buffer *out, const struct job *job, size_t turn)
{
	const char *error = job_turn(job, turn)->outcome.error;
	struct list remarks = { 0 };

	if (job->spec.quiescent) {
		buffer_printf(out, "notice q" JOB_ID ": " PHRASE_QUIESCENT, job->id);
		return;
	}
	phrase_ending(out, VOICE_PLAIN, job, turn);
	if (error) {
		buffer_add_text(out, ": ");
		phrase_quote(out, VOICE_PLAIN, error);
	}
	phrase_remarks(&remarks, VOICE_PLAIN, job, turn);
	for (size_t i = 0; i < remarks.count; i++)
		buffer_printf(out, "; %s", remarks.items[i]);
	list_free(&remarks);
}

void view_history(struct buffer *out, const struct summary *summaries, size_t count,
		  const struct style *style)
{
	struct table *table = table_new(history_columns, COUNT_OF(history_columns));
	struct buffer cell = { 0 };

	for (size_t i = 0; i < count; i++) {
		const struct summary *summary = &summaries[i];

		phrase_id(&cell, summary->id, 1);
		table_move(table, COLOUR_NONE, &cell);
		table_add(table, COLOUR_NONE, summary->name);
		phrase_state(&cell, summary->state, summary->reason);
		table_move(table, phrase_state_colour(summary->state), &cell);
		phrase_relative(&cell, summary->created_at, style->now);
		table_move(table, COLOUR_NONE, &cell);
		table_move(table, describe_delivery(&cell, summary->delivery), &cell);
		table_add(table, COLOUR_DIM, summary->collected ? "removed" : NULL);
		table_add(table, COLOUR_NONE, summary->key);
		table_add(table, COLOUR_NONE, summary->category);
		table_add(table, COLOUR_NONE, summary->intent);
		table_add(table, COLOUR_NONE, summary->title);
	}
	table_finish(table, out, style);
	buffer_free(&cell);
}
