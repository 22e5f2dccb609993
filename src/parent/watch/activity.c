#include "parent/watch/activity.h"

static void note_progress(struct activity *activity, bool idle)
{
	watchdog_progress(&activity->watchdog, activity->now);
	activity->idle = idle;
}

static void on_event(void *context, const struct stream_event *event)
{
	struct activity *activity = context;

	switch (event->type) {
	case STREAM_TAKEN:
	case STREAM_TEXT:
	case STREAM_THINKING:
	case STREAM_TOOL_START:
	case STREAM_TOOL_OUTPUT:
	case STREAM_TOOL_END:
		note_progress(activity, false);
		break;
	case STREAM_USAGE:
		note_progress(activity, activity->idle);
		break;
	case STREAM_FINAL:
		note_progress(activity, true);
		break;
	case STREAM_SESSION:
	case STREAM_EMPTY:
	case STREAM_WARNING:
		break;
	}
}

void activity_begin(struct activity *activity, struct stall stall, const struct driver *driver,
		    msec now)
{
	*activity = (struct activity){ .watchdog = { .stall = stall, .since = now }, .now = now };
	if (driver)
		activity->stream = stream_new(driver, NULL, on_event, activity);
}

void activity_free(struct activity *activity)
{
	stream_free(activity->stream);
	activity->stream = NULL;
}

void activity_stdout(struct activity *activity, const char *bytes, size_t length)
{
	/* A CLI prints events only when it is asked to. */
	if (activity->guessed && bytes[0] != '{')
		activity_free(activity);
	activity->guessed = false;
	if (activity->stream)
		stream_feed(activity->stream, bytes, length);
	else
		note_progress(activity, false);
}

/* A CLI that prints events uses stderr mostly to say that it is retrying, which is no progress. */
void activity_stderr(struct activity *activity)
{
	if (!activity->stream || activity->guessed)
		note_progress(activity, false);
}

void activity_hooks(struct activity *activity, const struct owner *owner)
{
	if (owner->active_at == activity->reported_at && owner->busy == activity->reported_busy)
		return;
	activity->reported_at = owner->active_at;
	activity->reported_busy = owner->busy;
	note_progress(activity, !owner->busy);
}

enum tier activity_check(struct activity *activity, bool excused, msec *next)
{
	watchdog_pause(&activity->watchdog, excused || activity->idle, activity->now);

	/*
	 * The watchdog fails a job only after a retry. A session is never retried, so first ask
	 * whether it has stalled for long enough to fail.
	 */
	if (watchdog_check(&activity->watchdog, false, activity->now, next) == TIER_FAIL)
		return TIER_FAIL;
	return watchdog_check(&activity->watchdog, true, activity->now, next);
}
