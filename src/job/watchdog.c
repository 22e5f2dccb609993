#include "job/watchdog.h"

#include <string.h>

#include "base/text.h"

void watchdog_usage(struct watchdog *watchdog, msec now)
{
	watchdog->since = now;
	if (watchdog->paused_at)
		watchdog->paused_at = now;
}

void watchdog_progress(struct watchdog *watchdog, msec now)
{
	watchdog_usage(watchdog, now);
	watchdog->after_tool = watchdog->empty = false;
}

void watchdog_tool_ended(struct watchdog *watchdog, msec now)
{
	watchdog_progress(watchdog, now);
	watchdog->after_tool = true;
}

void watchdog_empty_message(struct watchdog *watchdog)
{
	watchdog->empty = watchdog->after_tool;
}

/*
 * Whether the call is errand's own wait, as an MCP tool or in a shell. A parent repeats that call
 * for as long as its jobs run, so it is not a loop.
 */
static bool is_own_wait(const char *name, const char *input)
{
	return (strstr(name, "errand") && strstr(name, "wait")) || strstr(input, "errand wait");
}

bool watchdog_call(struct watchdog *watchdog, const char *name, const char *input,
		   const char *output, size_t output_length)
{
	if (is_own_wait(name, input))
		return false;

	uint64_t call = text_hash(TEXT_HASH_START, name, strlen(name) + 1);

	call = text_hash(call, input, strlen(input) + 1);
	call = text_hash(call, output, output_length);
	watchdog->repeats = call == watchdog->last_call ? watchdog->repeats + 1 : 1;
	watchdog->last_call = call;
	return watchdog->loop && watchdog->repeats >= watchdog->loop;
}

void watchdog_pause(struct watchdog *watchdog, bool paused, msec now)
{
	if (watchdog->paused_at)
		watchdog->since += now - watchdog->paused_at;
	watchdog->paused_at = paused ? now : 0;
}

enum tier watchdog_check(const struct watchdog *watchdog, bool can_retry, msec now, msec *next)
{
	const struct stall *row = watchdog->open_tools || watchdog->silent ? &watchdog->quiet_stall
									   : &watchdog->stall;
	const msec retry = watchdog->empty && row->warn ? row->warn : row->retry;
	const msec limits[] = {
		[TIER_WARN] = row->warn,
		[TIER_RETRY] = can_retry ? retry : 0,
		[TIER_FAIL] = row->fail,
	};
	msec idle = (watchdog->paused_at ? watchdog->paused_at : now) - watchdog->since;
	enum tier reached = TIER_NONE;

	*next = NEVER;
	for (enum tier tier = TIER_WARN; tier <= TIER_FAIL; tier++) {
		/* If the keeper wakes after both limits have passed, retry before failing. */
		if (limits[tier] && idle >= limits[tier] && reached != TIER_RETRY)
			reached = tier;
		else if (limits[tier] > idle && !watchdog->paused_at)
			*next = clock_earlier(*next, watchdog->since + limits[tier]);
	}
	return reached;
}
