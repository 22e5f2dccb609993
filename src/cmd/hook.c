#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "agent/cli/agent_cli.h"
#include "base/file.h"
#include "base/log.h"
#include "base/text.h"
#include "caller/agent_process.h"
#include "cmd/table.h"
#include "ops/owners.h"
#include "parent/hook/reply.h"
#include "parent/hook/waker.h"
#include "parent/presence.h"
#include "spool/owner.h"

enum {
	EXIT_WAKE = 2,
	EVENT_LIMIT = 64 * 1024 * 1024,
	LOCK_TIMEOUT = SECOND /* claude gives the hooks at its end a second and a half */
};

struct hook {
	struct caller *caller;
	const struct agent_cli *cli;
	json_object *event;
	const char *name; /* of the event */
	struct agent_process process;
	bool by_session; /* the owner is this conversation, and no later one */
};

static bool says(const struct hook *hook, const char *key, const char *value)
{
	return text_equal(json_get_text(hook->event, key), value);
}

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

/* The event's session id is the only name of a codex thread, or of a session just cleared. */
static int identify(struct hook *hook, const struct call *call)
{
	struct caller *caller = hook->caller;
	const char *id = json_get_text(hook->event, "session_id");

	hook->process = agent_process_find(caller->owner);
	if (caller->inside.id || call_has(call, "owner") || getenv("ERRAND_OWNER") || !id ||
	    (hook->process.by_process && text_equal(hook->process.name, hook->cli->name)))
		return 0;
	hook->by_session = true;
	return caller_become(caller, arena_printf(&caller->arena, "%s:%s", hook->cli->name, id));
}

/* Returns whether the model was told anything, or -1. */
static int tell(const struct hook *hook, enum reply_kind kind, bool history)
{
	struct hook_reply reply = {
		.caller = hook->caller, .kind = kind, .event = hook->name, .history = history
	};

	return hook_reply_send(&reply) < 0 ? -1 : reply.told;
}

static int on_start(const struct hook *hook)
{
	if (says(hook, "source", "compact"))
		return tell(hook, REPLY_CONTEXT, true);
	return owners_revive(hook->caller, hook->caller->owner);
}

static int on_work(const struct hook *hook)
{
	bool compacted = presence_is_compacted(hook->caller);

	if (presence_report(hook->caller, true) < 0 || tell(hook, REPLY_CONTEXT, compacted) < 0)
		return -1;
	return compacted ? presence_mark_compacted(hook->caller, false) : 0;
}

static int on_stop(const struct hook *hook)
{
	int told = tell(hook, REPLY_BLOCK, false);

	return presence_report(hook->caller, told > 0) < 0 ? -1 : told;
}

static int on_end(const struct hook *hook)
{
	struct caller *caller = hook->caller;
	bool goes_on = says(hook, "reason", "clear") || says(hook, "reason", "resume");
	struct owner owner;
	int status = owner_load(&owner, &caller->spool, caller->owner);
	bool watched = owner.watched, open = owner.opened && !owner.closed;

	owner_free(&owner);
	if (status < 0 || caller->inside.id)
		return status;
	if (watched || (goes_on && !hook->by_session))
		return goes_on ? presence_report(caller, false) : 0;
	if (!open && (status = presence_expects(caller)) <= 0)
		return status;
	return presence_end(caller, clock_steady() + LOCK_TIMEOUT);
}

static int respond(const struct hook *hook)
{
	/* What is said to one of the CLI's own subagents would never reach the parent. */
	bool subagent = json_get_text(hook->event, "agent_id") != NULL;

	switch (subagent ? HOOK_OTHER : agent_cli_hook_kind(hook->cli, hook->name)) {
	case HOOK_START:
		return on_start(hook);
	case HOOK_WORK:
		return on_work(hook);
	case HOOK_STOP:
		return on_stop(hook);
	case HOOK_IDLE:
		return presence_report(hook->caller, false);
	case HOOK_COMPACT:
		/* gemini announces an automatic one before every request, and seldom makes it. */
		return says(hook, "trigger", "manual") ? presence_mark_compacted(hook->caller, true)
						       : 0;
	case HOOK_END:
		return on_end(hook);
	case HOOK_OTHER:
		break;
	}
	return presence_report(hook->caller, true);
}

/* Returns the exit status, or -1. */
static int serve(struct hook *hook, const struct call *call)
{
	struct caller *caller = hook->caller;

	if (identify(hook, call) < 0)
		return -1;
	if (!caller->owner || hook->process.guest)
		return 0;
	if (!call_has(call, "wake")) {
		caller->spool.lock_timeout = LOCK_TIMEOUT;
		return respond(hook) < 0 ? -1 : 0;
	}

	/* A CLI waits for this hook before it exits, and a job's turn must end with its answer. */
	int woken = caller->inside.id
			    ? 0
			    : waker_run(caller, hook->process.name ? hook->process.pid : getppid());

	return woken > 0 ? EXIT_WAKE : woken;
}

static int run(struct call *call)
{
	struct hook hook = { .caller = &call->caller,
			     .cli = agent_cli_find(call->operands.items[0]) };

	if (!hook.cli || !hook.cli->hooks.file)
		return error_set("there are no hooks for '%s'; use claude, codex or gemini",
				 call->operands.items[0]);
	if (call_has(call, "wake") && !hook.cli->hooks.wakes)
		return call_misuse(call, "a hook cannot wake %s", hook.cli->name);
	if (isatty(STDIN_FILENO))
		return error_set("this is for %s to run, with an event on stdin; see errand setup",
				 hook.cli->name);

	int status = read_event(&hook);

	if (status == 0) {
		status = caller_open(hook.caller, call_text(call, "owner")) < 0
				 ? -1
				 : serve(&hook, call);
		caller_close(hook.caller);
	}
	json_object_put(hook.event);

	/* A CLI may take any failure of a hook as a veto. */
	if (status < 0)
		log_error();
	return status < 0 ? 0 : status;
}

static const struct flag flags[] = {
	{ "wake", 0, VALUE_NONE, NULL, "wait for a result, and wake an idle claude with it" },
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
	.no_session = true,
	.run = run,
};
