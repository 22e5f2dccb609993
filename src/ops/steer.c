#include "ops/steer.h"

#include <stdlib.h>
#include <string.h>

#include "base/units.h"
#include "keeper/check.h"
#include "ops/fallback.h"
#include "ops/owners.h"
#include "ops/runner_fit.h"
#include "ops/widening.h"
#include "spool/files.h"
#include "spool/group.h"
#include "spool/lineage.h"
#include "spool/role.h"
#include "spool/runner_start.h"

#define GO_ON "Go on from where you were."

static int check_steering(const struct steering *steering, const struct job *job)
{
	if (steering->text && steering->text->length > MESSAGE_LIMIT)
		return error_set("a message is limited to %s; put the text in a file and name that",
				 units_size(MESSAGE_LIMIT).text);
	if (steering->text && job->spec.agent && steering->text->length == 0)
		return error_set("the message is empty; say what the agent is to do");
	if (request_check_models(steering->revision.models) < 0 ||
	    request_check_not_blank(steering->revision.check) < 0)
		return -1;
	if (steering->revision.check && !job->spec.check)
		return error_set("job " JOB_ID " has no check to replace; leave out --check",
				 job->id);
	if (steering->resume && !job_settled(job))
		return error_set("job " JOB_ID " has not settled; steer it, or wait for it first",
				 job->id);
	if (steering->resume)
		return 0;
	if (!job->spec.steerable)
		return error_set(
			"job " JOB_ID
			" is a command with no prompt, and takes no message; start such jobs with -p",
			job->id);
	if (job->stop.reason != REASON_NONE && !job->stop.resume &&
	    !(job_settled(job) && job_state(job) == STATE_FAILED))
		return error_set("job " JOB_ID
				 " was cancelled; start a new turn with errand resume",
				 job->id);
	return 0;
}

static int add_message(struct record *record, const char *text, size_t length)
{
	const struct job *job = &record->job;

	if (files_write(record->spool, job->id, files_message(job->id, job->messages + 1), text,
			length, true) < 0)
		return -1;
	return files_commit(record->spool, job->id);
}

/* The outcome of the check that failed the job's last turn, or NULL. */
static const struct outcome *failed_check(const struct job *job)
{
	if (job_last_turn(job)->outcome.reason != REASON_CHECK)
		return NULL;
	for (size_t i = job->attempt_count; i-- > 0;)
		if (job->attempts[i].kind == ATTEMPT_CHECK)
			return &job->attempts[i].outcome;
	return NULL;
}

/* An agent has not been told of the check that ended its turn, and believes that it is done. */
static void add_go_on(struct buffer *text, const struct job *job, bool new_check)
{
	const struct outcome *check = new_check ? NULL : failed_check(job);
	char *message = check ? check_message(job, check) : NULL;

	buffer_add_text(text, message ? message : GO_ON);
	free(message);
}

/* With nothing new to say, an agent is told to go on and a command gets its last input again. */
static int add_default_message(struct record *record, const struct steering *steering)
{
	const struct job *job = &record->job;
	struct buffer text = { 0 };
	int status = 0;

	if (job->conversing)
		add_go_on(&text, job, steering->revision.check != NULL);
	else
		status = files_read(record->spool, files_message(job->id, job->messages), &text);
	if (status == 0)
		status = add_message(record, text.data, text.length);
	buffer_free(&text);
	return status;
}

/* The saved key is the likely cause of these faults, and the caller may have a better one. */
static bool wants_environment(const struct steering *steering, const struct job *job)
{
	enum fault fault = job_last_turn(job)->outcome.fault;

	return steering->new_environment || job->erased || fault == FAULT_KEY ||
	       fault == FAULT_QUOTA;
}

static int merge_environment(struct list *environment, struct record *record)
{
	struct list own = { 0 };
	int status = record_environment(record, environment);

	caller_environment(&own);
	for (size_t i = 0; i < own.count; i++) {
		char *value = own.items[i], *name = strsep(&value, "=");

		/* The job goes on in its own directory, wherever the caller is. */
		if (value && (strcmp(name, "PWD") != 0 || record->job.erased))
			list_setenv(environment, name, value);
	}
	list_free(&own);
	return status;
}

/* Stores a new budget for the whole group, and puts the group's present budgets in the revision. */
static int revise_budget(struct revision *revision, const struct record *record)
{
	const struct job *job = &record->job;
	const struct group *group = &job->spec.group;
	bool lacks_budget = (revision->group_cost && !group->max_cost) ||
			    (revision->group_tokens && !group->max_tokens);

	/* A command spends nothing, so it is no reason to refuse the retry of a mixed group. */
	if (lacks_budget && (job->spec.driver || !group->name))
		return error_set("job " JOB_ID " has no such budget to raise; leave the option out",
				 job->id);

	struct group_totals totals = { .max_cost = group->max_cost ? revision->group_cost : 0,
				       .max_tokens =
					       group->max_tokens ? revision->group_tokens : 0 };

	if ((group->max_cost || group->max_tokens) && group_update(record->spool, job, &totals) < 0)
		return -1;

	struct group limits = group_present_limits(group, &totals);

	revision->group_cost = limits.max_cost;
	revision->group_tokens = limits.max_tokens;
	return 0;
}

/* A definition limits the access of a later turn, as it does that of the first. */
static int revise_access(struct revision *revision, const struct job *job,
			 const struct settings *settings)
{
	if (!job->spec.agent || revision->access <= job->spec.access)
		return 0;
	return agent_limit_access(&job->spec, settings, &revision->access) < 0
		       ? error_wrap("job " JOB_ID, job->id)
		       : 0;
}

static int begin_turn(struct steering *steering, struct caller *caller, struct record *record,
		      struct list *notes)
{
	struct job *job = &record->job;

	/* Two CLIs that wrote to one session would each lose the other's messages. */
	if (role_is_attached(record->spool, job->id))
		return error_set("job " JOB_ID " is open in errand attach; quit that first",
				 job->id);

	struct event event = { .type = EVENT_QUEUED, .mail.revision = steering->revision };

	if (revise_access(&event.mail.revision, job, &caller->settings) < 0 ||
	    revise_budget(&event.mail.revision, record) < 0)
		return -1;
	if (event.mail.revision.access < steering->revision.access)
		list_printf(notes,
			    "job " JOB_ID
			    " goes on with %s access, the most that its definition allows",
			    job->id, access_names[event.mail.revision.access]);

	bool renews = wants_environment(steering, job);
	struct list environment = { 0 };
	int status = owners_revive(caller, lineage_recipient(record->spool, job));

	event.mail.message = steering->text || (job->spec.steerable && job->taken == job->messages);
	if (status == 0 && event.mail.message)
		status = steering->text
				 ? add_message(record, steering->text->data, steering->text->length)
				 : add_default_message(record, steering);
	if (status == 0 && renews)
		status = merge_environment(&environment, record);

	struct short_text login = fallback_login(&environment);

	if (renews && job->spec.login)
		event.mail.revision.login = login.text;
	if (status == 0)
		status = record_append_with(record, event, renews ? &environment : NULL);
	list_free(&environment);
	return status;
}

static int send_locked(struct steering *steering, struct caller *caller, struct record *record,
		       struct list *notes)
{
	if (check_steering(steering, &record->job) < 0 ||
	    widening_check_steering(caller, &record->job, steering->revision.access) < 0)
		return -1;
	steering->new_turn = job_settled(&record->job);
	steering->turn = record->job.turn_count + steering->new_turn;
	if (steering->new_turn)
		return begin_turn(steering, caller, record, notes);
	if (add_message(record, steering->text->data, steering->text->length) < 0)
		return -1;
	return record_append(record, (struct event){ .type = EVENT_MESSAGE });
}

/*
 * If the turn is ending just now, the record's lock decides whether the message joins it or starts
 * the next.
 */
int steer_send(struct steering *steering, struct caller *caller, struct list *notes)
{
	struct spool *spool = &caller->spool;
	struct record record;

	if (caller_check_not_cancelled(&caller->inside) < 0 ||
	    runner_fit_hold_for_turn(spool, notes) < 0)
		return -1;
	if (steering->hold)
		role_hold_push(spool, steering->id);

	int status = record_open(&record, spool, steering->id, RECORD_WRITE);

	if (status == 0) {
		status = send_locked(steering, caller, &record, notes);
		record_close(&record, NULL);
	}
	runner_release(spool);
	return status;
}
