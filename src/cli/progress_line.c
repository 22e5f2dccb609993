#include "cli/progress_line.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/text.h"
#include "base/units.h"
#include "cli/stdout.h"
#include "view/style.h"
#include "view/width.h"

#define CLEAR_LINE "\r\033[K"

enum {
	LONG_WAIT = SECOND,
	LEAST_INTERVAL = 200 /* between two drawings, each of which reads the running jobs */
};

bool progress_line_wanted(void)
{
	return style_of(STDERR_FILENO).columns && !text_equal(getenv("TERM"), "dumb");
}

void progress_line_clear(struct progress_line *line)
{
	if (line->shown)
		stdout_write(STDERR_FILENO, CLEAR_LINE, sizeof(CLEAR_LINE) - 1);
	line->shown = false;
}

static void add_count(struct buffer *out, size_t count, const char *state)
{
	if (count)
		buffer_printf(out, ", %zu %s", count, state);
}

/* An estimate is rounded up, and to minutes once it is over two of them. */
static msec rounded(msec estimate)
{
	msec unit = estimate > 2 * MINUTE ? MINUTE : SECOND;

	return (estimate + unit - 1) / unit * unit;
}

/* What matters most comes first, since a narrow terminal cuts the end. */
static void describe(struct buffer *out, struct wait_set *set, msec elapsed)
{
	struct wait_tally tally = wait_set_tally(set);

	buffer_printf(out, "%zu of %zu done", set->settled, set->count);
	add_count(out, tally.failed, "failed");
	add_count(out, tally.cancelled, "cancelled");
	add_count(out, tally.running, "running");
	add_count(out, set->count - set->settled - tally.running, "queued");
	if (tally.cost > 0)
		buffer_printf(out, ", %s", units_cost(tally.cost).text);
	if (tally.time_left > 0)
		buffer_printf(out, ", about %s left",
			      units_duration(rounded(tally.time_left)).text);
	else
		buffer_printf(out, ", %s so far", units_duration(elapsed - elapsed % SECOND).text);
}

msec progress_line_draw(struct progress_line *line, struct wait_set *set)
{
	msec now = clock_steady(), elapsed = now - line->started_at;
	struct buffer text = { 0 }, out = { 0 };

	if (line->drawn_at && now < line->drawn_at + LEAST_INTERVAL)
		return line->drawn_at + LEAST_INTERVAL;

	/* A background command must not write over the prompt. */
	if (elapsed >= LONG_WAIT && tcgetpgrp(STDERR_FILENO) == getpgrp()) {
		int columns = style_of(STDERR_FILENO).columns;

		/* Cut the line to the terminal's width: one that wrapped could not be cleared. */
		describe(&text, set, elapsed);
		buffer_add_text(&out, CLEAR_LINE);
		width_add(&out, text.data, text.length, columns > 1 ? (size_t)columns - 1 : 1);
		stdout_write(STDERR_FILENO, out.data, out.length);
		line->shown = true;
		line->drawn_at = now;
	}
	buffer_free(&text);
	buffer_free(&out);
	return now - elapsed % SECOND + SECOND;
}
