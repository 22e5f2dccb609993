#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
#include "base/log.h"
#include "base/text.h"
#include "cmd/table.h"
#include "parent/hook/hook.h"
#include "parent/hook/plugin.h"

enum {
	EXIT_WAKE = 2,
	EVENT_LIMIT = 64 * 1024 * 1024,
	LOCK_TIMEOUT = SECOND
};

static int read_event(struct hook *hook)
{
	struct buffer input = { 0 };
	int status;

	if (file_read_all(STDIN_FILENO, &input, EVENT_LIMIT) < 0)
		status = errno == EFBIG ? error_set("the event is over the limit of 64 MiB")
					: error_system("cannot read the event");
	else if ((status = json_parse(buffer_text(&input), input.length, &hook->event)) < 0)
		error_wrap("the event on stdin");
	buffer_free(&input);
	if (status == 0 && !(hook->name = json_get_text(hook->event, "hook_event_name")))
		return error_set("the event has no hook_event_name; see errand-parents(7)");
	return status;
}

/* Returns the exit status, or -1. */
static int serve(struct hook *hook, const struct call *call)
{
	struct caller *caller = hook->caller;
	bool plugin = call_has(call, "plugin"), wake = call_has(call, "wake");

	hook->kind =
		plugin ? plugin_event_kind(hook->name) : agent_cli_hook_kind(hook->cli, hook->name);
	hook->subagent = json_get_text(hook->event, "agent_id") ||
			 json_object_get_boolean(json_get(hook->event, "subagent"));
	if (!wake)
		caller->spool.lock_timeout = LOCK_TIMEOUT;
	if (hook_identify(hook, call_has(call, "owner") || getenv("ERRAND_OWNER")) < 0)
		return -1;
	if (plugin)
		return plugin_respond(hook);
	if (!caller->owner || hook->process.guest)
		return 0;
	if (!wake)
		return hook_respond(hook) < 0 ? -1 : 0;

	int woken = hook_wake(hook);

	return woken > 0 ? EXIT_WAKE : woken;
}

static int check_usage(const struct call *call, const struct agent_cli *cli)
{
	const char *name = call->operands.items[0], *protocol = call_text(call, "plugin");

	if (protocol && !(cli && cli->plugin_file))
		return error_set("there is no plugin for '%s'; use omp, opencode or pi", name);
	if (protocol && !text_equal(protocol, PLUGIN_PROTOCOL))
		return error_set("the plugin was written by another version of errand");
	if (!protocol && !(cli && cli->hooks.file))
		return error_set("there are no hooks for '%s'; use claude, codex or gemini", name);
	if (call_has(call, "wake") && !cli->hooks.wakes)
		return call_misuse(call, "a hook cannot wake %s", name);
	if (isatty(STDIN_FILENO))
		return error_set("this is for %s to run, with an event on stdin; see errand setup",
				 name);
	return 0;
}

static int run(struct call *call)
{
	struct hook hook = { .caller = &call->caller,
			     .cli = agent_cli_find(call->operands.items[0]) };

	if (check_usage(call, hook.cli) < 0)
		return -1;

	int status = read_event(&hook);

	if (status == 0) {
		status = caller_open(hook.caller, call_text(call, "owner")) < 0
				 ? -1
				 : serve(&hook, call);
		caller_close(hook.caller);
	}
	json_object_put(hook.event);
	if (status >= 0 || call_has(call, "plugin"))
		return status;

	/* A CLI may take any failure of a hook as a veto. */
	log_error();
	return 0;
}

static const struct flag flags[] = {
	{ "wake", 0, VALUE_NONE, NULL, "wait for a result, and wake an idle claude with it" },
	{ "plugin", 0, VALUE_TEXT, "VERSION", "answer errand's plugin for omp, opencode or pi" },
	{ 0 },
};

const struct command hook_command = {
	.name = "hook",
	.synopsis = "claude|codex|gemini [OPTION...]",
	.summary = "Answer an agent CLI's hook with the results that it has not had",
	.flags = flags,
	.least = 1,
	.most = 1,
	.operand = VALUE_CHOICE,
	.no_spool = true,
	.run = run,
};
