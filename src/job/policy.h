/* What follows an ending, a request to stop, or a failed push. `chance` is any random number. */
#ifndef JOB_POLICY_H
#define JOB_POLICY_H

#include "job/event.h"

#define POLICY_BUDGET_SPENT "its group's budget is spent"

/* The wait after that many failures in a row: doubling, capped, and up to a quarter shorter. */
msec policy_backoff(const struct backoff *backoff, int64_t failures, uint32_t chance);

/* Whether the running attempt could be followed by a retry or a fallback. */
bool policy_can_retry(const struct job *job);

/* Whether the agent has been asked to go on after FAULT_EMPTY, and has not answered since. */
bool policy_asked_for_answer(const struct job *job);

/*
 * Decides whether the ending of the running attempt settles the turn or requeues it. A `final`
 * failure is not tried again. If ending_adds_message(), the caller writes that message.
 */
struct event policy_conclude(const struct job *job, struct ending ending, bool final,
			     const struct backoff *backoff, uint32_t chance);

/* The event that carries out a request to stop. False if there is nothing to do. */
bool policy_stop(const struct job *job, struct stop stop, struct event *event);

/* How long until the turn's --timeout, which may be negative; or NEVER. */
msec policy_time_left(const struct job *job, msec now);

/* How long until a queued job may start, and until it has been queued too long (or NEVER). */
msec policy_delay_left(const struct job *job, msec now);
msec policy_queue_left(const struct job *job, msec now);

/* EVENT_MISSED or EVENT_DEAD. */
struct event policy_miss(const struct job *job, struct notice_id notice, const char *error,
			 const struct settings *settings, msec now, uint32_t chance);

/* How long until the next push of a pending notice. */
msec policy_push_left(const struct delivery *delivery, const struct settings *settings, msec now);

#endif
