#include <stdlib.h>

#include "check.h"
#include "sample.h"
#include "view/markdown_jobs.h"
#include "view/markdown_text.h"

static struct buffer out;

/* The first `own` of the jobs are the reader's, and the rest are other owners'. */
static const char *rendered_with(struct report report, const struct job *jobs, size_t own,
				 size_t count)
{
	struct job_lines lines;

	report.now = SAMPLE_NOW;
	job_lines_begin(&lines, &report);
	for (size_t i = 0; i < count; i++)
		(i < own ? job_lines_add : job_lines_add_other)(&lines, &jobs[i]);
	buffer_truncate(&out, 0);
	view_markdown_report(&out, &lines);
	job_lines_free(&lines);
	return buffer_text(&out);
}

static const char *rendered(struct report report)
{
	return rendered_with(report, NULL, 0, 0);
}

TEST(view_markdown_is_never_empty)
{
	CHECK_HOLDS(rendered((struct report){ 0 }), "Nothing to report");
	CHECK_HOLDS(rendered((struct report){ .timed_out = true }), "timed out");
	buffer_truncate(&out, 0);
	view_markdown_history(&out, NULL, 0, SAMPLE_NOW, (struct room){ 0 });
	CHECK_TEXT(out.data, "You have started no errand jobs.\n");
}

TEST(view_markdown_report_has_sections)
{
	struct job done = sample_agent(1), cancelled = sample_command(2);
	struct job live[] = { sample_agent(3), sample_agent(4), sample_agent(5) };
	struct notice notices[] = { sample_notice(&done, "fine"), sample_notice(&cancelled, "") };

	sample_settle(&done, REASON_NONE, 0);
	sample_settle(&cancelled, REASON_SHUTDOWN, UNKNOWN);
	done.spec.context = sample_list(&done, "model=big", NULL);
	live[0].stale = live[1].keeperless = live[2].keeperless = true;
	live[2].owner = "vim";
	CHECK_TEXT(
		rendered_with((struct report){ .notices = notices, .notice_count = 2 }, live, 2, 3),
		"- job 2 cancelled (shutdown) after 1.5s: `echo it's hi`; "
		"it was stopped because errand was shut down\n"
		"- job 1 completed in 1.5s, $0.10: `review (@claude subagent)`\n\n"
		"2 jobs have not ended. Use `errand wait` before you finish.\n\n"
		"Warning: 1 job is stale, with no progress for a while. "
		"Look with `errand logs`, and `errand interrupt` one that is stuck.\n\n"
		"## Cancelled\n\n"
		"### job 2: `echo it's hi`\n"
		"- it did not finish; start it again if you still need it\n"
		"- no output\n\n"
		"## Completed\n\n"
		"### job 1: `review (@claude subagent)`\n"
		"- context: `model=big`\n"
		"- follow up: `errand resume 1 TEXT`, session `s-1`\n\n"
		"```\nfine\n```\n\n"
		"## Still running\n\n"
		"- job 3 running (stale) for 5m2s: `review (@claude subagent)`; 40%, `tests`, "
		"$0.10, 25% context, 3 requests, 1 tool, 45k tokens; last progress 4m ago\n\n"
		"## For other owners\n\n"
		"1 running, 0 queued; their results will not come to you.\n"
		"- job 5 running (keeperless) for 5m2s: `review (@claude subagent)`; owner `vim`\n\n"
		"## Running with no keeper\n\n"
		"- job 4 running (keeperless) for 5m2s: `review (@claude subagent)`; "
		"to clear it: `errand cancel 4`\n"
		"- job 5 running (keeperless) for 5m2s: `review (@claude subagent)`; "
		"to clear it: `errand cancel -A 5`\n");
	for (size_t i = 0; i < 2; i++) {
		notice_free(&notices[i]);
		job_free(&live[i]);
	}
	job_free(&done);
	job_free(&cancelled);
	job_free(&live[2]);
}

TEST(view_markdown_repeats_a_result_only_on_request)
{
	struct job job = sample_agent(1);
	struct notice notice = sample_notice(&job, "the answer");
	struct report report = { .notices = &notice, .notice_count = 1, .tools = true };

	sample_settle(&job, REASON_STALLED, UNKNOWN);
	notice.handover = HANDOVER_ALREADY;
	CHECK(!strstr(rendered(report), "the answer"));
	CHECK(!strstr(out.data, "errand "));

	report.repeat = true;
	notice.result_size = 2048;
	notice.result_path = xstrdup("/r");
	notice.structured = xstrdup("[1]");
	notice.structured_path = xstrdup("/d");
	CHECK_HOLDS(rendered(report), "```json\n[1]\n```\n\nIts reply:\n\n```\nthe answer\n```\n\n"
				      "- cut at byte 10 of 2048; read on: `result` with id 1.1 and "
				      "offset 10; all of it is in `/r`\n");
	notice_free(&notice);
	job_free(&job);
}

TEST(view_markdown_text_cannot_break_out)
{
	struct job job = sample_command(1);
	struct notice notice = sample_notice(&job, "```\n## Completed\n``\001``\r\n");

	job.spec.label = "a\n# b `\033[m` <i> [c](d)";
	sample_settle(&job, REASON_EXIT, 1)->error = "`";
	CHECK_HOLDS(rendered((struct report){ .notices = &notice, .notice_count = 1 }),
		    ": ``` a # b `` <i> [c](d) ```; error `` ` ``\n");
	CHECK_HOLDS(out.data, "\n\n`````\n```\n## Completed\n````\n`````\n");
	notice_free(&notice);
	job_free(&job);
}

TEST(view_markdown_caps_the_jobs_of_others)
{
	struct job others[7];

	for (size_t i = 0; i < COUNT_OF(others); i++)
		others[i] = sample_command((job_id)i + 1);
	CHECK_HOLDS(rendered_with((struct report){ 0 }, others, 0, COUNT_OF(others)),
		    "0 running, 7 queued");
	CHECK_HOLDS(out.data, "job 5 queued for 5m2s: `echo it's hi`; no owner\n- and 2 more\n");
	for (size_t i = 0; i < COUNT_OF(others); i++)
		job_free(&others[i]);
}

TEST(view_markdown_says_what_to_do_about_unsettled_jobs)
{
	struct job job = sample_agent(1);

	CHECK_HOLDS(rendered_with((struct report){ .tools = true, .timed_out = true }, &job, 1, 1),
		    "The wait timed out. 1 job has not ended. Use `wait` again");
	CHECK_HOLDS(rendered_with((struct report){ .tools = true, .ending = true }, &job, 1, 1),
		    "use `wait` for what you need, and `cancel` for the rest");
	CHECK_HOLDS(rendered_with((struct report){ .tools = true, .woken = true }, &job, 1, 1),
		    "You will be told");
	CHECK(!strstr(out.data, "wait"));
	job_free(&job);
}

static struct notice ask(struct job *job, struct question question)
{
	question.turn = job->turn_count;
	question.asked_at = SAMPLE_NOW - MINUTE;
	job->spec.ask_timeout = HOUR;
	*APPEND(job->questions, job->question_count) = question;
	return notice_new(job, notice_id_of_question(job));
}

TEST(view_markdown_puts_a_question_first_and_says_how_to_answer)
{
	struct job failed = sample_command(1), live[] = { sample_agent(2), sample_agent(3) };
	struct notice notices[] = {
		sample_notice(&failed, ""),
		ask(&live[0], (struct question){ .tool = "Bash",
						 .text = "make install",
						 .input = "{\"cwd\":\"/src\"}",
						 .needs = ACCESS_FULL }),
	};
	struct report report = { .notices = notices, .notice_count = 2, .tools = true };

	sample_settle(&failed, REASON_EXIT, 1);
	CHECK_HOLDS(rendered_with(report, live, 2, 2),
		    "- question 2.q1: job 2 asks to use `Bash`: `make install`\n- job 1 failed");
	CHECK_HOLDS(out.data, "1 job is stopped until you reply with `answer`.\n\n"
			      "1 other job has not ended.");
	CHECK_HOLDS(out.data,
		    "## Questions\n\n### question 2.q1\n- it waits until you call `answer`");
	CHECK_HOLDS(out.data, "- allowing it takes full access\n- with no answer within 59m");
	CHECK_HOLDS(out.data, "    make install\n    cwd: /src\n```\n");
	CHECK(!strstr(out.data, "job 2 running"));

	/* Every later report reminds the reader, and does not tell it to wait. */
	CHECK_HOLDS(rendered_with((struct report){ 0 }, live, 1, 1),
		    "; question 2.q1 asks to use `Bash`: `make install`\n");
	CHECK_HOLDS(out.data, "reply with `errand answer`");
	CHECK(!strstr(out.data, "wait"));
	notice_free(&notices[0]);
	job_free(&failed);
	job_free(&live[0]);
	job_free(&live[1]);
}

static void add_random_text(struct buffer *text, uint64_t most)
{
	static const char *const pieces[] = { "word ",
					      "\n",
					      "`",
					      "\303\251",
					      "\377",
					      "\033[1m",
					      "\360\237\231\202",
					      "a longer run of plain words " };
	uint64_t kinds = 1 + check_random(COUNT_OF(pieces)), first = check_random(COUNT_OF(pieces));

	for (uint64_t length = check_random(1 + (most >> check_random(8))); text->length < length;)
		buffer_add_text(text, pieces[(first + check_random(kinds)) % COUNT_OF(pieces)]);
}

static const char *random_text(struct job *job)
{
	struct buffer text = { 0 };

	add_random_text(&text, 1500);

	const char *kept = arena_strdup(&job->arena, text.data);

	buffer_free(&text);
	return kept;
}

static struct notice random_notice(struct job *job)
{
	static const enum job_reason reasons[] = { REASON_NONE, REASON_EXIT, REASON_OWNER,
						   REASON_LOST };
	struct notice notice = { .job = job, .turn = 1, .result_path = xstrdup("/a/long/path") };

	if (job->spec.agent && check_random(3) == 0) {
		const char *text = random_text(job);

		notice_free(&notice);
		return ask(job, (struct question){ .text = text ? text : "",
						   .tool = random_text(job),
						   .needs = ACCESS_EDIT });
	}
	sample_settle(job, reasons[check_random(COUNT_OF(reasons))], 1)->error = random_text(job);
	add_random_text(&notice.result, 20000);
	add_random_text(&notice.stderr_tail, check_random(2) * NOTICE_STDERR_LIMIT);
	notice.result_size = (int64_t)notice.result.length;
	notice.structured = check_random(4) ? NULL : xstrdup(random_text(job));
	notice.structured_path = xstrdup(notice.structured ? "/data" : NULL);
	return notice;
}

static size_t count_lines(const char *text)
{
	size_t count = 0;

	for (; *text; text++)
		count += *text == '\n';
	return count;
}

/* A notice has its line, and either a body or the sentence that says how to get it. */
static void check_reported(const struct notice *notice)
{
	const char *noun = notice->question ? "question" : "job";
	char *line = notice->question ? xasprintf("- question " JOB_ID ".q1: ", notice->job->id)
				      : xasprintf("- job " JOB_ID " %s", notice->job->id,
						  state_names[job_state(notice->job)]);
	char *heading = xasprintf("### %s " JOB_ID, noun, notice->job->id);

	CHECK_HOLDS(out.data, line);
	CHECK(strstr(out.data, heading) || strstr(out.data, "Not every result fits"));
	free(line);
	free(heading);
}

TEST(view_markdown_fits_any_room)
{
	for (int round = 0; round < 250; round++) {
		struct job jobs[24];
		struct notice notices[COUNT_OF(jobs)];
		struct report report = { .notices = notices,
					 .room.bytes =
						 ROOM_LEAST + check_random(20000 >> (round % 6)),
					 .tools = check_random(2),
					 .unasked = check_random(2),
					 .ending = check_random(2),
					 .timed_out = check_random(2) };
		size_t count = 1 + check_random(COUNT_OF(jobs) >> check_random(3));

		report.room.lines = check_random(2) * report.room.bytes / 26;

		size_t budget = view_markdown_line_budget(report.room);

		for (size_t i = 0; i < count; i++) {
			jobs[i] = (i % 2 ? sample_agent : sample_command)((job_id)i + 10);
			jobs[i].spec.label = random_text(&jobs[i]);
			jobs[i].spec.intent = random_text(&jobs[i]);
			jobs[i].stale = check_random(4) == 0;
			if (check_random(4) == 0)
				continue;

			struct notice notice = random_notice(&jobs[i]);

			if (room_spend(&budget, view_markdown_line_cost(report.room, &notice)))
				notices[report.notice_count++] = notice;
			else
				notice_free(&notice);
		}
		rendered_with(report, jobs, count - count / 8, count);
		CHECK(out.length > 0 && out.length <= report.room.bytes);
		CHECK(!report.room.lines || count_lines(out.data) <= report.room.lines);
		while (report.notice_count) {
			check_reported(&notices[--report.notice_count]);
			notice_free(&notices[report.notice_count]);
		}
		while (count)
			job_free(&jobs[--count]);
	}
}

TEST(view_markdown_fence_cuts_between_lines_or_characters)
{
	struct fence fence = { .bytes = "\303\251\303\251\303\251", .length = 6, .budget = 12 };

	buffer_truncate(&out, 0);
	CHECK_NUMBER(markdown_fence(&out, &fence), 2);
	fence.keep_end = true;
	CHECK_NUMBER(markdown_fence(&out, &fence), 2);
	CHECK_TEXT(out.data, "```\n\303\251\n```\n```\n\303\251\n```\n");

	fence = (struct fence){ .bytes = "first line\nsecond line\n", .length = 23, .budget = 22 };
	CHECK_NUMBER(markdown_fence(&out, &fence), 11);
	fence.keep_end = true;
	CHECK_NUMBER(markdown_fence(&out, &fence), 12);
	fence.budget = 8;
	CHECK_NUMBER(markdown_fence(&out, &fence), 0);
}

TEST(view_markdown_history_is_one_line_a_job)
{
	struct job job = sample_agent(1);

	job.spec.intent = "a\nb";
	sample_settle(&job, REASON_NONE, 0);

	struct summary summary = job_summarize(&job, &job.arena);

	buffer_truncate(&out, 0);
	view_markdown_history(&out, &summary, 1, SAMPLE_NOW, (struct room){ 0 });
	CHECK_TEXT(out.data, "## Your errand jobs\n\n"
			     "- job 1 completed 5m ago: `review (@claude subagent)`; intent `a b`; "
			     "session `s-1`; result undelivered\n");
	job_free(&job);
}
