/* An owner's past jobs, for a model that has forgotten them. */
#include "view/markdown.h"
#include "view/markdown_text.h"
#include "view/phrase.h"

static void add_summary(struct buffer *out, const struct summary *summary, msec now)
{
	buffer_add_text(out, "- job ");
	phrase_id(out, summary->id, (size_t)summary->turn);
	buffer_add_char(out, ' ');
	phrase_state(out, summary->state, summary->reason);
	buffer_add_text(out, summary->ended_at ? " " : ", created ");
	phrase_relative(out, summary->ended_at ? summary->ended_at : summary->created_at, now);
	markdown_excerpt(out, ": ", summary->title, MARKDOWN_EXCERPT);
	markdown_excerpt(out, "; name ", summary->name, MARKDOWN_EXCERPT);
	markdown_excerpt(out, "; key ", summary->key, MARKDOWN_EXCERPT);
	markdown_excerpt(out, "; intent ", summary->intent, MARKDOWN_EXCERPT);
	markdown_excerpt(out, "; category ", summary->category, MARKDOWN_EXCERPT);
	markdown_excerpt(out, "; session ", summary->session, MARKDOWN_EXCERPT);
	if (summary->collected)
		buffer_add_text(out, "; record removed");
	else if (summary->delivery == DELIVERY_PENDING || summary->delivery == DELIVERY_DEAD)
		buffer_add_text(out, "; result undelivered");
	buffer_add_char(out, '\n');
}

static void add_heading(struct buffer *out, size_t left_out)
{
	buffer_add_text(out, "## Your errand jobs\n\n");
	if (left_out)
		buffer_printf(out, "- %zu earlier job%s not listed\n", left_out, PLURAL(left_out));
}

void view_markdown_history(struct buffer *out, const struct summary *summaries, size_t count,
			   msec now, struct room room)
{
	struct buffer text = { 0 };
	size_t budget = room_budget(room), first = count;

	if (!count) {
		buffer_add_text(out, "You have started no errand jobs.\n");
		return;
	}
	add_heading(&text, count);
	if (!room_spend(&budget, room_cost(room, &text)))
		budget = 0;
	for (; first > 0; first--) {
		buffer_truncate(&text, 0);
		add_summary(&text, &summaries[first - 1], now);
		if (!room_spend(&budget, room_cost(room, &text)))
			break;
	}
	buffer_free(&text);
	add_heading(out, first);
	for (size_t i = first; i < count; i++)
		add_summary(out, &summaries[i], now);
}
