#include "ops/owners.h"

#include <errno.h>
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
	owner->environment = (struct list){ 0 };
}

/* Locks the caller's state, with a runner at hand for what a change may call for. */
static int begin_edit(struct owner *owner, struct session *session)
{
	*owner = (struct owner){ .lock = -1 };
	return summon_begin(&session->spool) < 0
		       ? -1
		       : owner_edit(owner, &session->spool, session->owner);
}

static int end_edit(struct owner *owner, struct session *session, int status)
{
	if (status == 0)
		status = owner_save(owner, &session->spool, true);
	owner_free(owner);
	summon_end(&session->spool);
	return status;
}

static int is_at_work(void *context, struct job *job)
{
	return job_state(job) == STATE_RUNNING && scope_owns(context, job);
}

int owners_open(struct session *session, const char *notify, bool team)
{
	bool pushes = notify && notify[strspn(notify, " \t\r\n")];
	char *directory = NULL;
	struct list environment = { 0 };
	struct owner owner;

	if (pushes && (session_check_may_execute(session, "--notify") < 0 ||
		       !(directory = file_absolute("."))))
		return -1;

	bool working = team &&
		       sight_each(&session->spool, SHELF_LIVE, SHELF_LIVE, is_at_work, session) > 0;
	int status = begin_edit(&owner, session);

	owner.opened = true;
	owner.closed = owner.keep_jobs = owner.knows = false;
	owner.worked = owner.worked || working;
	owner.team = owner.team || team;
	if (notify)
		forget_notify(&owner);
	if (pushes) {
		session_environment(&environment);
		owner.notify = notify;
		owner.directory = directory;
		owner.environment = environment;
		owner.umask = session->umask;
	}
	status = end_edit(&owner, session, status);
	list_free(&environment);
	free(directory);
	return status;
}

struct closing {
	struct session *session;
	struct cancellation *cancellation;
};

static int add_if_owned(void *context, struct job *job)
{
	struct closing *closing = context;

	if (!job_settled(job) && scope_owns(closing->session, job))
		cancel_add(closing->cancellation, closing->session, job);
	return 0;
}

int owners_close(struct session *session, bool keep_jobs, struct cancellation *cancellation)
{
	struct owner owner;

	/* They are listed first: once the owner is closed, the runner may cancel them. */
	cancellation->reason = REASON_OWNER;
	if (!keep_jobs && sight_each(&session->spool, SHELF_LIVE, SHELF_LIVE, add_if_owned,
				     &(struct closing){ session, cancellation }) < 0)
		return -1;

	int status = begin_edit(&owner, session);

	owner.opened = owner.closed = true;
	owner.keep_jobs = keep_jobs;
	owner.knows = !cancellation->tell;
	owner.team = owner.worked = owner.busy = owner.watched = owner.stalled = false;
	forget_notify(&owner);
	return end_edit(&owner, session, status) < 0 ? -1 : cancel_run(cancellation, session);
}

int owners_revive(struct session *session, const char *name)
{
	struct owner owner;
	bool closed = owner_load(&owner, &session->spool, name) == 0 && owner.closed;

	owner_free(&owner);
	if (!closed)
		return 0;

	int status = owner_edit(&owner, &session->spool, name);

	owner.closed = false;
	if (status == 0)
		status = owner_save(&owner, &session->spool, true);
	owner_free(&owner);
	return status;
}

static int revive_notices(struct record *record, struct target target)
{
	struct channel channel;
	int found = family_channel(record, &channel), count = 0;

	channel_free(&channel);
	for (size_t turn = 1; turn <= record->job.turn_count && found >= 0; turn++) {
		struct event event = { .type = EVENT_REDELIVER, .post.turn = (int64_t)turn };

		if (!turn_undelivered(job_turn(&record->job, turn)) ||
		    (target.pinned && turn != target.turn))
			continue;
		if (!found) {
			errno = ENOTCONN;
			return error_set(
				"job " JOB_ID
				" has no notify command to push to; collect it with errand wait, or set one with errand owner open --notify",
				target.id);
		}
		if (record_append(record, event) < 0)
			return -1;
		count++;
	}
	return found < 0 ? -1 : count;
}

int owners_redeliver(struct session *session, struct target target)
{
	struct record record;
	int count = -1;

	if (summon_begin(&session->spool) < 0)
		return -1;
	if (record_open(&record, &session->spool, target.id, RECORD_WRITE) == 0) {
		count = revive_notices(&record, target);
		record_close(&record, NULL);
	}

	int cause = errno;

	summon_end(&session->spool);
	errno = cause;
	return count;
}
