#include "view/table_totals.h"

#include <string.h>

#include "base/text.h"
#include "base/units.h"
#include "view/phrase.h"

static void note_wait(struct totals *totals, const char *waits_for)
{
	struct list *known = &totals->waits_for;
	int found = text_find((const char *const *)known->items, known->count, waits_for);

	if (found >= 0) {
		totals->waiting[found]++;
	} else if (known->count < TOTALS_WAITS) {
		totals->waiting[known->count] = 1;
		list_add(known, waits_for);
	}
}

void totals_add(struct totals *totals, const struct job *job)
{
	struct usage usage = job_progress(job, 1, job->turn_count).usage;

	totals->jobs++;
	totals->in_state[job_state(job)]++;
	totals->undelivered += job_undelivered(job);
	totals->cost = usage_sum(totals->cost, usage.cost);
	totals->priced += usage.cost != UNKNOWN;
	totals->unpriced += usage.cost == UNKNOWN && usage.tokens != UNKNOWN;
	if (job->waits_for)
		note_wait(totals, job->waits_for);
}

void totals_free(struct totals *totals)
{
	list_free(&totals->waits_for);
}

void totals_describe(struct buffer *out, const struct totals *totals, const struct style *style)
{
	const char *separator = ": ";

	buffer_printf(out, "%zu job%s", totals->jobs, PLURAL(totals->jobs));
	for (enum job_state state = STATE_QUEUED; state < STATE_COUNT; state++) {
		if (!totals->in_state[state])
			continue;

		struct short_text count =
			text_printf("%zu %s", totals->in_state[state], state_names[state]);

		buffer_add_text(out, separator);
		style_add(out, style, phrase_state_colour(state), count.text, strlen(count.text));
		separator = ", ";
	}
	if (totals->priced)
		buffer_printf(out, "; %s", units_cost(totals->cost).text);
	if (totals->priced && totals->unpriced)
		buffer_printf(out, " + %zu unpriced", totals->unpriced);
}

void totals_describe_wait(struct buffer *out, const struct totals *totals)
{
	size_t most = 0;

	if (!totals->waits_for.count)
		return;
	for (size_t i = 1; i < totals->waits_for.count; i++)
		if (totals->waiting[i] > totals->waiting[most])
			most = i;
	buffer_printf(out, "%zu %s for ", totals->waiting[most],
		      totals->waiting[most] == 1 ? "job waits" : "jobs wait");
	phrase_quote(out, VOICE_PLAIN, totals->waits_for.items[most]);
}
