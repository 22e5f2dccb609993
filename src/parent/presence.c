#include "parent/presence.h"

#include "base/log.h"
#include "ops/owners.h"
#include "spool/load.h"
#include "spool/owner.h"
#include "spool/runner_start.h"

/* Nothing that this file records matters after a reboot, so none of it is synced. */
static int save_unsynced(struct owner *owner, struct caller *caller, int status)
{
	bool sync = caller->settings.spool.sync;

	caller->settings.spool.sync = false;
	if (status == 0)
		status = owner_save(owner, &caller->spool, false);
	caller->settings.spool.sync = sync;
	owner_free(owner);
	return status;
}

int presence_begin_watch(struct caller *caller)
{
	struct owner owner;

	if (owners_revive(caller, caller->owner) < 0)
		return -1;

	int status = owner_edit(&owner, &caller->spool, caller->owner);

	owner.opened = owner.watched = true;
	owner.busy = owner.stalled = false;
	owner.active_at = 0;
	return save_unsynced(&owner, caller, status);
}

int presence_mark_stalled(struct caller *caller, bool stalled)
{
	struct owner owner;
	int status = owner_edit(&owner, &caller->spool, caller->owner);

	owner.stalled = stalled;
	return save_unsynced(&owner, caller, status);
}

int presence_report(struct caller *caller, bool busy)
{
	struct spool *spool = &caller->spool;
	struct owner owner;
	int status = owner_load(&owner, spool, caller->owner);
	bool matters = owner.watched || (owner.team && owner.busy != busy);
	bool may_be_quiescent = !busy && owner.team && owner.worked;

	owner_free(&owner);
	if (status < 0 || !matters)
		return status;
	if (may_be_quiescent && runner_hold(spool) < 0)
		return -1;
	status = owner_edit(&owner, spool, caller->owner);
	owner.busy = busy;
	owner.active_at = clock_wall();
	status = save_unsynced(&owner, caller, status);
	if (may_be_quiescent)
		runner_release(spool);
	return status;
}

int presence_mark_compacted(struct caller *caller, bool compacted)
{
	struct owner owner;
	int status = owner_edit(&owner, &caller->spool, caller->owner);

	owner.compacted = compacted;
	return save_unsynced(&owner, caller, status);
}

bool presence_is_compacted(struct caller *caller)
{
	struct owner owner;
	bool compacted = owner_load(&owner, &caller->spool, caller->owner) == 0 && owner.compacted;

	owner_free(&owner);
	return compacted;
}

static int is_outstanding(void *context, struct job *job)
{
	return scope_owns(context, job) && (!job_settled(job) || job_undelivered(job));
}

/* Read the owner before the jobs: a team's notice is created before `worked` is cleared. */
int presence_expects(struct caller *caller)
{
	struct owner owner;
	int status = owner_load(&owner, &caller->spool, caller->owner);

	if (status == 0)
		status = owner.team && owner.worked;
	owner_free(&owner);
	return status ? status
		      : load_each(&caller->spool, DIR_LIVE, DIR_UNREAD, is_outstanding, caller);
}

int presence_end(struct caller *caller, msec deadline)
{
	struct cancellation cancellation = { .tell = true, .deadline = deadline };
	struct buffer ids = { 0 };
	size_t count = 0;
	int status = owners_close(caller, caller->settings.owner.keep_jobs, &cancellation);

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
