#include "ops/answer.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/units.h"
#include "spool/record.h"
#include "spool/runner_start.h"

#define BLANKS " \t\r\n"
#define SEPARATORS BLANKS ",.:;!"

/* Sets id->question to 0 if only a job was named. */
static int find_question(struct notice_id *id, const char *text, struct caller *caller)
{
	const char *suffix = strstr(text, ".q");
	char *job = xstrndup(text, suffix ? (size_t)(suffix - text) : strlen(text));
	struct target target;
	int status = scope_find(caller, job, PURPOSE_CONTROL, &target, NULL) < 0 ? -1 : 0;

	free(job);
	*id = (struct notice_id){ .record = target.id,
				  .question = suffix ? (size_t)id_parse(suffix + 2) : 0 };
	if (status == 0 && (target.pinned || (suffix && !id->question)))
		return error_set(
			"'%s' is not the id of a question; write it as it was shown, such as " JOB_ID
			".q1",
			text, id->record);
	return status;
}

/*
 * An answer that names only the job may have been meant for any question that the job has asked, so
 * it is taken only if there has been just one.
 */
static int check_open(struct notice_id *id, const struct job *job)
{
	static const char *const fates[QUESTION_STATE_COUNT] = {
		[QUESTION_ALLOWED] = "has already been allowed",
		[QUESTION_DENIED] = "has already been denied",
		[QUESTION_ANSWERED] = "has already been answered",
		[QUESTION_EXPIRED] = "got no answer in time, and was denied",
		[QUESTION_WITHDRAWN] = "has been withdrawn",
	};
	bool asking = job_open_question(job);

	if (job->question_count == 0)
		return error_set("job " JOB_ID " has asked nothing%s", job->id,
				 job->spec.ask ? "" : "; only a job that was run with --ask can");
	if (!id->question && job->question_count > 1 && asking)
		return error_set("job " JOB_ID
				 " has asked more than once; name the open question, " JOB_ID
				 ".q%zu, which errand show prints",
				 job->id, job->id, job->question_count);
	if (!id->question)
		id->question = job->question_count;
	if (id->question > job->question_count)
		return error_set("job " JOB_ID " has no question %zu; its last is " JOB_ID ".q%zu",
				 job->id, id->question, job->id, job->question_count);

	enum question_state state = job->questions[id->question - 1].state;

	if (state == QUESTION_OPEN)
		return 0;
	return error_set("question %s %s%s", notice_id_text(job, *id).text, fates[state],
			 asking ? text_printf("; the job now asks " JOB_ID ".q%zu", job->id,
					      job->question_count)
					  .text
				: "");
}

/* What follows the first word of `text`, if that is one of `words`; else NULL. */
static const char *after_word(const char *text, const char *const *words)
{
	size_t length = strcspn(text, SEPARATORS);

	for (; *words; words++)
		if (strlen(*words) == length && strncasecmp(text, *words, length) == 0)
			return text + length + strspn(text + length, SEPARATORS);
	return NULL;
}

static int check_may_allow(const struct question *question, enum access ceiling,
			   const struct caller *caller)
{
	enum access own = caller_access(caller);

	if (own == ACCESS_UNSET || (ceiling != ACCESS_UNSET && ceiling < own))
		own = ceiling;
	if (own != ACCESS_UNSET && own < question->needs)
		return error_set(
			"to grant that takes %s access, and you have %s; deny it, or ask a person to answer",
			access_names[question->needs], access_names[own]);
	return 0;
}

static int read_permission(struct event *event, struct answering *answering, const char *text)
{
	const char *allowed = after_word(text, (const char *[]){ "allow", "yes", "y", "ok", NULL });
	const char *denied = after_word(text, (const char *[]){ "deny", NULL });
	const char *declined = after_word(text, (const char *[]){ "no", "n", NULL });

	if (allowed && *allowed)
		return error_set(
			"a permission is given by the word allow alone; use errand steer to say more");
	answering->implied = !allowed && !denied && !declined;
	if (!denied)
		denied = declined && !*declined ? declined : text;
	event->answer.state = allowed ? QUESTION_ALLOWED : QUESTION_DENIED;
	event->answer.text = allowed || !*denied ? NULL : denied;
	return 0;
}

static bool is_option(const struct question *question, const char *text)
{
	for (size_t i = 0; i < question->options.count; i++)
		if (strcmp(question->options.items[i], text) == 0)
			return true;
	return false;
}

/* A number picks that option and `deny` declines, unless the text is itself one of the options. */
static void read_reply(struct event *event, const struct question *question, const char *text)
{
	const char *reason = after_word(text, (const char *[]){ "deny", NULL });
	size_t number = (size_t)id_parse(text);

	event->answer.state = QUESTION_ANSWERED;
	event->answer.text = text;
	if (is_option(question, text))
		return;
	if (reason) {
		event->answer.state = QUESTION_DENIED;
		event->answer.text = *reason ? reason : NULL;
	} else if (number >= 1 && number <= question->options.count) {
		event->answer.text = question->options.items[number - 1];
	}
}

static int answer_locked(struct answering *answering, const char *text, struct caller *caller,
			 struct record *record)
{
	struct event event = { .type = EVENT_ANSWERED, .answer.by = caller->owner };

	if (check_open(&answering->id, &record->job) < 0)
		return -1;

	const struct question *question = job_open_question(&record->job);

	if (!question->tool)
		read_reply(&event, question, text);
	else if (read_permission(&event, answering, text) < 0)
		return -1;
	if (event.answer.state != QUESTION_DENIED &&
	    check_may_allow(question, answering->ceiling, caller) < 0)
		return -1;
	answering->state = event.answer.state;
	return record_append(record, event);
}

static char *trim(const char *text)
{
	size_t length = strlen(text += strspn(text, BLANKS));

	while (length && strchr(BLANKS, text[length - 1]))
		length--;
	return xstrndup(text, length);
}

static int check_text(const char *text)
{
	if (!*text)
		return error_set("the answer is empty; write allow, deny or your text");
	if (strlen(text) > ANSWER_LIMIT)
		return error_set("an answer is limited to %s; put the text in a file and name that",
				 units_size(ANSWER_LIMIT).text);
	return 0;
}

/* It is the runner that tells the keeper of the answer, so one must be there. */
int answer_send(struct answering *answering, struct caller *caller)
{
	struct spool *spool = &caller->spool;
	char *text = trim(answering->text);
	struct record record;
	int status = -1;

	if (check_text(text) == 0 &&
	    find_question(&answering->id, answering->question, caller) == 0 &&
	    runner_hold(spool) == 0) {
		if (record_open(&record, spool, answering->id.record, RECORD_WRITE) == SPOOL_OK) {
			status = answer_locked(answering, text, caller, &record);
			record_close(&record, NULL);
		}
		runner_release(spool);
	}
	free(text);
	return status;
}
