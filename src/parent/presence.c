#include "parent/presence.h"

#include "base/log.h"
#include "ops/owners.h"
#include "spool/load.h"
#include "spool/owner.h"
#include "spool/runner_start.h"

/* None of these facts means anything after the machine has been down. */
static int save_unsynced(struct owner *owner, struct session *session, int status)
{
	bool sync = session->settings.spool.sync;

	session->settings.spool.sync = false;
	if (status == 0)
		status = owner_save(owner, &session->spool, false);
	session->settings.spool.sync = sync;
	owner_free(owner);
	return status;
}

int presence_begin_watch(struct session *session)
{
	struct owner owner;

	if (owners_revive(session, session->owner) < 0)
		return -1;

	int status = owner_edit(&owner, &session->spool, session->owner);

	owner.opened = owner.watched = true;
	owner.busy = owner.stalled = false;
	owner.active_at = 0;
	return save_unsynced(&owner, session, status);
}

int presence_mark_stalled(struct session *session, bool stalled)
{
	struct owner owner;
	int status = owner_edit(&owner, &session->spool, session->owner);

	owner.stalled = stalled;
	return save_unsynced(&owner, session, status);
}

int presence_report(struct session *session, bool busy)
{
	struct spool *spool = &session->spool;
	struct owner owner;
	int status = owner_load(&owner, spool, session->owner);
	bool matters = owner.watched || (owner.team && owner.busy != busy);
	bool may_be_quiet = !busy && owner.team && owner.worked;

	owner_free(&owner);
	if (status < 0 || !matters)
		return status;
	if (may_be_quiet && summon_begin(spool) < 0)
		return -1;
	status = owner_edit(&owner, spool, session->owner);
	owner.busy = busy;
	owner.active_at = clock_wall();
	status = save_unsynced(&owner, session, status);
	if (may_be_quiet)
		summon_end(spool);
	return status;
}

int presence_mark_compacted(struct session *session, bool compacted)
{
	struct owner owner;
	int status = owner_edit(&owner, &session->spool, session->owner);

	owner.compacted = compacted;
	return save_unsynced(&owner, session, status);
}

bool presence_is_compacted(struct session *session)
{
	struct owner owner;
	bool compacted =
		owner_load(&owner, &session->spool, session->owner) == 0 && owner.compacted;

	owner_free(&owner);
	return compacted;
}

static int is_outstanding(void *context, struct job *job)
{
	return scope_owns(context, job) && (!job_settled(job) || job_undelivered(job));
}

/* The owner is read first, since a team's notice is there before `worked` is cleared. */
int presence_expects(struct session *session)
{
	struct owner owner;
	int status = owner_load(&owner, &session->spool, session->owner);

	if (status == 0)
		status = owner.team && owner.worked;
	owner_free(&owner);
	return status ? status
		      : sight_each(&session->spool, SHELF_LIVE, SHELF_UNREAD, is_outstanding,
				   session);
}

int presence_end(struct session *session, msec deadline)
{
	struct cancellation cancellation = { .tell = true, .deadline = deadline };
	struct buffer ids = { 0 };
	size_t count = 0;
	int status = owners_close(session, session->settings.owner.keep_jobs, &cancellation);

	for (size_t i = 0; i < cancellation.count; i++)
		if (cancellation.items[i].outcome == CANCEL_CANCELLED)
			buffer_printf(&ids, "%s" JOB_ID, count++ ? ", " : "",
				      cancellation.items[i].id);
	if (status == 0 && count)
		log_say("the session has ended; cancelled its job%s %s", count > 1 ? "s" : "",
			ids.data);
	buffer_free(&ids);
	cancel_free(&cancellation);
	return status;
}
