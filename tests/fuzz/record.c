/* A job's record. Whatever folds can be shown in every form. */
#include "fuzz.h"

#include "spool/format.h"
#include "view/json.h"
#include "view/markdown_jobs.h"
#include "view/plain.h"
#include "view/question.h"
#include "view/record.h"

static void add_report(struct buffer *out, struct notice notice)
{
	struct report report = { .notices = &notice, .notice_count = 1 };
	struct job_lines lines;

	job_lines_begin(&lines, &report);
	job_lines_add(&lines, notice.job);
	view_markdown_report(out, &lines);
	job_lines_free(&lines);
}

static void show(const struct job *job, size_t turn)
{
	struct style style = { .columns = 80, .now = job->created_at };
	json_object *object = view_json_job(job, turn);
	struct buffer out = { 0 };

	json_print(&out, object);
	json_object_put(object);
	fuzz_require_json(&out);
	view_record(&out, job, turn, &style);
	if (turn_settled(job_turn(job, turn))) {
		view_status_line(&out, job, turn);
		add_report(&out, (struct notice){ .job = job, .turn = turn });
	} else if (job_open_question(job)) {
		view_question(&out, job, job->question_count);
		add_report(&out, notice_new(job, notice_id_of_question(job)));
	}
	REQUIRE(!memchr(out.data, '\033', out.length));
	buffer_free(&out);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct buffer text = { 0 };
	struct job job = { .id = 1 };
	struct list_view environment;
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
