#include "ops/owners.h"

#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "spool/lineage.h"
#include "spool/load.h"
#include "spool/owner.h"
#include "spool/runner_start.h"

static void forget_notify(struct owner *owner)
{
	owner->notify = owner->directory = NULL;
	owner->environment = (struct list_view){ 0 };
}

/*
 * Locks the owner's state for editing, and makes sure that a runner is there to act on the change.
 */
static int begin_edit(struct owner *owner, struct caller *caller)
{
	*owner = (struct owner){ .lock = -1 };
	return runner_hold(&caller->spool) < 0 ? -1
					       : owner_edit(owner, &caller->spool, caller->owner);
}

static int end_edit(struct owner *owner, struct caller *caller, int status)
{
	if (status == 0)
		status = owner_save(owner, &caller->spool, true);
	owner_free(owner);
	runner_release(&caller->spool);
	return status;
}

static int is_running_and_owned(void *context, struct job *job)
{
	return job_state(job) == STATE_RUNNING && scope_owns(context, job);
}

int owners_open(struct caller *caller, const char *notify, bool team)
{
	bool pushes = notify && notify[strspn(notify, " \t\r\n")];
	char *directory = NULL;
	struct list environment = { 0 };
	struct owner owner;

	if (pushes &&
	    (caller_check_may_execute(caller, "--notify") < 0 || !(directory = file_absolute("."))))
		return -1;

	bool working = team && load_each(&caller->spool, DIR_LIVE, DIR_LIVE, is_running_and_owned,
					 caller) > 0;
	int status = begin_edit(&owner, caller);

	owner.opened = true;
	owner.closed = owner.keep_jobs = owner.knows = false;
	owner.worked = owner.worked || working;
	owner.team = owner.team || team;
	if (notify)
		forget_notify(&owner);
	if (pushes) {
		caller_environment(&environment);
		owner.notify = notify;
		owner.directory = directory;
		owner.environment = list_view(&environment);
		owner.umask = caller->umask;
	}
	status = end_edit(&owner, caller, status);
	list_free(&environment);
	free(directory);
	return status;
}

struct closing {
	struct caller *caller;
	struct cancellation *cancellation;
};

static int add_if_owned(void *context, struct job *job)
{
	struct closing *closing = context;

	if (!job_settled(job) && scope_owns(closing->caller, job))
		cancel_add(closing->cancellation, closing->caller, job);
	return 0;
}

int owners_close(struct caller *caller, bool keep_jobs, struct cancellation *cancellation)
{
	struct owner owner;

	/* List the jobs first: once the owner is closed, the runner may cancel them. */
	cancellation->reason = REASON_OWNER;
	if (!keep_jobs && load_each(&caller->spool, DIR_LIVE, DIR_LIVE, add_if_owned,
				    &(struct closing){ caller, cancellation }) < 0)
		return -1;

	int status = begin_edit(&owner, caller);

	owner.opened = owner.closed = true;
	owner.keep_jobs = keep_jobs;
	owner.knows = !cancellation->tell;
	owner.team = owner.worked = owner.busy = owner.watched = owner.stalled = false;
	forget_notify(&owner);
	return end_edit(&owner, caller, status) < 0 ? -1 : cancel_run(cancellation, caller);
}

int owners_revive(struct caller *caller, const char *name)
{
	struct owner owner;
	bool closed = owner_load(&owner, &caller->spool, name) == 0 && owner.closed;

	owner_free(&owner);
	if (!closed)
		return 0;

	int status = owner_edit(&owner, &caller->spool, name);

	owner.closed = false;
	if (status == 0)
		status = owner_save(&owner, &caller->spool, true);
	owner_free(&owner);
	return status;
}

static int revive_notices(struct record *record, struct target target)
{
	struct channel channel;
	int found = lineage_channel(record, &channel), count = 0;

	channel_free(&channel);
	for (struct notice_id due = { 0 }; found >= 0 && notice_id_next_due(&record->job, &due);) {
		if (target.pinned && due.turn != target.turn)
			continue;
		if (!found) {
			error_set(
				"job " JOB_ID
				" has no notify command to push to; collect it with errand wait, or set one with errand owner open --notify",
				target.id);
			return OWNERS_NO_NOTIFY;
		}
		if (record_append(record, event_about(EVENT_REDELIVER, due)) < 0)
			return -1;
		count++;
	}
	return found < 0 ? -1 : count;
}

int owners_redeliver(struct caller *caller, struct target target)
{
	struct record record;
	int count = -1;

	if (runner_hold(&caller->spool) < 0)
		return -1;
	if (record_open(&record, &caller->spool, target.id, RECORD_WRITE) == 0) {
		count = revive_notices(&record, target);
		record_close(&record, NULL);
	}
	runner_release(&caller->spool);
	return count;
}
