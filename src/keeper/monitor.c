#include "keeper/monitor.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "agent/driver/release.h"
#include "base/text.h"
#include "base/units.h"
#include "job/policy.h"

enum {
	ACTIVITY_LIMIT = 80,
	LONGEST_BACKOFF = 45 * SECOND, /* of a CLI's own; a longer sleep is the provider's wish */
	LONGEST_SLEEP = 5 * MINUTE     /* that a CLI is left to take before it tries again */
};

void monitor_request_stop(struct monitor *monitor, enum job_reason reason, const char *format, ...)
{
	struct buffer why = { 0 };
	va_list arguments;

	if (monitor->stop_reason != REASON_NONE)
		return;
	va_start(arguments, format);
	buffer_vprintf(&why, format, arguments);
	va_end(arguments);
	monitor->stop_reason = reason;
	monitor->why = arena_strdup(&monitor->arena, why.data);
	monitor->final = true;
	buffer_free(&why);
}

struct progress monitor_progress(const struct monitor *monitor)
{
	struct progress progress = monitor->reported;

	if (monitor->stream)
		usage_add(&progress.usage, &stream_state(monitor->stream)->usage);
	if (monitor->last_at > progress.last_at)
		progress.last_at = monitor->last_at;
	if (monitor->activity.length)
		progress.activity = monitor->activity.data;
	return progress;
}

static void check_budget(struct monitor *monitor)
{
	const struct job_spec *spec = monitor->spec;
	struct usage usage = monitor_progress(monitor).usage;

	usage_add(&usage, &monitor->spent);
	if (spec->max_cost && usage.cost > spec->max_cost)
		monitor_request_stop(monitor, REASON_BUDGET,
				     "it has spent %s, and --max-cost is %s",
				     units_cost(usage.cost).text, units_cost(spec->max_cost).text);
	if (spec->max_tool_calls && usage.tool_calls > spec->max_tool_calls)
		monitor_request_stop(monitor, REASON_BUDGET,
				     "it went past --max-tool-calls %" PRId64,
				     spec->max_tool_calls);
}

static void show_activity(struct monitor *monitor, const char *activity)
{
	monitor->changed = true;
	if (activity) {
		buffer_truncate(&monitor->activity, 0);
		text_add_clean(&monitor->activity, activity,
			       text_cut(activity, strlen(activity), ACTIVITY_LIMIT), false);
	}
}

static void note_activity(struct monitor *monitor, const char *activity)
{
	monitor->last_at = clock_wall();
	show_activity(monitor, activity);
}

static void note_progress(struct monitor *monitor, const char *activity)
{
	watchdog_progress(&monitor->watchdog, monitor->now);
	note_activity(monitor, activity);
}

static void check_loop(struct monitor *monitor, const struct stream_event *end)
{
	if (watchdog_call(&monitor->watchdog, end->name, end->input, end->text, end->length))
		monitor_request_stop(monitor, REASON_LOOP,
				     "it made the same call to %.*s %" PRId64
				     " times in a row, with the same output",
				     (int)text_cut(end->name, strlen(end->name), ACTIVITY_LIMIT),
				     end->name, monitor->watchdog.repeats);
}

/* A CLI that goes on retrying holds a slot, and keeps its job from falling back. */
static void stop_retrying(struct monitor *monitor)
{
	const char *error;

	if (monitor->stop_reason != REASON_NONE)
		return;
	monitor->fault = stream_retry_fault(monitor->stream, &error);
	monitor_request_stop(monitor, REASON_AGENT, "%s", error);
	monitor->final = false;
}

static void check_session(struct monitor *monitor, const char *session)
{
	if (!monitor->session || text_equal(session, monitor->session) ||
	    monitor->stop_reason != REASON_NONE)
		return;
	monitor->fault = FAULT_SESSION;
	monitor_request_stop(monitor, REASON_PROMPT,
			     "it began session %s instead of resuming %s; start a new job", session,
			     monitor->session);
}

static void on_event(void *context, const struct stream_event *event)
{
	struct monitor *monitor = context;

	switch (event->type) {
	case STREAM_SESSION:
		check_session(monitor, event->text);
		break;
	case STREAM_TAKEN:
		monitor->inputs_taken++;
		monitor->answered = false;
		break;
	case STREAM_TEXT:
		monitor->texts++;
		note_progress(monitor, "writing");
		break;
	case STREAM_THINKING:
		note_progress(monitor, "thinking");
		break;
	case STREAM_TOOL_START:
		note_progress(monitor, event->name);
		break;
	case STREAM_TOOL_OUTPUT:
		note_progress(monitor, NULL);
		break;
	case STREAM_TOOL_END:
		watchdog_tool_ended(&monitor->watchdog, monitor->now);
		note_activity(monitor, NULL);
		check_loop(monitor, event);
		break;
	case STREAM_USAGE:
		watchdog_usage(&monitor->watchdog, monitor->now);
		note_activity(monitor, NULL);
		break;
	case STREAM_EMPTY:
		watchdog_empty_message(&monitor->watchdog);
		break;
	case STREAM_FINAL:
		monitor->answered = monitor->changed = true;
		break;
	case STREAM_WARNING: /* mostly a retry: no progress, but it explains the wait */
		show_activity(monitor, event->text);
		break;
	}
}

void monitor_begin(struct monitor *monitor, const struct job *job, const struct driver *driver,
		   msec now)
{
	const struct job_spec *spec = &job->spec;
	bool work = job_last_attempt(job, job_last_turn(job))->kind == ATTEMPT_WORK;
	msec left = policy_time_left(job, clock_wall());

	*monitor = (struct monitor){
		.spec = spec,
		.local_cli = driver && spec->agent && !spec->launcher.count ? driver_traits(driver)
									    : NULL,
		.watchdog = { .stall = work ? spec->stall : spec->quiet_stall,
			      .quiet_stall = spec->quiet_stall,
			      .silent = driver && driver_traits(driver)->silent,
			      .loop = spec->loop,
			      .since = now },
		.spent = job_progress(job, job->turn_count, job->turn_count).usage,
		.session = job->conversing ? job->session : NULL,
		.now = now,
		.timeout_at = left == NEVER ? NEVER : now + left,
		.can_retry = work && policy_can_retry(job),
		.reported = { .usage = USAGE_UNKNOWN, .percent = UNKNOWN },
	};
	if (driver)
		monitor->stream = stream_new(driver, job->conversing ? &job->baseline : NULL,
					     on_event, monitor);
	if (driver && work && policy_asked_for_answer(job))
		stream_require_answer(monitor->stream);
}

void monitor_set_environment(struct monitor *monitor, const struct list *environment)
{
	monitor->environment = environment;

	/* An old CLI may ignore what it does not know, and so would not fail by itself. */
	if (monitor->local_cli && release_package_is_old(monitor->local_cli, environment))
		monitor_check_release(monitor);
}

void monitor_check_release(struct monitor *monitor)
{
	if (!monitor->local_cli || !monitor->environment || monitor->stop_reason != REASON_NONE)
		return;

	char *too_old =
		release_check(monitor->local_cli, monitor->environment, monitor->spec->directory);

	if (too_old) {
		monitor->fault = FAULT_OTHER;
		monitor_request_stop(monitor, REASON_AGENT, "%s", too_old);
	}
	free(too_old);
}

msec monitor_resets_at(const struct monitor *monitor)
{
	const struct stream_state *state = stream_state(monitor->stream);
	const char *zone = monitor->environment ? list_getenv(monitor->environment, "TZ") : NULL;

	if (monitor->wakes_at && !state->resets_at)
		return monitor->wakes_at;
	return stream_resets_at(monitor->stream, clock_wall(), zone);
}

void monitor_free(struct monitor *monitor)
{
	stream_free(monitor->stream);
	buffer_free(&monitor->activity);
	arena_free(&monitor->arena);
}

void monitor_stdout(struct monitor *monitor, const char *bytes, size_t length)
{
	if (!monitor->stream) {
		note_progress(monitor, NULL);
		return;
	}

	struct usage before = stream_state(monitor->stream)->usage;
	msec waited = stream_state(monitor->stream)->waits;

	if (length)
		stream_feed(monitor->stream, bytes, length);
	else
		stream_flush(monitor->stream);

	const struct stream_state *state = stream_state(monitor->stream);

	monitor->changed = monitor->changed || memcmp(&before, &state->usage, sizeof(before)) != 0;
	check_budget(monitor);
	if (state->waits != waited && monitor->stop_reason == REASON_NONE)
		monitor->wakes_at = state->waits ? clock_wall() + state->waits : 0;
	if (state->hopeless || state->waits > LONGEST_SLEEP)
		stop_retrying(monitor);
}

/* An agent's stderr is not progress: mostly it says that the CLI is retrying. */
void monitor_stderr(struct monitor *monitor)
{
	if (!monitor->stream)
		note_progress(monitor, NULL);
}

static void on_report(void *context, const struct progress_report *report)
{
	note_progress(context, report->tool);
	check_budget(context);
}

void monitor_reports(struct monitor *monitor, const struct spool *spool, job_id id,
		     const struct attempt *attempt)
{
	progress_read_reports(spool, id, attempt, &monitor->reports_read, &monitor->reported,
			      &monitor->arena, on_report, monitor);
}

msec monitor_check(struct monitor *monitor, bool paused)
{
	struct watchdog *watchdog = &monitor->watchdog;
	msec next;

	if (monitor->stream)
		watchdog->open_tools =
			stream_state(monitor->stream)->open_tools + monitor->announced_tools;
	watchdog_pause(watchdog, paused, monitor->now);

	enum tier tier = watchdog_check(watchdog, monitor->can_retry, monitor->now, &next);

	monitor->stale = tier != TIER_NONE;
	if (monitor->now >= monitor->timeout_at)
		monitor_request_stop(monitor, REASON_TIMEOUT, "it went past --timeout %s",
				     units_duration(monitor->spec->timeout).text);
	if (tier >= TIER_RETRY && monitor->wakes_at > clock_wall() + LONGEST_BACKOFF)
		stop_retrying(monitor);
	if (tier >= TIER_RETRY && monitor->stop_reason == REASON_NONE) {
		monitor_request_stop(monitor, REASON_STALLED, "no progress for %s%s",
				     units_duration(monitor->now - watchdog->since).text,
				     watchdog->empty ? ", since an empty message" : "");
		monitor->final = tier == TIER_FAIL;
	}
	return clock_earlier(next, monitor->timeout_at);
}
