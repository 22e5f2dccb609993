#include "view/markdown_question.h"

#include <sys/param.h>

#include "base/units.h"
#include "view/markdown_text.h"
#include "view/question.h"

enum {
	LINE_EXCERPT = 160
};

static struct short_text id_of(const struct notice *notice)
{
	return notice_id_text(notice->job, notice_id(notice));
}

void markdown_question_summary(struct buffer *out, const struct question *question, size_t limit)
{
	buffer_add_text(out, "asks");
	markdown_excerpt(out, " to use ", question->tool, limit);
	markdown_excerpt(out, ": ", question->text, limit);
}

void markdown_question_line(struct buffer *out, const struct notice *notice)
{
	size_t start = out->length, limit = LINE_EXCERPT;

	do {
		buffer_truncate(out, start);
		buffer_printf(out, "- question %s: job " JOB_ID " ", id_of(notice).text,
			      notice->job->id);
		markdown_question_summary(out, notice_question(notice), limit);
		buffer_add_char(out, '\n');
		limit /= 2;
	} while (out->length - start >= ROOM_LEAST / 2);
}

static void add_how_to_answer(struct buffer *out, const struct report *report,
			      const struct notice *notice)
{
	const struct question *question = notice_question(notice);
	msec timeout = notice->job->spec.ask_timeout;

	buffer_add_text(out, "- ");
	view_question_remedy(out, report->tools ? VOICE_TOOLS : VOICE_MARKDOWN, notice->job,
			     notice->question);
	buffer_add_char(out, '\n');
	if (question->needs != ACCESS_UNSET)
		buffer_printf(out, "- %s takes %s access\n",
			      question->tool ? "allowing it" : "any answer but deny",
			      access_names[question->needs]);
	if (timeout)
		buffer_printf(
			out, "- with no answer within %s, it is denied\n",
			units_duration(MAX(question->asked_at + timeout - report->now, 0)).text);
}

/* The last line of a body that shows the question only up to `end`. */
static void add_read_on(struct buffer *out, const struct report *report,
			const struct notice *notice, size_t end, size_t size)
{
	buffer_printf(out, "\n- cut at byte %zu of %zu; before you answer, read the rest: ", end,
		      size);
	if (report->tools)
		buffer_printf(out, "`result` with id %s and offset %zu\n", id_of(notice).text, end);
	else
		buffer_printf(out, "`errand show --json " JOB_ID "`\n", notice->job->id);
}

static void add_text(struct buffer *out, const struct report *report, const struct notice *notice,
		     size_t budget)
{
	struct buffer text = { 0 }, read_on = { 0 };

	view_question(&text, notice->job, notice->question);
	add_read_on(&read_on, report, notice, text.length, text.length);
	buffer_add_char(out, '\n');

	size_t offset = MIN((size_t)notice->result_offset, text.length);
	size_t used = room_cost(report->room, out) + room_cost(report->room, &read_on);
	struct fence fence = { .bytes = text.data + offset,
			       .length = text.length - offset,
			       .room = report->room,
			       .budget = budget > used ? budget - used : 0 };
	size_t end = offset + markdown_fence(out, &fence);

	if (end < text.length)
		add_read_on(out, report, notice, end, text.length);
	buffer_free(&read_on);
	buffer_free(&text);
}

/* A question that was delivered before is shown again, since it still needs an answer. */
void markdown_question_body(struct buffer *out, const struct report *report,
			    const struct notice *notice, size_t budget)
{
	buffer_printf(out, "### question %s", id_of(notice).text);
	if (notice->result_offset)
		buffer_printf(out, ", from byte %" PRId64, notice->result_offset);
	buffer_add_char(out, '\n');
	add_how_to_answer(out, report, notice);
	if (notice->on_its_way)
		buffer_add_text(out, "- its text is on its way to you, in a message of its own\n");
	else
		add_text(out, report, notice, budget);
}
