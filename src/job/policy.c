#include "job/policy.h"

#include "base/text.h"

enum {
	MOST_CORRECTIONS = 2,
	PROBE_FACTOR = 15 /* the longest wait between probes of a limit, in longest backoffs */
};

enum remedy {
	REMEDY_NONE,
	REMEDY_RETRY, /* and then the next model */
	REMEDY_NEXT_MODEL
};

msec policy_backoff(const struct backoff *backoff, int64_t failures, uint32_t chance)
{
	msec wait = backoff->first;

	for (; failures > 1 && wait > 0 && wait < backoff->longest; failures--)
		wait *= 2;
	wait = clock_earlier(wait, backoff->longest);
	return wait - chance % (wait / 4 + 1);
}

static bool has_next_model(const struct job *job)
{
	return (size_t)job->plan.model + 1 < job->spec.models.count;
}

static bool has_next_agent(const struct job *job)
{
	return (size_t)job->plan.fallback < job->spec.fallbacks.count;
}

bool policy_can_retry(const struct job *job)
{
	return job->plan.retries < job->spec.retries || has_next_model(job) || has_next_agent(job);
}

bool policy_asked_for_answer(const struct job *job)
{
	const struct turn *turn = job_last_turn(job);

	/* Attempts that failed for other causes may have come since the empty one. */
	for (size_t i = turn->attempt_count - 1; i-- > 0;) {
		const struct outcome *outcome = &job->attempts[turn->first_attempt + i].outcome;

		if (outcome->fault == FAULT_EMPTY || outcome->reason == REASON_NONE)
			return outcome->fault == FAULT_EMPTY;
	}
	return false;
}

static enum remedy remedy_for(const struct job *job, const struct outcome *outcome)
{
	switch (outcome->fault) {
	case FAULT_RATE_LIMIT:
	case FAULT_OVERLOAD:
	case FAULT_NETWORK:
		return REMEDY_RETRY;
	case FAULT_KEY:
	case FAULT_QUOTA:
	case FAULT_MODEL:
		return REMEDY_NEXT_MODEL;
	default:
		break;
	}
	switch (outcome->reason) {
	case REASON_STALLED:
		return REMEDY_RETRY;
	case REASON_EXIT:
	case REASON_SIGNAL:
	case REASON_AGENT:
		return job->spec.agent ? REMEDY_NONE : REMEDY_RETRY;
	default:
		return REMEDY_NONE;
	}
}

/* Retries are no use if a limit outlasts the backoff, or if --wait-for-reset comes next anyway. */
static bool skips_retries(const struct job *job, const struct ending *ending,
			  const struct backoff *backoff)
{
	bool may_move_on = has_next_model(job) || has_next_agent(job);

	return fault_is_limit(ending->outcome.fault) &&
	       (ending->outcome.resets_at > ending->at + backoff->longest ||
		(job->spec.wait_for_reset && !may_move_on));
}

static bool plan_wait(const struct job *job, struct ending *ending, const struct backoff *backoff,
		      uint32_t chance)
{
	const struct backoff probing = { backoff->first, PROBE_FACTOR * backoff->longest };
	struct plan *plan = &ending->plan;
	msec resets_at = ending->outcome.resets_at;

	if (!plan->limited_since) {
		plan->limited_since = ending->at;
		plan->probes = 0;
	}

	msec latest = plan->limited_since + job->spec.wait_for_reset;

	if (!fault_is_limit(ending->outcome.fault) || ending->at >= latest || resets_at > latest)
		return false;
	plan->cause = CAUSE_RESET;
	if (resets_at > ending->at) {
		plan->probes = 0;
		plan->wake_at = resets_at;
	} else {
		plan->wake_at = clock_earlier(
			latest, ending->at + policy_backoff(&probing, ++plan->probes, chance));
	}
	return true;
}

static bool plan_retry(const struct job *job, struct ending *ending, const struct backoff *backoff,
		       uint32_t chance)
{
	enum remedy remedy = remedy_for(job, &ending->outcome);
	struct plan *plan = &ending->plan;

	if (remedy == REMEDY_RETRY && plan->retries < job->spec.retries &&
	    !skips_retries(job, ending, backoff)) {
		plan->cause = CAUSE_RETRY;
		plan->delay = policy_backoff(backoff, ++plan->retries, chance);
		if (ending->outcome.resets_at > ending->at + plan->delay)
			plan->delay = ending->outcome.resets_at - ending->at;
	} else if (remedy != REMEDY_NONE && has_next_model(job)) {
		plan->cause = CAUSE_FALLBACK;
		plan->model++;
		plan->retries = 0;
	} else if (remedy != REMEDY_NONE && has_next_agent(job)) {
		*plan = (struct plan){ .cause = CAUSE_FALLBACK, .fallback = plan->fallback + 1 };
	} else if (!plan_wait(job, ending, backoff, chance)) {
		return false;
	}

	/* A command has no memory, and a session in which nothing happened may be unsaved. */
	ending->again = !job->spec.agent || (!ending->progress.last_at &&
					     !job_last_attempt(job, job_last_turn(job))->resumed);
	return true;
}

/*
 * Whether another attempt could deliver the waiting message. If one was made for that purpose and
 * did not take it, the next would do the same, for ever.
 */
static bool may_take_steer(const struct job *job)
{
	const struct attempt *attempt = job_last_attempt(job, job_last_turn(job));

	return job->taken > attempt->taken_before || attempt->cause != CAUSE_STEER;
}

/* Called when the job has answered. Checking the same files again would give the same failure. */
static bool plan_check(const struct job *job, struct ending *ending)
{
	if (job->plan.fingerprint && text_equal(job->plan.fingerprint, ending->fingerprint)) {
		ending->outcome.reason = REASON_CHECK;
		ending->outcome.error = "the agent changed no file after the failed check";
		return false;
	}
	ending->plan.kind = ATTEMPT_CHECK;
	ending->plan.cause = CAUSE_FIRST;
	return true;
}

static bool plan_after_check(const struct job *job, struct ending *ending)
{
	enum check_status status = ending->outcome.check.status;
	bool rounds_left = job_last_turn(job)->outcome.check.rounds + 1 < job->spec.rounds;
	bool corrects = status == CHECK_FAILED && job->spec.agent && rounds_left;

	ending->plan.cause = corrects ? CAUSE_CHECK : CAUSE_STEER;
	ending->plan.fingerprint = corrects ? ending->fingerprint : NULL;
	return corrects || (status != CHECK_NONE && job_steer_waits(job));
}

static bool plan_next(const struct job *job, struct ending *ending, const struct backoff *backoff,
		      uint32_t chance)
{
	enum attempt_kind kind = job_last_attempt(job, job_last_turn(job))->kind;
	enum job_reason reason = ending->outcome.reason;

	if (kind == ATTEMPT_SETUP)
		return reason == REASON_NONE;
	ending->plan.kind = ATTEMPT_WORK;
	if (kind == ATTEMPT_CHECK)
		return plan_after_check(job, ending);
	if (reason == REASON_NONE || reason == REASON_SCHEMA) {
		if (job_steer_waits(job) && may_take_steer(job)) {
			ending->plan.cause = CAUSE_STEER;
			return true;
		}
		if (reason == REASON_NONE && job->spec.check && !job_steer_waits(job))
			return plan_check(job, ending);
		ending->plan.cause = CAUSE_SCHEMA;
		return reason == REASON_SCHEMA && job->conversing &&
		       ending->plan.corrections++ < MOST_CORRECTIONS;
	}
	if (ending->outcome.fault == FAULT_EMPTY && job->spec.agent) {
		ending->plan.cause = CAUSE_RETRY;
		return job->conversing && !policy_asked_for_answer(job);
	}
	return plan_retry(job, ending, backoff, chance);
}

static bool got_past_limit(const struct job *job, const struct ending *ending)
{
	return job_last_attempt(job, job_last_turn(job))->kind == ATTEMPT_WORK &&
	       (ending->progress.usage.tool_calls > 0 || ending->outcome.reason == REASON_NONE ||
		ending->outcome.reason == REASON_SCHEMA);
}

/* What is left of an outcome when a request to stop takes its place. */
static struct outcome stopped_outcome(const struct outcome *outcome, enum job_reason reason)
{
	return (struct outcome){ .reason = reason,
				 .exit_code = outcome->exit_code,
				 .signal = outcome->signal,
				 .denied = outcome->denied,
				 .withheld = outcome->withheld,
				 .diffstat = outcome->diffstat,
				 .work = outcome->work,
				 .error = reason == REASON_BUDGET ? POLICY_BUDGET_SPENT : NULL };
}

struct event policy_conclude(const struct job *job, struct ending ending, bool final,
			     const struct backoff *backoff, uint32_t chance)
{
	const struct stop *stop = &job->stop;
	bool goes_on;

	ending.plan = job->plan;
	ending.plan.delay = 0;

	/* Once the job gets somewhere, the next usage limit that it meets is a new one. */
	if (got_past_limit(job, &ending))
		ending.plan.limited_since = 0;

	/*
	 * A stop on record wins even over an attempt that ended by itself, since that may have been
	 * its effect: a parent whose children were cancelled under it exits too.
	 */
	if (stop->reason != REASON_NONE) {
		goes_on = stop->resume && ending.outcome.reason != REASON_LOST;
		ending.outcome = stopped_outcome(&ending.outcome, stop->reason);
		ending.plan.kind = ATTEMPT_WORK;
		ending.plan.cause = CAUSE_STEER;
		ending.suppress_notice = stop->suppress_notice;
		ending.by = stop->by;
		if (stop->resume && !goes_on)
			ending.outcome.reason = REASON_LOST;
	} else {
		goes_on = !final && plan_next(job, &ending, backoff, chance);
	}
	if (!goes_on)
		ending.plan = (struct plan){ 0 };
	if (!goes_on && ending.outcome.reason == REASON_NONE && job_steer_waits(job)) {
		ending.outcome.reason = REASON_AGENT;
		ending.outcome.fault = FAULT_OTHER;
		ending.outcome.error = "it answered without taking the message that it was sent";
	}
	return (struct event){ .type = goes_on ? EVENT_REQUEUED : EVENT_SETTLED, .ending = ending };
}

bool policy_stop(const struct job *job, struct stop stop, struct event *event)
{
	if (job_settled(job) || job_cancelled(job))
		return false;
	stop.resume = stop.resume && (job_steer_waits(job) || job->stop.resume);
	if (job_state(job) == STATE_RUNNING) {
		*event = (struct event){ .type = EVENT_STOP, .stop = stop };
		return true;
	}
	*event = (struct event){ .type = EVENT_SETTLED, .ending = ending_for(stop.reason) };
	event->ending.suppress_notice = stop.suppress_notice;
	event->ending.by = stop.by;
	event->ending.outcome = stopped_outcome(&event->ending.outcome, stop.reason);
	return !stop.resume;
}

/* What is left of a span that began at `since`; no more than all, even if the clock went back. */
static msec left_of(msec span, msec since, msec now)
{
	return now > since ? span - (now - since) : span;
}

msec policy_time_left(const struct job *job, msec now)
{
	msec started_at = job_last_turn(job)->started_at;

	return job->spec.timeout && started_at ? left_of(job->spec.timeout, started_at, now)
					       : NEVER;
}

msec policy_delay_left(const struct job *job, msec now)
{
	const struct attempt *last = job_last_attempt(job, job_last_turn(job));

	/* Start now if the clock went back: the delay would not shrink until it caught up. */
	return last && now >= last->ended_at ? left_of(job->plan.delay, last->ended_at, now) : 0;
}

msec policy_queue_left(const struct job *job, msec now)
{
	const struct turn *turn = job_last_turn(job);

	if (!job->spec.queue_timeout || turn->attempt_count)
		return NEVER;
	return left_of(job->spec.queue_timeout, turn->queued_at, now);
}

struct event policy_miss(const struct job *job, struct notice_id notice, const char *error,
			 const struct settings *settings, msec now, uint32_t chance)
{
	const struct delivery *delivery = notice_id_delivery(job, notice);
	struct event event = event_about(EVENT_DEAD, notice);

	event.delivery.error = error;
	if (left_of(settings->delivery.give_up, delivery->first_try, now) > 0) {
		event.type = EVENT_MISSED;
		event.delivery.next_try = now + policy_backoff(&settings->delivery.backoff,
							       delivery->misses + 1, chance);
	}
	return event;
}

msec policy_push_left(const struct delivery *delivery, const struct settings *settings, msec now)
{
	if (delivery->next_try <= now)
		return 0;
	return clock_earlier(delivery->next_try - now, settings->delivery.backoff.longest);
}
