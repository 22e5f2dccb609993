#include "check.h"
#include "sample.h"
#include "view/json.h"

/* Releases the object. Valid until the next call. */
static const char *printed(json_object *object)
{
	static struct buffer out;

	buffer_truncate(&out, 0);
	json_print_line(&out, object);
	return out.data;
}

TEST(view_json_unknown_is_null)
{
	struct job job = sample_command(3);

	CHECK_TEXT(
		printed(view_json_job(&job, 1)),
		"{\"id\":\"3\",\"state\":\"queued\",\"reason\":null,\"error\":null,\"fault\":null,"
		"\"exit_code\":null,\"signal\":null,\"resets_at\":null,\"cut\":false,"
		"\"denied\":[],\"withheld\":[],\"owner\":null,"
		"\"parent\":null,\"name\":null,\"key\":null,\"title\":\"echo it's hi\","
		"\"label\":null,\"item\":null,\"intent\":null,\"category\":null,\"agent\":null,"
		"\"argv\":[\"echo\",\"it's hi\"],\"directory\":\"/src\",\"driver\":null,"
		"\"access\":null,\"effort\":null,\"network\":false,\"ask\":false,\"add_dirs\":[],"
		"\"pool\":null,\"group\":null,\"priority\":0,"
		"\"via\":null,\"context\":{},\"model\":null,"
		"\"session_id\":null,\"turn\":1,\"attempts\":[],\"pid\":null,\"keeper_pid\":null,"
		"\"stale\":false,\"keeperless\":false,\"waits_for\":null,\"question\":null,"
		"\"waiting_messages\":0,"
		"\"created_at\":\"2023-11-14T22:13:20.000Z\",\"started_at\":null,\"ended_at\":null,"
		"\"worktree\":null,\"check\":null,\"progress\":{\"last_at\":null,\"tool_calls\":null,"
		"\"requests\":null,\"tokens\":null,\"cost\":null,\"context_tokens\":null,"
		"\"context_window\":null,\"stage\":null,\"percent\":null},\"delivery\":{"
		"\"state\":\"none\",\"tries\":0,\"last_error\":null,\"next_try_at\":null}}\n");
	job_free(&job);
}

TEST(view_json_cost_is_exact)
{
	static const struct {
		int64_t cost;
		const char *text;
	} cases[] = {
		{ 0, "\"cost\":0," },
		{ 1, "\"cost\":0.000000001," },
		{ DOLLAR / 10, "\"cost\":0.1," },
		{ 100 * DOLLAR, "\"cost\":100," },
	};
	struct job job = sample_agent(1);

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		job.attempts[0].progress.usage.cost = cases[i].cost;
		CHECK_HOLDS(printed(view_json_job(&job, 1)), cases[i].text);
	}
	job_free(&job);
}

TEST(view_json_earlier_turn_says_nothing_of_the_present)
{
	struct job job = sample_agent(1);

	sample_settle(&job, REASON_NONE, 0);
	sample_queue(&job);
	sample_start(&job)->progress.usage.cost = DOLLAR / 5;
	job.stale = true;
	job.session = "s-2";

	const char *text = printed(view_json_job(&job, 1));

	CHECK_HOLDS(text, "\"pid\":null,\"keeper_pid\":null,\"stale\":false");
	CHECK_HOLDS(text, "\"model\":\"big\",\"session_id\":\"s-1\",\"turn\":1");
	CHECK(!strstr(text, "running"));

	text = printed(view_json_job(&job, 2));
	CHECK_HOLDS(text, "\"pid\":101,\"keeper_pid\":100,\"stale\":true");
	CHECK_HOLDS(text, "\"cost\":0.3,");
	CHECK_HOLDS(text,
		    "{\"turn\":2,\"attempt\":1,\"kind\":\"work\",\"cause\":\"first\","
		    "\"driver\":null,\"model\":null,"
		    "\"session_id\":null,\"state\":\"running\",\"reason\":null,\"error\":null,"
		    "\"fault\":null,\"exit_code\":null,\"signal\":null,");
	job_free(&job);
}

TEST(view_json_notice)
{
	struct job job = sample_agent(4);
	struct notice notice = sample_notice(&job, "a\377");

	buffer_add(&notice.result, "\0b", 2);
	notice.result_size = 4;
	notice.result_path = xstrdup("/r");
	notice.remaining = 2;
	job.spec.context = sample_list(&job, "a=b=c", "d=");
	sample_settle(&job, REASON_NONE, 0);

	const char *text = printed(view_json_notice(&notice));

	CHECK_HOLDS(text, "\"context\":{\"a\":\"b=c\",\"d\":\"\"}");
	CHECK_HOLDS(
		text,
		"\"notice\":\"4.1\",\"kind\":\"result\",\"result\":\"a\xef\xbf\xbd\\u0000b\","
		"\"truncated\":false,\"result_path\":null,\"stderr_tail\":null,\"structured\":null,"
		"\"unread_messages\":[],\"remaining\":2,\"reply\":false,"
		"\"handover\":\"waited\"}");

	job.spec.schema = true;
	sample_settle(&job, REASON_SCHEMA, 0)->structured = STRUCTURED_INVALID;
	notice.structured = xstrdup("{\"n\": 0.1}");
	notice.result_size = 5;
	notice.handover = HANDOVER_NONE;
	CHECK_HOLDS(printed(view_json_notice(&notice)),
		    "\"truncated\":true,\"result_path\":\"/r\",\"stderr_tail\":null,"
		    "\"structured\":{\"status\":\"invalid\","
		    "\"data\":{\"n\":0.1},\"error\":null},\"unread_messages\":[],\"remaining\":2,"
		    "\"reply\":true}");

	job.spec.quiescent = true;
	text = printed(view_json_notice(&notice));
	CHECK_HOLDS(text, "{\"id\":null,");
	CHECK_HOLDS(text,
		    "\"notice\":\"q4\",\"kind\":\"quiescent\",\"result\":\"The team is quiet");
	notice_free(&notice);
	job_free(&job);
}
