#include "parent/presence.h"

#include <stddef.h>

#include "base/log.h"
#include "delivery/remaining.h"
#include "ops/owners.h"
#include "spool/load.h"
#include "spool/owner.h"
#include "spool/runner_start.h"

#define FLAG(member) offsetof(struct owner, member)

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

static bool *flag_of(struct owner *owner, size_t flag)
{
	return (bool *)((char *)owner + flag);
}

static bool get_flag(struct caller *caller, size_t flag)
{
	struct owner owner;
	bool value =
		owner_load(&owner, &caller->spool, caller->owner) == 0 && *flag_of(&owner, flag);

	owner_free(&owner);
	return value;
}

static int set_flag(struct caller *caller, size_t flag, bool value)
{
	struct owner owner;

	if (get_flag(caller, flag) == value)
		return 0;

	int status = owner_edit(&owner, &caller->spool, caller->owner);

	*flag_of(&owner, flag) = value;
	return save_unsynced(&owner, caller, status);
}

int presence_mark_stalled(struct caller *caller, bool stalled)
{
	return set_flag(caller, FLAG(stalled), stalled);
}

int presence_mark_woken(struct caller *caller, bool woken)
{
	return set_flag(caller, FLAG(woken), woken);
}

int presence_mark_read_only(struct caller *caller, bool read_only)
{
	return set_flag(caller, FLAG(read_only), read_only);
}

int presence_mark_compacted(struct caller *caller, bool compacted)
{
	return set_flag(caller, FLAG(compacted), compacted);
}

bool presence_is_compacted(struct caller *caller)
{
	return get_flag(caller, FLAG(compacted));
}

bool presence_is_busy(struct caller *caller)
{
	return get_flag(caller, FLAG(busy));
}

int presence_link(struct caller *caller, const char *process, const char *conversation)
{
	struct owner owner;
	int status = owner_edit(&owner, &caller->spool, process);

	owner.conversation = conversation;
	return save_unsynced(&owner, caller, status);
}

int presence_reset(struct caller *caller)
{
	struct owner owner;
	int status = owner_load(&owner, &caller->spool, caller->owner);
	bool left_over = owner.read_only || owner.warned;

	owner_free(&owner);
	if (status < 0 || !left_over)
		return status;
	status = owner_edit(&owner, &caller->spool, caller->owner);
	owner.read_only = false;
	owner.warned = 0;
	return save_unsynced(&owner, caller, status);
}

int presence_count_subagents(struct caller *caller, enum subagents_change change)
{
	struct owner owner;
	int status = owner_load(&owner, &caller->spool, caller->owner);
	bool any = owner.subagents > 0;

	owner_free(&owner);
	if (status < 0 || change == SUBAGENTS_SAME || (!any && change != SUBAGENTS_MORE))
		return status < 0 ? -1 : any;
	status = owner_edit(&owner, &caller->spool, caller->owner);
	if (change == SUBAGENTS_MORE)
		owner.subagents++;
	else
		owner.subagents =
			change == SUBAGENTS_FEWER && owner.subagents ? owner.subagents - 1 : 0;
	any = owner.subagents > 0;
	return save_unsynced(&owner, caller, status) < 0 ? -1 : any;
}

/*
 * Writes only what someone will read: every sign of life for `watch`, and a change of `busy` for a
 * team or a waker. Only `of_turn` counts for a waker, since no Stop may follow any other sign.
 */
static int record_activity(struct caller *caller, bool busy, bool of_turn)
{
	struct spool *spool = &caller->spool;
	struct owner owner;
	int status = owner_load(&owner, spool, caller->owner);
	bool matters = owner.watched ||
		       (owner.busy != busy && (owner.team || (of_turn && (owner.woken || !busy))));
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

int presence_mark_busy(struct caller *caller, bool busy)
{
	return record_activity(caller, busy, true);
}

int presence_note_progress(struct caller *caller)
{
	return record_activity(caller, true, false);
}

struct unsettled {
	const struct caller *caller;
	job_id newest;
};

static int note_unsettled(void *context, struct job *job)
{
	struct unsettled *unsettled = context;

	if (scope_owns(unsettled->caller, job) && !job_settled(job) && job->id > unsettled->newest)
		unsettled->newest = job->id;
	return 0;
}

job_id presence_needs_warning(struct caller *caller)
{
	struct unsettled unsettled = { .caller = caller };
	struct owner owner;

	if (caller->inside.id || caller->settings.owner.keep_jobs)
		return 0;
	load_each(&caller->spool, DIR_LIVE, DIR_LIVE, note_unsettled, &unsettled);

	bool warned = owner_load(&owner, &caller->spool, caller->owner) < 0 ||
		      owner.warned >= unsettled.newest;

	owner_free(&owner);
	return warned ? 0 : unsettled.newest;
}

int presence_mark_warned(struct caller *caller, job_id newest)
{
	struct owner owner;
	int status = owner_edit(&owner, &caller->spool, caller->owner);

	owner.warned = newest;
	return save_unsynced(&owner, caller, status);
}

static int is_undelivered(void *context, struct job *job)
{
	return scope_owns(context, job) && job_undelivered(job);
}

int presence_has_notice(struct caller *caller)
{
	return load_each(&caller->spool, DIR_LIVE, DIR_UNREAD, is_undelivered, caller);
}

static int is_outstanding(void *context, struct job *job)
{
	return scope_owns(context, job) && (!job_settled(job) || job_undelivered(job));
}

int presence_expects(struct caller *caller)
{
	int status = remaining_has_team_notice(caller);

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
