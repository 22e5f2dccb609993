#include "check.h"
#include "sample.h"
#include "view/markdown.h"

static struct buffer out;

static const char *rendered(struct report report)
{
	report.now = SAMPLE_NOW;
	buffer_truncate(&out, 0);
	view_markdown_report(&out, &report);
	return buffer_text(&out);
}

TEST(view_markdown_is_never_empty)
{
	CHECK_HOLDS(rendered((struct report){ 0 }), "Nothing to report");
	CHECK_HOLDS(rendered((struct report){ .timed_out = true }), "timed out");
	buffer_truncate(&out, 0);
	view_markdown_history(&out, NULL, 0, SAMPLE_NOW);
	CHECK_TEXT(out.data, "You have started no errand jobs.\n");
}

TEST(view_markdown_report_has_sections)
{
	struct job done = sample_agent(1), cancelled = sample_command(2);
	struct job live[] = { sample_agent(3), sample_agent(4) }, other = sample_agent(5);
	struct notice notices[] = { sample_notice(&done, "fine"), sample_notice(&cancelled, "") };

	sample_settle(&done, REASON_NONE, 0);
	sample_settle(&cancelled, REASON_SHUTDOWN, UNKNOWN);
	done.spec.context = sample_list(&done, "model=big", NULL);
	live[0].stale = live[1].keeperless = other.keeperless = true;
	other.owner = "vim";
	CHECK_TEXT(
		rendered((struct report){ .notices = notices,
					  .notice_count = 2,
					  .jobs = live,
					  .job_count = 2,
					  .others = &other,
					  .other_count = 1 }),
		"## Cancelled\n\n"
		"### job 2 cancelled (shutdown) after 1.5s: `echo it's hi`\n"
		"- handover: waited (it settled during this call)\n"
		"- no output\n\n"
		"## Completed\n\n"
		"### job 1 completed in 1.5s, $0.10: `review (@claude subagent)`\n"
		"- handover: waited (it settled during this call)\n"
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
	job_free(&other);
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
	CHECK_HOLDS(rendered(report), "- result truncated to 10 of 2K; all of it is in `/r`\n\n"
				      "```\nthe answer\n```\n\n```json\n[1]\n```\n");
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
		    ": ``` a # b `` <i> [c](d) ```\n");
	CHECK_HOLDS(out.data, "\n- error: `` ` ``\n");
	CHECK_HOLDS(out.data, "\n\n`````\n```\n## Completed\n````\n`````\n");
	notice_free(&notice);
	job_free(&job);
}

TEST(view_markdown_caps_the_jobs_of_others)
{
	struct job others[7];

	for (size_t i = 0; i < COUNT_OF(others); i++)
		others[i] = sample_command((job_id)i + 1);
	CHECK_HOLDS(rendered((struct report){ .others = others, .other_count = COUNT_OF(others) }),
		    "0 running, 7 queued");
	CHECK_HOLDS(out.data, "job 5 queued for 5m2s: `echo it's hi`; no owner\n- and 2 more\n");
	for (size_t i = 0; i < COUNT_OF(others); i++)
		job_free(&others[i]);
}

TEST(view_markdown_history_is_one_line_a_job)
{
	struct job job = sample_agent(1);

	job.spec.intent = "a\nb";
	sample_settle(&job, REASON_NONE, 0);

	struct summary summary = job_summarize(&job, &job.arena);

	buffer_truncate(&out, 0);
	view_markdown_history(&out, &summary, 1, SAMPLE_NOW);
	CHECK_TEXT(out.data, "## Your errand jobs\n\n"
			     "- job 1 completed 5m ago: `review (@claude subagent)`; intent `a b`; "
			     "session `s-1`; result undelivered\n");
	job_free(&job);
}
