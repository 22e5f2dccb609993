#include "spool/role.h"

#include "spool/journal.h"
#include "spool/lock.h"

bool role_take_keeper(const struct spool *spool, job_id id)
{
	return lock_take(spool, LOCK_KEEPER, id);
}

void role_drop_keeper(const struct spool *spool, job_id id)
{
	lock_drop(spool, LOCK_KEEPER, id);
}

bool role_has_keeper(const struct spool *spool, job_id id, pid_t *pid)
{
	return lock_held(spool, LOCK_KEEPER, id, pid);
}

bool role_has_any_keeper(const struct spool *spool)
{
	return lock_held_for_any(spool, LOCK_KEEPER);
}

void role_list_kept_jobs(const struct spool *spool, struct ids *ids)
{
	lock_list(spool, LOCK_KEEPER, 1, JOB_ID_MAX, ids);
}

bool role_watch_keeper(struct lock_watch *watch, const struct spool *spool, job_id id)
{
	return lock_watch_update(watch, spool, LOCK_KEEPER, id);
}

bool role_take_pusher(const struct spool *spool, const char *owner)
{
	return lock_take(spool, LOCK_PUSHER, lock_key(owner));
}

bool role_watch_pusher(struct lock_watch *watch, const struct spool *spool, const char *owner)
{
	return lock_watch_update(watch, spool, LOCK_PUSHER, lock_key(owner));
}

void role_hold_push(const struct spool *spool, job_id id)
{
	lock_share(spool, LOCK_HOLD, id);
}

void role_renew_hold(struct spool *spool, job_id id)
{
	journal_announce(spool, (struct journal_entry){ .kind = JOURNAL_HOLD, .id = id });
}

void role_release_push(const struct spool *spool, job_id id)
{
	lock_drop(spool, LOCK_HOLD, id);
}

bool role_claim_notices(const struct spool *spool, job_id id)
{
	return lock_take(spool, LOCK_CLAIM, id);
}

bool role_claim_for_push(const struct spool *spool, job_id id)
{
	/* A waiter takes its hold before it looks, so one that comes later meets the claim. */
	return !lock_held(spool, LOCK_HOLD, id, NULL) && role_claim_notices(spool, id);
}

void role_drop_claim(const struct spool *spool, job_id id)
{
	lock_drop(spool, LOCK_CLAIM, id);
}

bool role_watch_claim(struct lock_watch *watch, const struct spool *spool, job_id id)
{
	return lock_watch_update(watch, spool, LOCK_CLAIM, id);
}

bool role_has_receiver(const struct spool *spool, job_id id, pid_t *pid)
{
	return lock_held(spool, LOCK_HOLD, id, pid) || lock_held(spool, LOCK_CLAIM, id, pid);
}

bool role_watch_receiver(struct lock_watch *watch, const struct spool *spool, job_id id)
{
	return lock_watch_update(watch, spool, LOCK_HOLD, id) || role_watch_claim(watch, spool, id);
}

int role_lend_slot(struct spool *spool, job_id id)
{
	lock_share(spool, LOCK_LEND, id);
	return journal_announce(spool, (struct journal_entry){ .kind = JOURNAL_LEND, .id = id });
}

bool role_is_lending(const struct spool *spool, job_id id)
{
	return lock_held(spool, LOCK_LEND, id, NULL);
}

bool role_watch_lender(struct lock_watch *watch, const struct spool *spool, job_id id)
{
	return lock_watch_update(watch, spool, LOCK_LEND, id);
}

void role_begin_owner_wait(const struct spool *spool, const char *owner)
{
	lock_share(spool, LOCK_OWNER_WAIT, lock_key(owner));
}

bool role_watch_owner_wait(struct lock_watch *watch, const struct spool *spool, const char *owner)
{
	return lock_watch_update(watch, spool, LOCK_OWNER_WAIT, lock_key(owner));
}

bool role_take_waker(const struct spool *spool, const char *owner)
{
	return lock_take(spool, LOCK_WAKER, lock_key(owner));
}

bool role_has_waker(const struct spool *spool, const char *owner, pid_t *pid)
{
	return lock_held(spool, LOCK_WAKER, lock_key(owner), pid);
}

void role_drop_waker(const struct spool *spool, const char *owner)
{
	lock_drop(spool, LOCK_WAKER, lock_key(owner));
}

bool role_take_attach(const struct spool *spool, job_id id)
{
	return lock_take(spool, LOCK_ATTACH, id);
}

void role_drop_attach(const struct spool *spool, job_id id)
{
	lock_drop(spool, LOCK_ATTACH, id);
}

bool role_is_attached(const struct spool *spool, job_id id)
{
	return lock_held(spool, LOCK_ATTACH, id, NULL);
}

void role_list_attached_jobs(const struct spool *spool, struct ids *ids)
{
	lock_list(spool, LOCK_ATTACH, 1, JOB_ID_MAX, ids);
}
