/*
 * Which process is doing what. A process keeps a role until it drops it or dies, so no crash can
 * leave one behind. The runner's own role is in spool/runner_start.h.
 *
 * A "take" or "claim" returns false if another process has the role. The queries see only other
 * processes. A "watch" returns whether the role is taken, and points the watch at its holder.
 */
#ifndef SPOOL_ROLE_H
#define SPOOL_ROLE_H

#include "job/ids.h"
#include "spool/lock_watch.h"
#include "spool/spool.h"

/* A job's keeper, or a process that settles the job for lack of one. `pid` may be NULL. */
bool role_take_keeper(const struct spool *spool, job_id id);
void role_drop_keeper(const struct spool *spool, job_id id);
bool role_has_keeper(const struct spool *spool, job_id id, pid_t *pid);
bool role_has_any_keeper(const struct spool *spool);
void role_list_kept_jobs(const struct spool *spool, struct ids *ids);
bool role_watch_keeper(struct lock_watch *watch, const struct spool *spool, job_id id);

/* The one process that is pushing an owner's notices. */
bool role_take_pusher(const struct spool *spool, const char *owner);
bool role_watch_pusher(struct lock_watch *watch, const struct spool *spool, const char *owner);

/*
 * A job's waiters hold back its push, since they will take the notice themselves. The runner lets a
 * hold lapse after [delivery] timeout, unless the waiter renews it.
 */
void role_hold_push(const struct spool *spool, job_id id);
void role_renew_hold(struct spool *spool, job_id id);
void role_release_push(const struct spool *spool, job_id id);

/* The one process that is handing a job's notices over. A pusher yields to a waiter's hold. */
bool role_claim_notices(const struct spool *spool, job_id id);
bool role_claim_for_push(const struct spool *spool, job_id id);
void role_drop_claim(const struct spool *spool, job_id id);
bool role_watch_claim(struct lock_watch *watch, const struct spool *spool, job_id id);

/* Any process that keeps a job's push from going out, by a hold or a claim. */
bool role_has_receiver(const struct spool *spool, job_id id, pid_t *pid);
bool role_watch_receiver(struct lock_watch *watch, const struct spool *spool, job_id id);

/* A job that is blocked in `errand wait` lends its slot to its children. */
int role_lend_slot(struct spool *spool, job_id id);
bool role_is_lending(const struct spool *spool, job_id id);
bool role_watch_lender(struct lock_watch *watch, const struct spool *spool, job_id id);

/* An owner that is blocked in `errand wait` is neither idle nor stalled. */
void role_begin_owner_wait(const struct spool *spool, const char *owner);
bool role_watch_owner_wait(struct lock_watch *watch, const struct spool *spool, const char *owner);

/* The one process that waits to wake an idle owner. */
bool role_take_waker(const struct spool *spool, const char *owner);
void role_drop_waker(const struct spool *spool, const char *owner);
bool role_has_waker(const struct spool *spool, const char *owner, pid_t *pid);

/*
 * The `errand attach` that has a settled job's session open. Take this role, and test it before
 * starting a turn, with the job's record locked.
 */
bool role_take_attach(const struct spool *spool, job_id id);
void role_drop_attach(const struct spool *spool, job_id id);
bool role_is_attached(const struct spool *spool, job_id id);
void role_list_attached_jobs(const struct spool *spool, struct ids *ids);

#endif
