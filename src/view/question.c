#include "view/question.h"

#include <stdlib.h>
#include <string.h>

#include "job/notice.h"
#include "view/width.h"

#define INDENT "    "

enum {
	TITLE_COLUMNS = 32 /* so that a question's heading fits in 80 */
};

static struct short_text id_of(const struct job *job, size_t number)
{
	return notice_id_text(job, (struct notice_id){ .record = job->id, .question = number });
}

static json_object *parse_input(const struct question *question)
{
	json_object *input = NULL;

	if (question->input)
		json_parse(question->input, strlen(question->input), &input);
	return input;
}

static void add_request(struct buffer *out, enum voice voice, const struct question *question)
{
	buffer_add_text(out, question->tool ? "asks to use " : "asks");
	if (question->tool)
		phrase_quote(out, voice, question->tool);
}

void view_question_line(struct buffer *out, enum voice voice, const struct question *question)
{
	add_request(out, voice, question);
	buffer_add_text(out, ": ");
	phrase_quote(out, voice, question->text);
}

/* Every line is indented, so that none of the agent's text can pass for errand's own. */
static void add_indented(struct buffer *out, const char *label, const char *text)
{
	struct buffer clean = { 0 };

	text_add_clean(&clean, text, strlen(text), true);
	while (clean.length && clean.data[clean.length - 1] == '\n')
		buffer_truncate(&clean, clean.length - 1);
	buffer_add_text(out, INDENT);
	if (label) {
		phrase_quote(out, VOICE_PLAIN, label);
		buffer_add_text(out, " ");
	}
	for (size_t i = 0; i < clean.length; i++) {
		buffer_add_char(out, clean.data[i]);
		if (clean.data[i] == '\n')
			buffer_add_text(out, label ? INDENT INDENT : INDENT);
	}
	buffer_add_char(out, '\n');
	buffer_free(&clean);
}

static void add_argument(struct buffer *out, const char *name, json_object *value,
			 const char *shown)
{
	struct buffer label = { 0 }, text = { 0 };

	if (json_object_is_type(value, json_type_string))
		buffer_add_text(&text, json_object_get_string(value));
	else
		json_print(&text, value);
	buffer_printf(&label, "%s:", name);
	if (strcmp(buffer_text(&text), shown) != 0)
		add_indented(out, label.data, buffer_text(&text));
	buffer_free(&label);
	buffer_free(&text);
}

static void add_arguments(struct buffer *out, const struct question *question)
{
	json_object *input = parse_input(question);

	if (json_object_is_type(input, json_type_object)) {
		json_object_object_foreach(input, name, value)
			add_argument(out, name, value, question->text);
	} else if (input) {
		add_argument(out, "input", input, question->text);
	}
	json_object_put(input);
}

void view_question(struct buffer *out, const struct job *job, size_t number)
{
	const struct question *question = &job->questions[number - 1];
	char *title = job_title(job);
	struct buffer quoted = { 0 };

	buffer_printf(out, "question %s: job " JOB_ID ", ", id_of(job, number).text, job->id);
	phrase_quote(&quoted, VOICE_PLAIN, title);
	width_add(out, quoted.data, quoted.length, TITLE_COLUMNS);
	buffer_add_text(out, ", ");
	add_request(out, VOICE_PLAIN, question);
	buffer_add_text(out, ":\n");
	add_indented(out, NULL, question->text);
	if (question->tool)
		add_arguments(out, question);
	for (size_t i = 0; i < question->options.count && !question->tool; i++)
		add_indented(out, text_printf("%zu.", i + 1).text, question->options.items[i]);
	buffer_free(&quoted);
	free(title);
}

void view_question_remedy(struct buffer *out, enum voice voice, const struct job *job,
			  size_t number)
{
	const char *answers = job->questions[number - 1].tool ? "allow|deny [REASON]" : "TEXT";

	if (voice == VOICE_TOOLS)
		buffer_printf(out, "it waits until you call `answer` for %s with %s",
			      id_of(job, number).text,
			      job->questions[number - 1].tool ? "allow, or deny and a reason"
							      : "your answer");
	else
		buffer_printf(out, "it waits for `errand answer %s %s`", id_of(job, number).text,
			      answers);
}

json_object *view_question_json(const struct job *job, size_t number)
{
	static char *const permission_options[] = { "allow", "deny" };
	const struct question *question = &job->questions[number - 1];
	json_object *object = json_new_object();
	msec timeout = job->spec.ask_timeout;

	json_set_text(object, "id", id_of(job, number).text);
	json_set_text(object, "text", question->text);
	json_set_text(object, "tool", question->tool);
	json_set(object, "input", parse_input(question));
	json_set_list(object, "options",
		      question->tool ? (struct list_view){ permission_options,
							   COUNT_OF(permission_options) }
				     : question->options);
	json_set_text(object, "needs", access_names[question->needs]);
	json_set_time(object, "asked_at", question->asked_at);
	json_set_time(object, "expires_at", timeout ? question->asked_at + timeout : 0);
	return object;
}
