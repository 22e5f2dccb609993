/* The model and its policies, driven as a keeper, a runner and commands would, in any order. */

#include "check.h"
#include "job/policy.h"
#include "job/slots.h"
#include "job/watchdog.h"
#include "spool/format.h"

static const struct backoff backoff = { SECOND, MINUTE };
static const struct stall tiers = { 3 * MINUTE, 8 * MINUTE, 15 * MINUTE };
static const struct stall quiet_tiers = { 10 * MINUTE, 20 * MINUTE, 30 * MINUTE };
static char *models[] = { "p/first", "p/second", NULL };
static char *command[] = { "true", NULL };

struct world {
	msec now;
	struct job job;
	struct buffer record;
	struct watchdog watchdog;
	int64_t accepted, settlements;
	bool kept; /* a keeper lives, and has the job's slot */
};

/* Through the format, as record_append() does it. */
static void happen(struct world *world, struct event event)
{
	struct buffer line = { 0 };
	size_t whole;

	event.at = ++world->now;
	format_event(&line, &event);
	CHECK_NUMBER(format_fold(&world->job, &line, &whole), 0);
	buffer_add(&world->record, line.data, line.length);
	buffer_free(&line);
	world->settlements += event.type == EVENT_SETTLED;
	world->accepted +=
		event.type == EVENT_MESSAGE || (event.type == EVENT_QUEUED && event.mail.message);
}

static void begin(struct world *world, bool agent, int64_t retries, size_t model_count)
{
	struct job_spec spec = { .directory = "/",
				 .steerable = true,
				 .retries = retries,
				 .models = { models, model_count } };

	if (agent)
		spec.agent = spec.driver = "agent";
	else
		spec.argv = (struct list_view){ command, 1 };
	*world = (struct world){ .now = DAY, .job.id = 1 };
	happen(world, (struct event){ .type = EVENT_JOB, .spec = spec });
	happen(world, (struct event){ .type = EVENT_QUEUED, .mail.message = true });
}

static void end(struct world *world)
{
	job_free(&world->job);
	buffer_free(&world->record);
}

static void start(struct world *world)
{
	const struct job *job = &world->job;
	int64_t prompt = job_last_turn(job)->prompt,
		given = job->taken < prompt ? prompt : job->messages;

	happen(world,
	       (struct event){ .type = EVENT_STARTED, .start.taken = job->spec.agent ? 0 : given });
	world->watchdog = (struct watchdog){ .stall = tiers,
					     .quiet_stall = quiet_tiers,
					     .since = world->now };
	world->kept = true;
}

static void take(struct world *world)
{
	happen(world, (struct event){ .type = EVENT_HEARD,
				      .heard = { .session = "s", .taken = world->job.messages } });
}

static void conclude(struct world *world, enum job_reason reason, enum fault fault, bool final)
{
	struct ending ending = ending_for(fault ? fault_reason(fault) : reason);

	ending.outcome.fault = fault;
	ending.progress.last_at = world->job.conversing ? world->now : 0;

	struct event event = policy_conclude(&world->job, ending, final, &backoff, 0);

	world->accepted += event.ending.plan.cause == CAUSE_SCHEMA;
	happen(world, event);
	world->kept = false;
}

static void stop(struct world *world, enum job_reason reason, bool resume)
{
	struct event event;

	if (policy_stop(&world->job, (struct stop){ .reason = reason, .resume = resume }, &event))
		happen(world, event);
}

static void steer(struct world *world)
{
	const struct job *job = &world->job;

	if (job->stop.reason == REASON_NONE || job->stop.resume)
		happen(world,
		       (struct event){ .type = job_settled(job) ? EVENT_QUEUED : EVENT_MESSAGE,
				       .mail.message = true });
}

static void let_time_pass(struct world *world)
{
	msec next;

	world->now += (msec)check_random(10 * MINUTE);

	enum tier tier =
		watchdog_check(&world->watchdog, policy_can_retry(&world->job), world->now, &next);

	CHECK(next > world->now);
	if (tier >= TIER_RETRY) {
		bool stopped = world->job.stop.reason != REASON_NONE;

		conclude(world, REASON_STALLED, FAULT_NONE, tier == TIER_FAIL);
		CHECK(stopped || job_settled(&world->job) == (tier == TIER_FAIL));
	}
}

static void act_as_keeper(struct world *world)
{
	static const enum job_reason reasons[] = { REASON_NONE, REASON_NONE, REASON_EXIT,
						   REASON_SIGNAL, REASON_SCHEMA };
	const struct job *job = &world->job;

	switch (check_random(8)) {
	case 0:
	case 1:
		if (job->spec.agent)
			take(world);
		watchdog_progress(&world->watchdog, world->now);
		break;
	case 2:
	case 3:
		let_time_pass(world);
		break;
	case 4:
		conclude(world, REASON_NONE, (enum fault)(1 + check_random(FAULT_COUNT - 1)),
			 false);
		break;
	case 5:
		conclude(world, check_random(2) ? REASON_LOST : REASON_TIMEOUT, FAULT_NONE, true);
		break;
	default:
		if (job->spec.agent && !job_steer_waits(job))
			take(world);
		conclude(world, reasons[check_random(COUNT_OF(reasons))], FAULT_NONE, false);
	}
}

static void act_as_owner(struct world *world)
{
	switch (check_random(8)) {
	case 0:
		stop(world, REASON_CANCEL, false);
		break;
	case 1:
	case 2:
		stop(world, REASON_INTERRUPT, check_random(4) > 0);
		break;
	case 3:
		if (job_settled(&world->job))
			happen(world, (struct event){ .type = EVENT_QUEUED, .mail.message = true });
		break;
	default:
		steer(world);
	}
}

static void check_promises(const struct world *world)
{
	const struct job *job = &world->job;
	const struct turn *last = job_last_turn(job);

	/* Each turn settles once, and has a notice exactly if it has. */
	CHECK_NUMBER(world->settlements, job->turn_count - !job_settled(job));
	for (size_t i = 0; i < job->turn_count; i++)
		CHECK(turn_settled(&job->turns[i]) ==
		      (job->turns[i].delivery.state != DELIVERY_NONE));

	/* Every steer was taken, or still waits, or is listed by a turn that did not complete. */
	CHECK_NUMBER(job->messages, world->accepted);
	CHECK(job->taken <= job->messages);
	if (job_settled(job) && job_steer_waits(job)) {
		CHECK(job_state(job) != STATE_COMPLETED);
		CHECK(last->first_unread <=
		      (job->taken > last->prompt ? job->taken : last->prompt) + 1);
		CHECK_NUMBER(last->first_unread + last->unread_count - 1, job->messages);
	}

	/* A slot is held exactly while an attempt runs. */
	CHECK(world->kept == (job_state(job) == STATE_RUNNING));
	for (size_t i = 0; i < job->attempt_count; i++)
		CHECK((job->attempts[i].ended_at == 0) ==
		      (world->kept && i + 1 == job->attempt_count));
}

static void check_refolds_alike(const struct world *world)
{
	struct job again = { 0 };
	size_t whole;

	CHECK_NUMBER(format_fold(&again, &world->record, &whole), 0);
	CHECK_NUMBER(job_state(&again), job_state(&world->job));
	CHECK_NUMBER(again.attempt_count, world->job.attempt_count);
	CHECK_NUMBER(again.taken, world->job.taken);
	job_free(&again);
}

TEST(job_keeps_its_promises_in_any_order_of_events)
{
	size_t endings[STATE_COUNT] = { 0 };

	for (int round = 0; round < 1000; round++) {
		struct world world;

		begin(&world, check_random(2), (int64_t)check_random(3), check_random(3));
		for (int step = 0; step < 40; step++) {
			if (check_random(3) == 0)
				act_as_owner(&world);
			else if (job_state(&world.job) == STATE_QUEUED)
				start(&world);
			else if (world.kept)
				act_as_keeper(&world);
			check_promises(&world);
		}

		/* Left alone, it ends: every attempt that fails uses something up. */
		for (int attempts = 0; !job_settled(&world.job); attempts++) {
			CHECK(attempts < 8);
			if (!world.kept)
				start(&world);
			conclude(&world, REASON_STALLED, FAULT_NONE, false);
		}
		check_promises(&world);
		check_refolds_alike(&world);
		endings[job_state(&world.job)]++;
		end(&world);
	}
	for (enum job_state state = STATE_COMPLETED; state < STATE_COUNT; state++)
		CHECK(endings[state] > 0);
}

TEST(job_refuses_to_settle_or_be_delivered_twice)
{
	struct event settled = { .type = EVENT_SETTLED,
				 .at = 1,
				 .ending = ending_for(REASON_CANCEL) };
	struct event delivered = { .type = EVENT_DELIVERED, .at = 1, .delivery.turn = 1 };
	struct world world;

	begin(&world, false, 0, 0);
	CHECK_NUMBER(job_apply(&world.job, &delivered), -1);
	start(&world);
	conclude(&world, REASON_NONE, FAULT_NONE, false);
	CHECK_NUMBER(job_apply(&world.job, &settled), -1);
	CHECK_NUMBER(job_state(&world.job), STATE_COMPLETED);
	CHECK_NUMBER(job_apply(&world.job, &delivered), 0);
	CHECK_NUMBER(job_apply(&world.job, &delivered), -1);
	end(&world);
}

TEST(job_is_retried_by_the_class_of_its_fault)
{
	static const struct {
		enum fault fault;
		const char *models; /* tried, by their first letter */
		enum job_reason reason;
	} cases[] = {
		{ FAULT_RATE_LIMIT, "fffsss", REASON_AGENT },
		{ FAULT_OVERLOAD, "fffsss", REASON_AGENT },
		{ FAULT_NETWORK, "fffsss", REASON_AGENT },
		{ FAULT_KEY, "fs", REASON_AGENT },
		{ FAULT_QUOTA, "fs", REASON_AGENT },
		{ FAULT_MODEL, "fs", REASON_PROMPT },
		{ FAULT_TOO_LONG, "f", REASON_PROMPT },
		{ FAULT_OTHER, "f", REASON_AGENT },
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct buffer tried = { 0 };
		struct world world;

		begin(&world, true, 2, 2);
		while (!job_settled(&world.job)) {
			buffer_add_char(&tried, job_planned_model(&world.job)[2]);
			start(&world);
			conclude(&world, REASON_NONE, cases[i].fault, false);
		}
		CHECK_TEXT(tried.data, cases[i].models);
		CHECK_NUMBER(job_last_turn(&world.job)->outcome.reason, cases[i].reason);
		buffer_free(&tried);
		end(&world);
	}
}

TEST(job_goes_on_after_an_interrupt_only_with_a_steer)
{
	for (int steered = 0; steered < 2; steered++) {
		struct world world;

		begin(&world, true, 0, 0);
		start(&world);
		if (steered)
			steer(&world);
		stop(&world, REASON_INTERRUPT, true);
		conclude(&world, REASON_SIGNAL, FAULT_NONE, false);
		CHECK_NUMBER(job_state(&world.job), steered ? STATE_QUEUED : STATE_CANCELLED);
		end(&world);
	}
}

/* Ends the running attempt with a usage limit that is over in half an hour. */
static void meet_limit(struct world *world)
{
	struct ending ending = ending_for(REASON_AGENT);

	ending.at = world->now;
	ending.outcome.fault = FAULT_QUOTA;
	ending.outcome.resets_at = world->now + 30 * MINUTE;
	happen(world, policy_conclude(&world->job, ending, false, &backoff, 0));
	world->now += 45 * MINUTE;
}

TEST(job_may_wait_in_full_for_each_limit_that_follows_an_answer)
{
	for (int answered = 0; answered < 2; answered++) {
		struct world world;

		begin(&world, true, 0, 0);
		world.job.spec.wait_for_reset = HOUR;
		start(&world);
		meet_limit(&world);
		start(&world);
		if (answered) {
			take(&world);
			steer(&world);
			conclude(&world, REASON_NONE, FAULT_NONE, false);
			start(&world);
		}
		meet_limit(&world);
		CHECK_NUMBER(job_state(&world.job), answered ? STATE_QUEUED : STATE_FAILED);
		end(&world);
	}
}

TEST(job_that_is_cancelled_between_attempts_still_says_what_was_withheld)
{
	struct ending ending = ending_for(REASON_AGENT);
	struct world world;

	begin(&world, true, 1, 0);
	start(&world);
	ending.outcome.fault = FAULT_NETWORK;
	ending.outcome.denied = ending.outcome.withheld = (struct list_view){ command, 1 };
	happen(&world, policy_conclude(&world.job, ending, false, &backoff, 0));
	CHECK_NUMBER(job_state(&world.job), STATE_QUEUED);
	stop(&world, REASON_CANCEL, false);

	const struct outcome *outcome = &job_last_turn(&world.job)->outcome;

	CHECK(outcome->denied.count == 1 && outcome->withheld.count == 1);
	end(&world);
}

TEST(job_backoff_doubles_to_its_cap_with_jitter)
{
	static const struct backoff pushes = { 500, 30 * SECOND };
	static const msec waits[] = { 500, 1000, 2000, 4000, 8000, 16000, 30000, 30000 };

	for (size_t i = 0; i < COUNT_OF(waits); i++) {
		msec jittered =
			policy_backoff(&pushes, (int64_t)i + 1, (uint32_t)check_random(UINT32_MAX));

		CHECK_NUMBER(policy_backoff(&pushes, (int64_t)i + 1, 0), waits[i]);
		CHECK(jittered <= waits[i] && jittered >= waits[i] * 3 / 4);
	}
	CHECK_NUMBER(policy_backoff(&pushes, INT64_MAX, 0), 30000);
}

static enum tier tier_at(const struct watchdog *watchdog, bool can_retry, msec minutes)
{
	msec next;

	return watchdog_check(watchdog, can_retry, DAY + minutes * MINUTE, &next);
}

TEST(job_watchdog_climbs_its_tiers)
{
	struct watchdog watchdog = { .stall = tiers, .quiet_stall = quiet_tiers, .since = DAY };

	CHECK(tier_at(&watchdog, true, 2) == TIER_NONE && tier_at(&watchdog, true, 3) == TIER_WARN);
	CHECK(tier_at(&watchdog, true, 8) == TIER_RETRY &&
	      tier_at(&watchdog, true, 99) == TIER_RETRY);
	CHECK(tier_at(&watchdog, false, 14) == TIER_WARN &&
	      tier_at(&watchdog, false, 15) == TIER_FAIL);

	/* A healthy silence of a quarter of an hour is only warned of. */
	watchdog.silent = true;
	CHECK(tier_at(&watchdog, true, 9) == TIER_NONE &&
	      tier_at(&watchdog, true, 15) == TIER_WARN);
	watchdog.silent = false;
	watchdog.open_tools = 1;
	CHECK(tier_at(&watchdog, true, 19) == TIER_WARN &&
	      tier_at(&watchdog, false, 30) == TIER_FAIL);
}

TEST(job_watchdog_retries_early_only_for_an_empty_message_after_a_tool)
{
	struct watchdog watchdog = { .stall = tiers, .since = DAY };

	watchdog_empty_message(&watchdog);
	CHECK_NUMBER(tier_at(&watchdog, true, 3), TIER_WARN);
	watchdog_tool_ended(&watchdog, DAY);
	watchdog_empty_message(&watchdog);
	watchdog_usage(&watchdog, DAY);
	CHECK_NUMBER(tier_at(&watchdog, true, 3), TIER_RETRY);
	watchdog_progress(&watchdog, DAY);
	CHECK_NUMBER(tier_at(&watchdog, true, 3), TIER_WARN);
}

TEST(job_watchdog_stands_still_while_paused)
{
	struct watchdog watchdog = { .stall = tiers, .since = DAY };
	msec next;

	watchdog_pause(&watchdog, true, DAY + 2 * MINUTE);
	CHECK_NUMBER(watchdog_check(&watchdog, true, DAY + HOUR, &next), TIER_NONE);
	CHECK_NUMBER(next, NEVER);
	watchdog_pause(&watchdog, false, DAY + HOUR);
	CHECK(tier_at(&watchdog, true, 60) == TIER_NONE &&
	      tier_at(&watchdog, true, 61) == TIER_WARN);
}

TEST(job_watchdog_sees_a_loop_but_not_in_waiting)
{
	struct watchdog watchdog = { .loop = 20 };

	for (int i = 0; i < 50; i++) {
		CHECK(!watchdog_call(&watchdog, "mcp__errand__wait", "{}", "", 0));
		CHECK(!watchdog_call(&watchdog, "Bash", "errand wait 3", "", 0));
		CHECK(!watchdog_call(&watchdog, "Read", i % 2 ? "a" : "b", "", 0));
	}
	for (int i = 0; i < 50; i++)
		CHECK(!watchdog_call(&watchdog, "Read", "c", i % 2 ? "a" : "b", 1));
	for (int i = 1; i <= 20; i++)
		CHECK(watchdog_call(&watchdog, "Read", "c", "d", 1) == (i == 20));
}

TEST(job_slot_is_lent_only_to_descendants)
{
	static char *global[] = { LIMIT_GLOBAL, NULL };
	static job_id parent[] = { 1 };
	const struct settings settings = { .limits.global = 1 };
	const struct limits limits = { .settings = &settings };
	const struct slot_user child = { .id = 2,
					 .limits = { global, 1 },
					 .lineage = { parent, 1 } };
	const struct slot_user stranger = { .id = 3, .limits = { global, 1 } };
	struct slot_user running[] = { { .id = 1, .limits = { global, 1 } }, child };

	CHECK_TEXT(slots_blocker(&limits, running, 1, &child), LIMIT_GLOBAL);
	running[0].lending = true;
	CHECK_TEXT(slots_blocker(&limits, running, 1, &child), NULL);
	CHECK_TEXT(slots_blocker(&limits, running, 1, &stranger), LIMIT_GLOBAL);
	CHECK_TEXT(slots_blocker(&limits, running, 2, &child), LIMIT_GLOBAL);
	CHECK_NUMBER(slots_used(LIMIT_GLOBAL, running, 2, NULL), 1);
}
