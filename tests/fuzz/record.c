/* A job's record. Whatever folds can be shown in every form. */
#include "fuzz.h"

#include "spool/format.h"
#include "view/json.h"
#include "view/markdown.h"
#include "view/plain.h"
#include "view/record.h"

static void show(const struct job *job, size_t turn)
{
	struct style style = { .columns = 80, .now = job->created_at };
	struct notice notice = { .job = job, .turn = turn };
	json_object *object = view_json_job(job, turn);
	struct buffer out = { 0 };

	json_print(&out, object);
	json_object_put(object);
	fuzz_require_json(&out);
	view_record(&out, job, turn, &style);
	if (turn_settled(job_turn(job, turn))) {
		view_status_line(&out, job, turn);
		view_markdown_report(&out,
				     &(struct report){ .notices = &notice, .notice_count = 1 });
	}
	REQUIRE(!memchr(out.data, '\033', out.length));
	buffer_free(&out);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct buffer text = { 0 };
	struct job job = { .id = 1 };
	struct list environment;
	size_t whole;

	buffer_add(&text, data, size);
	if (format_fold(&job, &text, &whole) == 0) {
		REQUIRE(whole == size || !memchr(data + whole, '\n', size - whole));
		for (size_t turn = 1; turn <= job.turn_count; turn++)
			show(&job, turn);
	}
	format_read_environment(&text, &environment, &job.arena);
	job_free(&job);
	buffer_free(&text);
	return 0;
}
