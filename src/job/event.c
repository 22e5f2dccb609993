#include "job/event.h"

#include "base/error.h"

const char *const event_names[EVENT_COUNT] = {
	[EVENT_JOB] = "job",
	[EVENT_QUEUED] = "queued",
	[EVENT_MESSAGE] = "message",
	[EVENT_STARTED] = "started",
	[EVENT_HEARD] = "heard",
	[EVENT_STALE] = "stale",
	[EVENT_FRESH] = "fresh",
	[EVENT_STOP] = "stop",
	[EVENT_REQUEUED] = "requeued",
	[EVENT_SETTLED] = "settled",
	[EVENT_ERASED] = "erased",
	[EVENT_ASKED] = "asked",
	[EVENT_ANSWERED] = "answered",
	[EVENT_PUSH] = "push",
	[EVENT_MISSED] = "missed",
	[EVENT_DEAD] = "dead",
	[EVENT_DELIVERED] = "delivered",
	[EVENT_REDELIVER] = "redeliver",
};

enum phase {
	/* Of a job. */
	PHASE_BLANK,
	PHASE_DESCRIBED,
	PHASE_QUEUED,
	PHASE_RUNNING,
	PHASE_SETTLED,

	/* Of its questions. */
	PHASE_CANNOT_ASK,
	PHASE_MAY_ASK,
	PHASE_ASKING,

	/* Of each of its notices. */
	PHASE_NO_NOTICE,
	PHASE_PENDING,
	PHASE_DEAD,
	PHASE_DONE,
	PHASE_COUNT
};

typedef void transition(struct job *job, const struct event *event);

static struct attempt *running_attempt(const struct job *job)
{
	return job_last_attempt(job, job_last_turn(job));
}

static struct delivery *delivery_of(const struct job *job, const struct event *event)
{
	return notice_id_delivery(job, (struct notice_id){ job->id, (size_t)event->delivery.turn,
							   (size_t)event->delivery.question });
}

static void describe(struct job *job, const struct event *event)
{
	job->spec = event->spec;
	job->first_driver = event->spec.driver;
	job->created_at = event->at;
	job->baseline = USAGE_UNKNOWN;
}

static void revise(struct job *job, const struct revision *revision)
{
	struct job_spec *spec = &job->spec;

	if (revision->models.count) {
		spec->models = revision->models;
		job->plan.model = 0;
	}
	if (revision->access)
		spec->access = revision->access;
	if (revision->check)
		spec->check = revision->check;
	if (revision->login)
		spec->login = revision->login;
	if (revision->group_cost)
		spec->group.max_cost = revision->group_cost;
	if (revision->group_tokens)
		spec->group.max_tokens = revision->group_tokens;
}

static void begin_turn(struct job *job, const struct event *event)
{
	job->messages += event->mail.message;
	*APPEND(job->turns, job->turn_count) = (struct turn){
		.queued_at = event->at,
		.outcome = { .state = STATE_QUEUED, .exit_code = UNKNOWN, .signal = UNKNOWN },
		.first_attempt = job->attempt_count,
		.prompt = job->messages,
	};
	job->stop = (struct stop){ 0 };
	/*
	 * A session stays with the fallback model that it was begun on. Without one, start again
	 * from the first model.
	 */
	job->plan = (struct plan){ .model = job->conversing ? job->plan.model : 0,
				   .fallback = job->plan.fallback };
	revise(job, &event->mail.revision);
	job->erased = false;
}

static void add_message(struct job *job, const struct event *event)
{
	(void)event;
	job->messages++;
}

static void take_messages(struct job *job, int64_t taken)
{
	if (taken > job->taken && taken <= job->messages)
		job->taken = taken;
}

static void begin_attempt(struct job *job, const struct event *event)
{
	struct turn *turn = job_last_turn(job);
	bool work = event->start.kind == ATTEMPT_WORK;

	turn->outcome.state = STATE_RUNNING;
	if (turn->attempt_count++ == 0)
		turn->started_at = event->at;
	*APPEND(job->attempts, job->attempt_count) = (struct attempt){
		.turn = (int64_t)job->turn_count,
		.number = (int64_t)turn->attempt_count,
		.kind = event->start.kind,
		.cause = work ? job->plan.cause : CAUSE_FIRST,
		.driver = work ? job->spec.driver : NULL,
		.model = work ? job_planned_model(job) : NULL,
		.session = work && job->conversing ? job->session : NULL,
		.pid = event->start.pid,
		.keeper_pid = event->start.keeper_pid,
		.stamp = event->start.stamp,
		.token = event->start.token,
		.taken_before = job->taken,
		.resumed = job->conversing,
		.started_at = event->at,
		.outcome = { .state = STATE_RUNNING, .exit_code = UNKNOWN, .signal = UNKNOWN },
		.progress = { .usage = USAGE_UNKNOWN, .percent = UNKNOWN },
	};
	take_messages(job, event->start.taken);
}

static void note_heard(struct job *job, const struct event *event)
{
	struct attempt *attempt = running_attempt(job);

	if (event->heard.session)
		job->session = attempt->session = event->heard.session;
	if (!attempt->model)
		attempt->model = event->heard.model;
	take_messages(job, event->heard.taken);
	if (job->spec.agent && attempt->session && job->taken > attempt->taken_before)
		job->conversing = true;
}

static void mark_stale(struct job *job, const struct event *event)
{
	job->stale = event->type == EVENT_STALE;
}

static void ask(struct job *job, const struct event *event)
{
	struct question *question = APPEND(job->questions, job->question_count);

	*question = event->question;
	question->turn = job->turn_count;
	question->asked_at = event->at;
	question->delivery = (struct delivery){ .state = DELIVERY_PENDING };
}

/* Nobody needs to be told of a question that can no longer be answered. */
static void close_question(struct job *job, enum question_state state, const char *text,
			   const char *by)
{
	struct question *question = job_open_question(job);

	if (!question)
		return;
	question->state = state;
	question->answer = text;
	if (delivery_is_due(&question->delivery))
		question->delivery = (struct delivery){ .state = DELIVERY_SUPPRESSED, .to = by };
}

static void answer(struct job *job, const struct event *event)
{
	close_question(job, event->answer.state, event->answer.text, event->answer.by);
}

/* Once a job is cancelled, later requests change nothing. An interrupt can be replaced. */
static void request_stop(struct job *job, const struct event *event)
{
	close_question(job, QUESTION_WITHDRAWN, NULL, NULL);
	if (!job_cancelled(job))
		job->stop = event->stop;
}

static void end_attempt(struct job *job, const struct event *event)
{
	struct attempt *attempt = running_attempt(job);
	struct check *check = &job_last_turn(job)->outcome.check;
	const struct check *ran = &event->ending.outcome.check;

	attempt->ended_at = event->at;
	attempt->outcome = event->ending.outcome;
	attempt->outcome.state = reason_state(attempt->outcome.reason);
	attempt->progress = event->ending.progress;
	attempt->stdout_size = event->ending.stdout_size;
	attempt->stderr_size = event->ending.stderr_size;
	if (ran->status != CHECK_NONE)
		*check = (struct check){ ran->status, check->rounds + 1, ran->output };
	if (attempt->kind == ATTEMPT_WORK)
		job->baseline = event->ending.baseline;
	job->stale = false;
	close_question(job, QUESTION_WITHDRAWN, NULL, NULL);
}

/*
 * The session, the models and the arguments all belong to the CLI that is given up. The next CLI
 * has taken no message yet, and its session counts as resumable only once it has.
 */
static void change_driver(struct job *job, int64_t fallback)
{
	if (fallback < 1 || (size_t)fallback > job->spec.fallbacks.count)
		return;
	job->spec.driver = job->spec.fallbacks.items[fallback - 1];
	job->spec.models = job->spec.extra_args = (struct list_view){ 0 };
	job->session = NULL;
	job->conversing = false;
	job->taken = 0;
	job->baseline = USAGE_UNKNOWN;
}

static void requeue(struct job *job, const struct event *event)
{
	const struct attempt *attempt = running_attempt(job);

	end_attempt(job, event);
	if (event->ending.again) {
		job->taken = attempt->taken_before;
		job->conversing = attempt->resumed;
	}
	job->messages += ending_adds_message(job, event);
	if (event->ending.plan.fallback != job->plan.fallback)
		change_driver(job, event->ending.plan.fallback);
	job->plan = event->ending.plan;
	job->stop = (struct stop){ 0 };
	job_last_turn(job)->outcome.state = STATE_QUEUED;
}

/* A turn that ends in a check, or between attempts, keeps what its earlier attempts found. */
static struct outcome outcome_of_turn(const struct job *job, struct outcome outcome)
{
	const struct turn *turn = job_last_turn(job);
	const struct attempt *work = job_last_work(job, turn);

	outcome.state = reason_state(outcome.reason);
	outcome.check = turn->outcome.check;
	if (work) {
		outcome.cut = work->outcome.cut;
		outcome.structured = work->outcome.structured;
		outcome.structured_error = work->outcome.structured_error;
		outcome.denied = work->outcome.denied;
		outcome.withheld = work->outcome.withheld;
	}
	for (size_t i = job->attempt_count; i-- > 0 && !outcome.work.base && !outcome.diffstat;) {
		outcome.work = job->attempts[i].outcome.work;
		outcome.diffstat = job->attempts[i].outcome.diffstat;
	}
	return outcome;
}

/* Ends the turn, and makes its notice pending. */
static void settle(struct job *job, const struct event *event)
{
	struct turn *turn = job_last_turn(job);
	const struct ending *ending = &event->ending;
	int64_t read = job->taken > turn->prompt ? job->taken : turn->prompt;

	turn->ended_at = event->at;
	turn->outcome = outcome_of_turn(job, ending->outcome);
	turn->first_unread = read + 1;
	turn->unread_count = job->messages - read;
	turn->delivery.state = ending->suppress_notice ? DELIVERY_SUPPRESSED : DELIVERY_PENDING;
	turn->delivery.to = ending->by;
	if (turn->outcome.state == STATE_CANCELLED)
		job->stop = (struct stop){ ending->outcome.reason, false, ending->suppress_notice,
					   ending->by };

	/* Drop a prompt that cannot succeed, or every later turn would send it again. */
	if (ending->outcome.fault == FAULT_TOO_LONG || ending->outcome.fault == FAULT_REFUSED)
		take_messages(job, turn->prompt);
}

static void finish(struct job *job, const struct event *event)
{
	end_attempt(job, event);
	settle(job, event);
}

static void erase(struct job *job, const struct event *event)
{
	(void)event;
	job->erased = true;
}

static void begin_push(struct job *job, const struct event *event)
{
	struct delivery *delivery = delivery_of(job, event);

	delivery->pushing = true;
	delivery->tries++;
	if (!delivery->first_try)
		delivery->first_try = event->at;
}

static void note_failed_push(struct job *job, const struct event *event)
{
	struct delivery *delivery = delivery_of(job, event);

	delivery->state = event->type == EVENT_DEAD ? DELIVERY_DEAD : DELIVERY_PENDING;
	delivery->pushing = false;
	delivery->misses++;
	delivery->last_error = event->delivery.error;
	delivery->next_try = event->delivery.next_try;
}

static void deliver(struct job *job, const struct event *event)
{
	struct delivery *delivery = delivery_of(job, event);

	delivery->state = DELIVERY_DELIVERED;
	delivery->pushing = false;
	delivery->next_try = 0;
	delivery->to = event->delivery.to;
	delivery->route = event->delivery.route;
}

static void redeliver(struct job *job, const struct event *event)
{
	struct delivery *delivery = delivery_of(job, event);

	delivery->state = DELIVERY_PENDING;
	delivery->misses = 0;
	delivery->first_try = delivery->next_try = 0;
}

/* An event that has no entry for a phase is refused in that phase. */
static transition *const transitions[PHASE_COUNT][EVENT_COUNT] = {
	[PHASE_BLANK][EVENT_JOB] = describe,

	[PHASE_DESCRIBED][EVENT_QUEUED] = begin_turn,

	[PHASE_QUEUED][EVENT_MESSAGE] = add_message,
	[PHASE_QUEUED][EVENT_STARTED] = begin_attempt,
	[PHASE_QUEUED][EVENT_SETTLED] = settle,

	[PHASE_RUNNING][EVENT_MESSAGE] = add_message,
	[PHASE_RUNNING][EVENT_HEARD] = note_heard,
	[PHASE_RUNNING][EVENT_STALE] = mark_stale,
	[PHASE_RUNNING][EVENT_FRESH] = mark_stale,
	[PHASE_RUNNING][EVENT_STOP] = request_stop,
	[PHASE_RUNNING][EVENT_REQUEUED] = requeue,
	[PHASE_RUNNING][EVENT_SETTLED] = finish,

	[PHASE_SETTLED][EVENT_QUEUED] = begin_turn,
	[PHASE_SETTLED][EVENT_ERASED] = erase,

	[PHASE_MAY_ASK][EVENT_ASKED] = ask,
	[PHASE_ASKING][EVENT_ANSWERED] = answer,

	[PHASE_PENDING][EVENT_PUSH] = begin_push,
	[PHASE_PENDING][EVENT_MISSED] = note_failed_push,
	[PHASE_PENDING][EVENT_DEAD] = note_failed_push,
	[PHASE_PENDING][EVENT_DELIVERED] = deliver,
	[PHASE_PENDING][EVENT_REDELIVER] = redeliver,

	[PHASE_DEAD][EVENT_DELIVERED] = deliver,
	[PHASE_DEAD][EVENT_REDELIVER] = redeliver,
};

static enum phase notice_phase(const struct delivery *delivery)
{
	static const enum phase phases[DELIVERY_COUNT] = {
		[DELIVERY_NONE] = PHASE_NO_NOTICE,  [DELIVERY_PENDING] = PHASE_PENDING,
		[DELIVERY_DEAD] = PHASE_DEAD,	    [DELIVERY_DELIVERED] = PHASE_DONE,
		[DELIVERY_SUPPRESSED] = PHASE_DONE,
	};

	return delivery ? phases[delivery->state] : PHASE_NO_NOTICE;
}

static enum phase question_phase(const struct job *job)
{
	if (job_open_question(job))
		return PHASE_ASKING;
	return job_state(job) == STATE_RUNNING && job->stop.reason == REASON_NONE
		       ? PHASE_MAY_ASK
		       : PHASE_CANNOT_ASK;
}

static enum phase job_phase(const struct job *job)
{
	switch (job_state(job)) {
	case STATE_NONE:
		return job->created_at ? PHASE_DESCRIBED : PHASE_BLANK;
	case STATE_QUEUED:
		return PHASE_QUEUED;
	case STATE_RUNNING:
		return PHASE_RUNNING;
	default:
		return PHASE_SETTLED;
	}
}

static enum phase phase_for(const struct job *job, const struct event *event)
{
	if (event->type >= EVENT_PUSH)
		return notice_phase(delivery_of(job, event));
	return event->type >= EVENT_ASKED ? question_phase(job) : job_phase(job);
}

int job_apply(struct job *job, const struct event *event)
{
	transition *step = transitions[phase_for(job, event)][event->type];

	if (!step)
		return error_set("'%s' cannot happen at that point", event_names[event->type]);
	step(job, event);
	return 0;
}

bool ending_adds_message(const struct job *job, const struct event *event)
{
	const struct plan *plan = &event->ending.plan;

	/* A setup passes on the plan that it was given, whose message has been added already. */
	return event->type == EVENT_REQUEUED && running_attempt(job)->kind != ATTEMPT_SETUP &&
	       (plan->cause == CAUSE_SCHEMA || plan->cause == CAUSE_CHECK);
}

struct event event_about(enum event_type type, struct notice_id notice)
{
	return (struct event){ .type = type,
			       .delivery = { .turn = (int64_t)notice.turn,
					     .question = (int64_t)notice.question } };
}

struct ending ending_for(enum job_reason reason)
{
	return (struct ending){
		.outcome = { .reason = reason, .exit_code = UNKNOWN, .signal = UNKNOWN },
		.progress = { .usage = USAGE_UNKNOWN, .percent = UNKNOWN },
		.baseline = USAGE_UNKNOWN,
	};
}
