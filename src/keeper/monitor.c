#include "keeper/monitor.h"

#include <stdarg.h>
#include <string.h>

#include "base/text.h"
#include "base/units.h"
#include "job/policy.h"

enum {
	ACTIVITY_LIMIT = 80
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

static void note(struct monitor *monitor, const char *activity)
{
	monitor->last_at = clock_wall();
	monitor->changed = true;
	if (activity) {
		buffer_truncate(&monitor->activity, 0);
		text_add_clean(&monitor->activity, activity,
			       text_cut(activity, strlen(activity), ACTIVITY_LIMIT), false);
	}
}

static void progressed(struct monitor *monitor, const char *activity)
{
	watchdog_progress(&monitor->watchdog, monitor->now);
	note(monitor, activity);
}

static void called(struct monitor *monitor, const char *name, const char *input, size_t length)
{
	progressed(monitor, name);
	if (watchdog_call(&monitor->watchdog, name, input, length))
		monitor_request_stop(monitor, REASON_LOOP,
				     "it made the same call to %s %" PRId64 " times in a row",
				     monitor->activity.data, monitor->watchdog.repeats);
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

static void hear(void *context, const struct stream_event *event)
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
		progressed(monitor, "writing");
		break;
	case STREAM_THINKING:
		progressed(monitor, "thinking");
		break;
	case STREAM_TOOL_START:
		called(monitor, event->name, event->text, event->length);
		break;
	case STREAM_TOOL_OUTPUT:
		progressed(monitor, NULL);
		break;
	case STREAM_TOOL_END:
		watchdog_tool_ended(&monitor->watchdog, monitor->now);
		note(monitor, NULL);
		break;
	case STREAM_USAGE:
		watchdog_usage(&monitor->watchdog, monitor->now);
		note(monitor, NULL);
		break;
	case STREAM_EMPTY:
		watchdog_empty_message(&monitor->watchdog);
		break;
	case STREAM_FINAL:
		monitor->answered = monitor->changed = true;
		break;
	case STREAM_WARNING:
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
		monitor->stream =
			stream_new(driver, job->conversing ? &job->baseline : NULL, hear, monitor);
}

void monitor_set_environment(struct monitor *monitor, const struct list *environment)
{
	monitor->environment = environment;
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
		progressed(monitor, NULL);
		return;
	}

	struct usage before = stream_state(monitor->stream)->usage;

	if (length)
		stream_feed(monitor->stream, bytes, length);
	else
		stream_flush(monitor->stream);

	const struct stream_state *state = stream_state(monitor->stream);

	monitor->changed = monitor->changed || memcmp(&before, &state->usage, sizeof(before)) != 0;
	check_budget(monitor);
}

/* What an agent's CLI says there is mostly that it is retrying. */
void monitor_stderr(struct monitor *monitor)
{
	if (!monitor->stream)
		progressed(monitor, NULL);
}

static void reported(void *context, const struct progress_report *report)
{
	if (report->tool)
		called(context, report->tool, "", 0);
	else
		progressed(context, NULL);
	check_budget(context);
}

void monitor_reports(struct monitor *monitor, const struct spool *spool, job_id id,
		     const struct attempt *attempt)
{
	progress_read_reports(spool, id, attempt, &monitor->reports_read, &monitor->reported,
			      &monitor->arena, reported, monitor);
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

	monitor->stale = tier != TIER_WELL;
	if (monitor->now >= monitor->timeout_at)
		monitor_request_stop(monitor, REASON_TIMEOUT, "it went past --timeout %s",
				     units_duration(monitor->spec->timeout).text);
	if (tier >= TIER_RETRY && monitor->stop_reason == REASON_NONE) {
		monitor_request_stop(monitor, REASON_STALLED, "no progress for %s%s",
				     units_duration(monitor->now - watchdog->since).text,
				     watchdog->empty ? ", since an empty message" : "");
		monitor->final = tier == TIER_FAIL;
	}
	return clock_earlier(next, monitor->timeout_at);
}
