#include "parent/hook/plugin.h"

#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "delivery/report.h"
#include "os/process.h"
#include "parent/presence.h"

enum {
	EXIT_WITHIN = 10 * SECOND
};

/*
 * Mode says that the conversation has become read-only, or is no longer. Stop comes before a turn
 * ends, and Idle after. Exit is an End that counts only if the CLI then exits.
 */
static const struct hook_event events[] = {
	{ .name = "Start", .kind = HOOK_START }, { .name = "Step", .kind = HOOK_WORK },
	{ .name = "Mode", .kind = HOOK_TOOL },	 { .name = "Stop", .kind = HOOK_STOP },
	{ .name = "Idle", .kind = HOOK_IDLE },	 { .name = "Compact", .kind = HOOK_COMPACT },
	{ .name = "End", .kind = HOOK_END },	 { .name = "Exit", .kind = HOOK_END },
};

enum hook_kind plugin_event_kind(const char *name)
{
	for (size_t i = 0; i < COUNT_OF(events); i++)
		if (text_equal(events[i].name, name))
			return events[i].kind;
	return HOOK_OTHER;
}

static bool is_set(const struct hook *hook, const char *key)
{
	return json_object_get_boolean(json_get(hook->event, key));
}

/* A subagent has results of its own only if it is an owner of its own. */
static bool takes_results(const struct hook *hook)
{
	return hook->caller->owner && !hook->process.guest && (hook->by_session || !hook->subagent);
}

static bool wakes(const struct hook *hook)
{
	return !hook->caller->inside.id && !is_set(hook, "headless");
}

static int on_step(const struct hook *hook, struct buffer *text)
{
	struct caller *caller = hook->caller;

	/* A subagent's late result goes to its parent, so the subagent itself is told to wait. */
	if (presence_mark_woken(caller, wakes(hook) && !hook->subagent) < 0 ||
	    presence_mark_read_only(caller, is_set(hook, "read_only")) < 0 ||
	    presence_mark_busy(caller, true) < 0)
		return -1;
	if (!presence_is_compacted(caller))
		return 0;
	if (report_history(text, caller,
			   (struct room){ .bytes = hook->cli->limits.hook_bytes / 2 }) < 0)
		return -1;
	return presence_mark_compacted(caller, false);
}

static int on_stop(const struct hook *hook, struct buffer *text)
{
	struct report report = { .tools = true,
				 .unasked = true,
				 .ending = true,
				 .room = { .bytes = hook->cli->limits.hook_bytes } };
	job_id newest = is_set(hook, "headless") && !hook->subagent
				? presence_needs_warning(hook->caller)
				: 0;

	if (!newest)
		return 0;
	return report_write(text, hook->caller, report, EXTENT_OPEN) < 0
		       ? -1
		       : presence_mark_warned(hook->caller, newest);
}

static int act(const struct hook *hook, struct buffer *text)
{
	struct caller *caller = hook->caller;

	switch (hook->kind) {
	case HOOK_START:
		return hook_start(hook);
	case HOOK_WORK:
		return on_step(hook, text);
	case HOOK_TOOL:
		return presence_mark_read_only(caller, is_set(hook, "read_only"));
	case HOOK_STOP:
		return on_stop(hook, text);
	case HOOK_IDLE:
		return presence_mark_busy(caller, false) < 0
			       ? -1
			       : presence_mark_read_only(caller, false);
	case HOOK_COMPACT:
		return presence_mark_compacted(caller, true);
	case HOOK_END:
		return text_equal(hook->name, "End") ? hook_end(hook) : 0;
	case HOOK_INTERRUPT:
	case HOOK_OTHER:
		break;
	}
	return 0;
}

static int answer(const struct hook *hook, const struct buffer *text)
{
	json_object *object = json_new_object();
	struct buffer line = { 0 };

	json_set_text(object, "owner", takes_results(hook) ? hook->caller->owner : NULL);
	json_set_bool(object, "wakes", wakes(hook));
	json_set_count(object, "max_bytes", (int64_t)hook->cli->limits.hook_bytes);
	json_set_text(object, "text", buffer_text(text));
	json_print_line(&line, object);

	int status = file_write_all(STDOUT_FILENO, line.data, line.length);

	buffer_free(&line);
	return status < 0 ? error_system("cannot write to the plugin") : 0;
}

/* opencode unloads its plugins both when it exits and when it reloads its settings. */
static int end_if_cli_exits(const struct hook *hook, int cli)
{
	struct pollfd exited = { cli, POLLIN, 0 };
	msec deadline = clock_steady() + EXIT_WITHIN;

	while (!exited.revents && clock_steady() < deadline)
		clock_poll(&exited, 1, deadline);
	return exited.revents ? hook_end(hook) : 0;
}

int plugin_respond(const struct hook *hook)
{
	bool exiting = text_equal(hook->name, "Exit") && takes_results(hook);
	int cli = exiting ? process_open(getppid()) : -1;
	struct buffer text = { 0 };
	int status = takes_results(hook) ? act(hook, &text) : 0;

	if (status == 0)
		status = answer(hook, &text);
	if (status == 0 && cli >= 0)
		status = end_if_cli_exits(hook, cli);
	file_close(&cli);
	buffer_free(&text);
	return status;
}
