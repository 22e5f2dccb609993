#include "keeper/verdict.h"

#include <bsd/stdlib.h>
#include <string.h>
#include <sys/wait.h>

#include "agent/schema/schema.h"
#include "base/log.h"
#include "base/text.h"
#include "base/units.h"
#include "job/policy.h"
#include "keeper/check.h"
#include "keeper/worktree.h"
#include "spool/files.h"

#define CORRECTION                                                                                 \
	"Your answer does not fit the JSON schema: %s\nAnswer again, with nothing but JSON that fits it."

static void judge_stream(struct verdict *verdict, struct stream *stream, bool exited,
			 const struct buffer *stderr_tail)
{
	struct outcome *outcome = &verdict->ending.outcome;

	if (exited) {
		outcome->fault = stream_fault(stream, (int)outcome->exit_code,
					      buffer_text(stderr_tail), &outcome->error);
		outcome->reason = outcome->fault ? fault_reason(outcome->fault) : REASON_NONE;
	}

	const struct stream_state *state = stream_state(stream);

	outcome->cut = state->cut;
	outcome->denied = list_view(&state->denied);
	verdict->ending.baseline = state->baseline;
	verdict->model = state->model;
	verdict->session = state->session;
	buffer_add(&verdict->answer, state->answer.data, state->answer.length);
}

/*
 * Whether the CLI failed before it had a session, as one does that is too old to know a flag. A CLI
 * that errand stopped exits with 128 or more.
 */
static bool failed_at_start(const struct outcome *outcome, const struct monitor *monitor)
{
	return outcome->fault == FAULT_OTHER && outcome->exit_code < 128 &&
	       !stream_state(monitor->stream)->session;
}

void verdict_judge(struct verdict *verdict, struct monitor *monitor, int status,
		   const struct buffer *stderr_tail)
{
	struct outcome *outcome = &verdict->ending.outcome;

	verdict->ending = ending_for(REASON_NONE);
	verdict->ending.progress = monitor_progress(monitor);
	if (WIFEXITED(status)) {
		outcome->exit_code = WEXITSTATUS(status);
		outcome->reason = outcome->exit_code ? REASON_EXIT : REASON_NONE;
	} else {
		outcome->signal = WTERMSIG(status);
		outcome->reason = REASON_SIGNAL;
	}
	if (monitor->stream)
		judge_stream(verdict, monitor->stream, WIFEXITED(status), stderr_tail);
	if (failed_at_start(outcome, monitor))
		monitor_check_release(monitor);
	if (monitor->stop_reason != REASON_NONE) {
		outcome->reason = monitor->stop_reason;
		outcome->fault = monitor->fault;
		outcome->error = monitor->why;
		verdict->final = monitor->final;
	}
	if (fault_is_limit(outcome->fault))
		outcome->resets_at = monitor_resets_at(monitor);

	/* The job's session stays the one that holds its history. */
	if (monitor->fault == FAULT_SESSION)
		verdict->session = NULL;
}

static enum structured check_answer(struct verdict *verdict, const struct spool *spool,
				    const struct job *job, const struct schema *schema,
				    struct buffer *error)
{
	struct buffer output = { 0 };
	const struct buffer *answer = job->spec.driver ? &verdict->answer : &output;
	const struct attempt *attempt = job_last_attempt(job, job_last_turn(job));
	enum structured result = STRUCTURED_MISSING;

	if (!job->spec.driver && verdict->ending.stdout_size > SCHEMA_ANSWER_LIMIT)
		buffer_printf(error, "the answer is over the limit of %s",
			      units_size(SCHEMA_ANSWER_LIMIT).text);
	else if (!job->spec.driver &&
		 files_read(spool, files_of_attempt(job->id, attempt, FILE_STDOUT), &output) < 0)
		buffer_add_text(error, error_message());
	else
		result = schema_check(schema, buffer_text(answer), answer->length, &verdict->data,
				      error);
	buffer_free(&output);
	return result;
}

void verdict_check_schema(struct verdict *verdict, const struct spool *spool, const struct job *job,
			  const char *structured)
{
	struct outcome *outcome = &verdict->ending.outcome;
	struct buffer text = { 0 }, error = { 0 };
	struct schema *schema = NULL;

	if (!job->spec.schema || outcome->reason != REASON_NONE)
		return;
	if (structured) {
		buffer_truncate(&verdict->answer, 0);
		buffer_add_text(&verdict->answer, structured);
	}
	if (files_read(spool, files_of_job(job->id, FILE_SCHEMA), &text) == 0)
		schema = schema_parse(buffer_text(&text), text.length);
	if (schema) {
		outcome->structured = check_answer(verdict, spool, job, schema, &error);
		schema_free(schema);
	} else {
		outcome->structured = STRUCTURED_MISSING;
		buffer_printf(&error, "its schema is damaged: %s", error_message());
		verdict->final = true;
	}
	if (outcome->structured != STRUCTURED_VALID) {
		outcome->reason = REASON_SCHEMA;
		outcome->error = outcome->structured_error =
			arena_strdup(&verdict->arena, buffer_text(&error));
	}
	buffer_free(&text);
	buffer_free(&error);
}

int verdict_record_heard(struct record *record, const char *session, const char *model,
			 int64_t taken)
{
	const struct job *job = &record->job;
	const struct attempt *attempt = job_last_attempt(job, job_last_turn(job));
	struct event event = { .type = EVENT_HEARD };

	if (session && !text_equal(session, attempt->session))
		event.heard.session = session;
	if (!attempt->model)
		event.heard.model = model;
	if (taken > job->taken)
		event.heard.taken = taken;
	return event.heard.session || event.heard.model || event.heard.taken
		       ? record_append(record, event)
		       : 0;
}

static int write_answers(struct verdict *verdict, const struct record *record)
{
	const struct job *job = &record->job;
	const struct attempt *attempt = job_last_attempt(job, job_last_turn(job));
	const struct buffer *texts[] = {
		[FILE_ANSWER] = &verdict->answer, [FILE_DATA] = &verdict->data
	};

	for (enum attempt_file file = FILE_ANSWER; file <= FILE_DATA; file++) {
		if (texts[file]->length == 0)
			continue;
		if (files_write(record->spool, job->id, files_of_attempt(job->id, attempt, file),
				texts[file]->data, texts[file]->length, true) < 0)
			return -1;
		verdict->wrote_files = true;
	}
	return 0;
}

/* Tells the agent what was wrong with its answer, or that its check failed. */
static int write_correction(struct verdict *verdict, const struct record *record, enum cause cause)
{
	const struct job *job = &record->job;
	const struct outcome *outcome = &verdict->ending.outcome;
	char *text = cause == CAUSE_CHECK ? check_message(job, outcome)
					  : xasprintf(CORRECTION, outcome->structured_error);
	int status = files_write(record->spool, job->id, files_message(job->id, job->messages + 1),
				 text, strlen(text), true);

	verdict->wrote_files = true;
	free(text);
	return status;
}

static int conclude(struct verdict *verdict, struct record *record)
{
	const struct job *job = &record->job;

	if (verdict_record_heard(record, verdict->session, verdict->model, verdict->taken) < 0)
		return -1;

	/* A cancel goes through even if the disk has no room for the answer. */
	if (write_answers(verdict, record) < 0 && !job_cancelled(job))
		return -1;

	verdict->ending.at = clock_wall();

	struct event event =
		policy_conclude(job, verdict->ending, verdict->final,
				&record->spool->settings->watchdog.backoff, arc4random());

	if (ending_adds_message(job, &event) &&
	    write_correction(verdict, record, event.ending.plan.cause) < 0)
		return -1;
	if (verdict->wrote_files && files_commit(record->spool, job->id) < 0)
		return -1;

	verdict->settled = event.type == EVENT_SETTLED;
	return record_append(record, event);
}

static int write_ending(struct verdict *verdict, struct spool *spool, job_id id)
{
	static const struct backoff backoff = { 50, SECOND };

	for (int64_t failures = 1;; failures++) {
		struct record record;
		enum spool_status opened = record_open(&record, spool, id, RECORD_WRITE);

		if (opened == SPOOL_OK) {
			/* An earlier try may have been written, and not taken back. */
			int status = job_state(&record.job) == STATE_RUNNING
					     ? conclude(verdict, &record)
					     : 0;

			record_close(&record, NULL);
			if (status == 0)
				return 0;
		} else if (spool_is_lost(opened)) {
			return -1;
		}
		if (failures == 1)
			log_error();
		clock_poll(NULL, 0, clock_steady() + policy_backoff(&backoff, failures, 0));
	}
}

/* This runs git, which may be slow, so it comes before the record is locked. */
static void look_at_files(struct verdict *verdict, struct spool *spool, const struct job *job)
{
	enum attempt_kind kind = job_last_attempt(job, job_last_turn(job))->kind;
	struct outcome *outcome = &verdict->ending.outcome;
	bool check_failed = outcome->check.status == CHECK_FAILED && job->spec.agent;

	if (kind == ATTEMPT_SETUP)
		return;
	worktree_record(spool, job, outcome, &verdict->arena);
	if (check_failed || (kind == ATTEMPT_WORK && job->plan.fingerprint)) {
		char *fingerprint = worktree_fingerprint(spool, job);

		verdict->ending.fingerprint = arena_strdup(&verdict->arena, fingerprint);
		free(fingerprint);
	}
}

int verdict_record(struct verdict *verdict, struct spool *spool, const struct job *job)
{
	look_at_files(verdict, spool, job);
	if (write_ending(verdict, spool, job->id) < 0)
		return -1;
	if (job->spec.worktree.path && verdict->settled)
		worktree_leave(spool, job->id);
	return 0;
}

void verdict_free(struct verdict *verdict)
{
	buffer_free(&verdict->answer);
	buffer_free(&verdict->data);
	list_free(&verdict->withheld);
	arena_free(&verdict->arena);
}
