#include <signal.h>

#include "check.h"
#include "sample.h"
#include "view/plain.h"
#include "view/record.h"

static struct buffer out;

static const char *listing(const struct job *jobs, size_t count, int columns)
{
	struct style style = { .columns = columns, .now = SAMPLE_NOW };
	struct table *table = view_listing_new();

	for (size_t i = 0; i < count; i++)
		view_listing_add(table, &jobs[i], &style, false);
	buffer_truncate(&out, 0);
	table_finish(table, &out, &style);
	return buffer_text(&out);
}

static const char *status(const struct job *job)
{
	buffer_truncate(&out, 0);
	view_status_line(&out, job, job->turn_count);
	return out.data;
}

static const char *pairs(const char *const *cells, size_t count, struct style style)
{
	static const struct column columns[] = {
		{ .heading = "A", .elastic = true },
		{ .heading = "B", .right = true },
	};
	struct table *table = table_new(columns, COUNT_OF(columns));

	for (size_t i = 0; i < count; i++)
		table_add(table, COLOUR_BAD, cells[i]);
	buffer_truncate(&out, 0);
	table_finish(table, &out, &style);
	return buffer_text(&out);
}

TEST(view_plain_table_aligns_and_cuts_wide_characters)
{
	const char *cells[] = { "日本語日本語日", "1", "e\xcc\x81", "22" };

	CHECK_TEXT(pairs(cells, 4, (struct style){ 0 }), "A                B\n"
							 "日本語日本語日   1\n"
							 "e\xcc\x81               22\n");
	CHECK_TEXT(pairs(cells, 2, (struct style){ .columns = 15 }), "A             B\n"
								     "日本語日...   1\n");
	CHECK_TEXT(pairs(cells, 0, (struct style){ 0 }), "");
}

TEST(view_plain_table_has_only_its_own_colours)
{
	const char *cells[] = { "\033[2Jx\r\n\a\xc2\x9by" };

	CHECK_TEXT(pairs(cells, 1, (struct style){ 0 }), "A    B\nx y\n");
	CHECK_HOLDS(pairs(cells, 1, (struct style){ .colour = true }), "\n\033[31mx y\033[m\n");
}

TEST(view_plain_listing_drops_empty_columns)
{
	struct job job = sample_command(3);

	CHECK_TEXT(listing(&job, 1, 0), "ID  STATE   TIME  TITLE\n"
					" 3  queued  5m2s  echo it's hi\n");
	job.waits_for = "pool gpu";
	CHECK_HOLDS(listing(&job, 1, 0), "  waits for pool gpu  ");
	job_free(&job);
}

TEST(view_plain_listing_shows_what_is_amiss)
{
	struct job jobs[] = { sample_agent(1), sample_command(2) };

	jobs[0].stale = true;
	sample_settle(&jobs[1], REASON_EXIT, 2);
	jobs[1].turns[0].delivery = (struct delivery){ .state = DELIVERY_PENDING,
						       .tries = 3,
						       .last_error = "exit 1",
						       .next_try = SAMPLE_NOW + 3500 };
	CHECK_HOLDS(listing(jobs, 2, 0),
		    "40%, tests, $0.10, 25% context, 3 requests, 1 tool, 45k tokens");
	CHECK_HOLDS(out.data, "undelivered: 3 pushes failed, next try in 4s: exit 1");
	CHECK_HOLDS(out.data, "5m ago");
	CHECK_TEXT(
		listing(jobs, 2, 80),
		"ID  STATE            TIME  PROGRESS             DELIVERY     TITLE\n"
		" 1  running (stale)  5m2s  40%, tests, $0.1...               review (@claude ...\n"
		" 2  failed (exit 2)  1.5s                       undelivered  echo it's hi\n"
		"    3 pushes failed, next try in 4s: exit 1\n");

	sample_queue(&jobs[1]);
	CHECK_HOLDS(listing(jobs, 2, 0), "undelivered (turn 1)");
	job_free(&jobs[0]);
	job_free(&jobs[1]);
}

TEST(view_plain_status_line)
{
	struct job job = sample_command(3);

	sample_settle(&job, REASON_NONE, 0);
	CHECK_TEXT(status(&job), "job 3 completed in 1.5s");
	sample_queue(&job);
	sample_settle(&job, REASON_SIGNAL, UNKNOWN)->signal = SIGKILL;
	CHECK_TEXT(status(&job), "job 3.2 failed (signal SIGKILL) after 1.5s");
	job_free(&job);
}

TEST(view_plain_status_line_gives_remedies)
{
	struct job job = sample_agent(3);

	sample_start(&job);

	struct outcome *outcome = sample_settle(&job, REASON_STALLED, UNKNOWN);

	outcome->error = "no\nprogress\033[0m";
	outcome->cut = true;
	outcome->denied = sample_list(&job, "Bash", "Write");
	outcome->structured = STRUCTURED_INVALID;
	outcome->structured_error = "no name";
	outcome->diffstat = " 1 file changed";
	job.turns[0].unread_count = 2;
	job.spec.worktree = (struct worktree){ .path = "/w", .branch = "errand/3" };
	CHECK_TEXT(status(&job),
		   "job 3 failed (stalled) after 1.5s, 2 attempts, $0.10: no progress; "
		   "the reply was cut at the model's output limit; "
		   "denied Bash, Write (to allow more, run it with --access edit or full); "
		   "2 messages unread; structured answer invalid: no name; "
		   "worktree /w on branch errand/3: 1 file changed; to go on: `errand resume 3`");
	job_free(&job);
}

TEST(view_plain_record_has_every_turn_and_attempt)
{
	struct job job = sample_command(3);

	sample_settle(&job, REASON_EXIT, 2);
	sample_queue(&job);
	sample_start(&job);
	buffer_truncate(&out, 0);
	view_record(&out, &job, 2, &(struct style){ .now = SAMPLE_NOW });
	CHECK_TEXT(out.data, "job           3\n"
			     "state         running\n"
			     "title         echo it's hi\n"
			     "command       echo 'it'\\''s hi'\n"
			     "directory     /src\n"
			     "created       5m ago (2023-11-14T22:13:20.000Z)\n"
			     "pid           101 (keeper 100)\n"
			     "\n"
			     "turn 1        failed (exit 2)\n"
			     "  started     5m ago (2023-11-14T22:13:20.000Z)\n"
			     "  ended       5m ago (2023-11-14T22:13:21.500Z)\n"
			     "  attempt 1   failed (exit 2), 1.5s\n"
			     "  delivery    pending\n"
			     "\n"
			     "turn 2        running\n"
			     "  started     5m ago (2023-11-14T22:13:20.000Z)\n"
			     "  attempt 1   running, 5m2s\n");
	job_free(&job);
}

TEST(view_plain_history)
{
	struct job job = sample_agent(3);

	sample_settle(&job, REASON_TIMEOUT, UNKNOWN);

	struct summary summary = job_summarize(&job, &job.arena);

	buffer_truncate(&out, 0);
	view_history(&out, &summary, 1, &(struct style){ .now = SAMPLE_NOW });
	CHECK_TEXT(out.data,
		   "ID  STATE             CREATED  DELIVERY     TITLE\n"
		   " 3  failed (timeout)   5m ago  undelivered  review (@claude subagent)\n");
	job_free(&job);
}
