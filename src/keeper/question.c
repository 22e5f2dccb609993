#include "keeper/question.h"

#include <string.h>

#include "base/json.h"
#include "base/text.h"
#include "base/units.h"

enum {
	RETRY_DELAY = 500,
	OPTION_LIMIT = 50
};

static const char *shorten(const char *text, struct arena *arena)
{
	size_t length = text ? strlen(text) : 0;

	if (length <= QUESTION_TEXT_LIMIT)
		return text;
	return arena_printf(arena, "%.*s\n[cut: it has %s in all]",
			    (int)text_cut(text, length, QUESTION_TEXT_LIMIT), text,
			    units_size((int64_t)length).text);
}

/* JSON that is cut would not parse, so what is kept of it becomes a JSON string. */
static const char *shorten_json(const char *text, struct arena *arena)
{
	const char *kept = shorten(text, arena);
	struct buffer quoted = { 0 };

	if (kept == text)
		return text;
	json_print_line(&quoted, json_new_text(kept));
	kept = arena_strdup(arena, quoted.data);
	buffer_free(&quoted);
	return kept;
}

int question_ask(struct asking *asking, struct spool *spool, job_id id, struct question question,
		 msec now)
{
	struct record record;

	if (record_open(&record, spool, id, RECORD_WRITE) < 0)
		return -1;

	struct job *job = &record.job;
	char *options[OPTION_LIMIT];
	size_t count = 0;

	for (; count < question.options.count && count < OPTION_LIMIT; count++)
		options[count] = (char *)shorten(question.options.items[count], &job->arena);
	question.options = (struct list_view){ options, count };
	question.text = question.text && *question.text ? shorten(question.text, &job->arena)
							: "(it gave no description)";
	question.tool = shorten(question.tool, &job->arena);
	question.input = shorten_json(question.input, &job->arena);

	int status = job->question_count < QUESTION_LIMIT
			     ? record_append(&record, (struct event){ .type = EVENT_ASKED,
								      .question = question })
			     : error_set("a job may ask at most %d questions", QUESTION_LIMIT);

	if (status == 0)
		*asking = (struct asking){ job->question_count,
					   job->spec.ask_timeout ? now + job->spec.ask_timeout
								 : NEVER };
	record_close(&record, NULL);
	return status;
}

const struct question *question_take_closed(struct asking *asking, const struct job *job)
{
	size_t number = asking->number;

	if (!number || number > job->question_count ||
	    job->questions[number - 1].state == QUESTION_OPEN)
		return NULL;
	*asking = (struct asking){ 0 };
	return &job->questions[number - 1];
}

int question_close(struct asking *asking, struct spool *spool, job_id id, enum question_state state,
		   msec now)
{
	struct record record;
	int status = 0;

	asking->deadline = now + RETRY_DELAY;
	if (record_open(&record, spool, id, RECORD_WRITE) < 0)
		return -1;
	if (job_open_question(&record.job))
		status = record_append(
			&record, (struct event){ .type = EVENT_ANSWERED, .answer.state = state });
	record_close(&record, NULL);
	return status;
}
