#include "parent/pulse.h"

static void beat(struct pulse *pulse, bool idle)
{
	watchdog_progress(&pulse->watchdog, pulse->now);
	pulse->idle = idle;
}

static void hear(void *context, const struct stream_event *event)
{
	struct pulse *pulse = context;

	switch (event->type) {
	case STREAM_TAKEN:
	case STREAM_TEXT:
	case STREAM_THINKING:
	case STREAM_TOOL_START:
	case STREAM_TOOL_OUTPUT:
	case STREAM_TOOL_END:
		beat(pulse, false);
		break;
	case STREAM_USAGE:
		beat(pulse, pulse->idle);
		break;
	case STREAM_FINAL:
		beat(pulse, true);
		break;
	case STREAM_SESSION:
	case STREAM_EMPTY:
	case STREAM_WARNING:
		break;
	}
}

void pulse_begin(struct pulse *pulse, struct stall stall, const struct driver *driver, msec now)
{
	*pulse = (struct pulse){ .watchdog = { .stall = stall, .since = now }, .now = now };
	if (driver)
		pulse->stream = stream_new(driver, NULL, hear, pulse);
}

void pulse_free(struct pulse *pulse)
{
	if (pulse->stream)
		stream_free(pulse->stream);
	pulse->stream = NULL;
}

void pulse_stdout(struct pulse *pulse, const char *bytes, size_t length)
{
	/* A CLI prints events only when it is asked to. */
	if (pulse->guessed && bytes[0] != '{')
		pulse_free(pulse);
	pulse->guessed = false;
	if (pulse->stream)
		stream_feed(pulse->stream, bytes, length);
	else
		beat(pulse, false);
}

/* Beside its events, what a CLI says there is mostly that it is retrying. */
void pulse_stderr(struct pulse *pulse)
{
	if (!pulse->stream || pulse->guessed)
		beat(pulse, false);
}

void pulse_hooks(struct pulse *pulse, const struct owner *owner)
{
	if (owner->active_at == pulse->reported_at && owner->busy == pulse->reported_busy)
		return;
	pulse->reported_at = owner->active_at;
	pulse->reported_busy = owner->busy;
	beat(pulse, !owner->busy);
}

enum tier pulse_check(struct pulse *pulse, bool excused, msec *next)
{
	watchdog_pause(&pulse->watchdog, excused || pulse->idle, pulse->now);

	/* A job is owed its retry before it may fail; for a session that tier is only words. */
	if (watchdog_check(&pulse->watchdog, false, pulse->now, next) == TIER_FAIL)
		return TIER_FAIL;
	return watchdog_check(&pulse->watchdog, true, pulse->now, next);
}
