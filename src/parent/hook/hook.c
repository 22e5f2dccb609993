#include "parent/hook/hook.h"

#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/text.h"
#include "ops/owners.h"
#include "parent/hook/reply.h"
#include "parent/hook/waker.h"
#include "parent/presence.h"
#include "spool/owner.h"

enum {
	END_WITHIN = SECOND /* claude gives the hooks at its end a second and a half */
};

static bool says(const struct hook *hook, const char *key, const char *value)
{
	return text_equal(json_get_text(hook->event, key), value);
}

/* Whether the CLI that sent the event is the nearest one above this process. */
static bool has_process(const struct hook *hook)
{
	return hook->process.cli == hook->cli;
}

/*
 * Some CLIs name the conversation only to their hooks. Their shell commands and MCP server can find
 * nothing but the process, so the process's owner is given a link to the conversation's.
 */
static bool needs_link(const struct hook *hook)
{
	return has_process(hook) && !hook->cli->session_variable && !hook->cli->many_sessions &&
	       !hook->subagent;
}

int hook_identify(struct hook *hook, bool named)
{
	struct caller *caller = hook->caller;
	const char *id = json_get_text(hook->event, "session_id");

	hook->process = agent_process_find(caller->owner);
	if (named || caller->inside.id || !id)
		return 0;

	const char *conversation = arena_printf(&caller->arena, "%s:%s", hook->cli->name, id);

	if (needs_link(hook) && !text_equal(caller->owner, conversation)) {
		const char *process = agent_process_name(&hook->process, &caller->arena);

		/*
		 * Keep the process as the owner if it has jobs from before there was a link: the
		 * conversation would never be told of them.
		 */
		if (hook->kind != HOOK_START && text_equal(caller->owner, process) &&
		    presence_expects(caller) > 0)
			return 0;
		if (hook->kind != HOOK_END && presence_link(caller, process, conversation) < 0)
			return -1;
	}
	hook->by_session = true;
	return caller_become(caller, conversation);
}

static bool is_headless(const struct hook *hook)
{
	return has_process(hook) && hook->cli->hooks.is_headless &&
	       hook->cli->hooks.is_headless(hook->process.pid);
}

static bool is_interactive(const struct hook *hook)
{
	return has_process(hook) && hook->cli->hooks.is_interactive &&
	       hook->cli->hooks.is_interactive(hook->process.pid);
}

static bool takes_context_at_stop(const struct hook *hook)
{
	return has_process(hook) && hook->cli->hooks.takes_context_at_stop &&
	       hook->cli->hooks.takes_context_at_stop(hook->process.pid);
}

static bool can_send_prompt(const struct hook *hook)
{
	return hook->cli->hooks.send_prompt && has_process(hook) && !hook->caller->inside.id &&
	       !is_headless(hook) && json_get_text(hook->event, "session_id");
}

static bool will_be_woken(const struct hook *hook)
{
	return (hook->cli->hooks.wakes && !hook->caller->inside.id) || can_send_prompt(hook);
}

static struct hook_reply reply_to(const struct hook *hook, enum reply_kind kind)
{
	return (struct hook_reply){ .caller = hook->caller,
				    .kind = kind,
				    .event = hook->name,
				    .room = { .bytes = hook->cli->limits.hook_bytes },
				    .woken = will_be_woken(hook) };
}

/* For a CLI that runs no hook in the background: a child of the hook stays behind as the waker. */
static int leave_waker(const struct hook *hook)
{
	int expects = can_send_prompt(hook) ? presence_expects(hook->caller) : 0;

	if (expects <= 0)
		return expects;

	/*
	 * The CLI kills the hook's process group when the hook exits, so wait until the child has
	 * left that group.
	 */
	pid_t child = fork();

	if (child != 0)
		return child < 0 || waitpid(child, NULL, 0) < 0
			       ? error_system("cannot start a waker")
			       : 0;
	if (setsid() < 0 || daemon(false, false) < 0)
		_exit(1);
	spool_after_fork(&hook->caller->spool, -1);
	hook->caller->spool.lock_timeout = 0;
	_exit(waker_send_prompt(hook->caller, &hook->process,
				json_get_text(hook->event, "session_id")) < 0);
}

int hook_start(const struct hook *hook)
{
	if (owners_revive(hook->caller, hook->caller->owner) < 0)
		return -1;
	return presence_reset(hook->caller);
}

static int on_start(const struct hook *hook)
{
	struct hook_reply reply = reply_to(hook, REPLY_CONTEXT);

	reply.history = true;
	return says(hook, "source", "compact") ? hook_reply_send(&reply) : hook_start(hook);
}

/*
 * gemini's events do not say whose they are. While its tool for subagents runs, an event about any
 * other tool may be a subagent's. Returns whether this one may be, or -1.
 */
static int may_be_from_subagent(const struct hook *hook)
{
	const char *delegate = hook->cli->hooks.subagent_tool,
		   *tool = json_get_text(hook->event, "tool_name");

	if (!delegate)
		return 0;
	if (!tool)
		return presence_count_subagents(hook->caller, SUBAGENTS_NONE);
	if (!text_equal(tool, delegate))
		return presence_count_subagents(hook->caller, SUBAGENTS_SAME);
	return presence_count_subagents(hook->caller,
					hook->kind == HOOK_TOOL ? SUBAGENTS_MORE : SUBAGENTS_FEWER);
}

static int on_work(const struct hook *hook)
{
	struct hook_reply reply = reply_to(hook, REPLY_CONTEXT);
	int subagents = may_be_from_subagent(hook);

	if (subagents)
		return subagents < 0 ? -1 : presence_note_progress(hook->caller);
	reply.history = presence_is_compacted(hook->caller);
	if (presence_mark_busy(hook->caller, true) < 0 || hook_reply_send(&reply) < 0)
		return -1;
	if (reply.history)
		return presence_mark_compacted(hook->caller, false);
	if (reply.told || !says(hook, "prompt", WAKER_PROMPT))
		return 0;

	/* The waker's prompt was overtaken by one of the person's, which carried the results. */
	if (hook_reply_refuse("errand's results have been delivered already.") < 0 ||
	    presence_mark_busy(hook->caller, false) < 0)
		return -1;
	return leave_waker(hook);
}

/* A subagent shares its parent's owner, so these calls would take or cancel the parent's jobs. */
static bool reaches_all_jobs(const struct hook *hook)
{
	const char *tool = json_get_text(hook->event, "tool_name"),
		   *ours = tool ? strstr(tool, "_errand_") : NULL;
	const char *name = ours ? strrchr(ours, '_') + 1 : NULL;
	json_object *ids = json_get(json_get(hook->event, "tool_input"), "ids");

	if (!text_equal(name, "wait") && !text_equal(name, "cancel"))
		return false;
	return !ids ||
	       (json_object_is_type(ids, json_type_array) && !json_object_array_length(ids));
}

static int on_tool(const struct hook *hook)
{
	const struct cli_hooks *hooks = &hook->cli->hooks;
	struct caller *caller = hook->caller;
	int subagents = may_be_from_subagent(hook);

	if (subagents < 0 ||
	    presence_mark_read_only(caller,
				    hooks->is_read_only && hooks->is_read_only(hook->event)) < 0 ||
	    presence_mark_woken(caller, will_be_woken(hook)) < 0)
		return -1;
	if ((hook->subagent || subagents) && reaches_all_jobs(hook))
		return hook_reply_refuse(
			"A subagent has to name its jobs: call this tool again with `ids`.");
	return hook->subagent ? presence_note_progress(caller) : presence_mark_busy(caller, true);
}

static int end_turn(const struct hook *hook)
{
	if (presence_mark_busy(hook->caller, false) < 0 ||
	    presence_mark_read_only(hook->caller, false) < 0)
		return -1;
	return leave_waker(hook);
}

static int on_stop(const struct hook *hook)
{
	struct hook_reply reply =
		reply_to(hook, takes_context_at_stop(hook) ? REPLY_CONTEXT : REPLY_BLOCK);

	reply.ending = is_headless(hook);
	if (hook_reply_send(&reply) < 0) {
		presence_mark_busy(hook->caller, false);
		return -1;
	}
	return reply.told ? presence_mark_busy(hook->caller, true) : end_turn(hook);
}

/*
 * Closes the owner, unless it outlasts the conversation: a job, an owner that `watch` will close,
 * or a chosen name whose CLI goes on after /clear or /resume. An owner that was never opened and
 * expects nothing has nothing to close.
 */
int hook_end(const struct hook *hook)
{
	struct caller *caller = hook->caller;
	bool goes_on = says(hook, "reason", "clear") || says(hook, "reason", "resume");
	struct owner owner;
	int status = presence_mark_read_only(caller, false);

	if (status < 0 || caller->inside.id)
		return status;
	status = owner_load(&owner, &caller->spool, caller->owner);

	bool watched = owner.watched, open = owner.opened && !owner.closed;

	owner_free(&owner);
	if (status < 0)
		return -1;
	if (watched || (goes_on && !hook->by_session))
		return goes_on ? presence_mark_busy(caller, false) : 0;
	if (!open && (status = presence_expects(caller)) <= 0)
		return status;
	return presence_end(caller, clock_steady() + END_WITHIN);
}

int hook_respond(const struct hook *hook)
{
	/* What is said to one of the CLI's own subagents would never reach the parent. */
	switch (hook->subagent && hook->kind != HOOK_TOOL ? HOOK_OTHER : hook->kind) {
	case HOOK_START:
		return on_start(hook);
	case HOOK_WORK:
		return on_work(hook);
	case HOOK_TOOL:
		return on_tool(hook);
	case HOOK_STOP:
		return on_stop(hook);
	case HOOK_IDLE:
		return presence_mark_busy(hook->caller, false);
	case HOOK_INTERRUPT:
		return end_turn(hook);
	case HOOK_COMPACT:
		/*
		 * gemini announces an automatic compaction before every request, but seldom makes
		 * one. So only a manual one counts.
		 */
		return says(hook, "trigger", "manual") ? presence_mark_compacted(hook->caller, true)
						       : 0;
	case HOOK_END:
		return hook_end(hook);
	case HOOK_OTHER:
		break;
	}
	return presence_note_progress(hook->caller);
}

int hook_wake(const struct hook *hook)
{
	struct caller *caller = hook->caller;
	struct hook_reply reply = reply_to(hook, REPLY_WAKE);
	struct agent_process process = hook->process;

	/* A CLI waits for this hook before it exits, so in a job it would hold up the answer. */
	if (caller->inside.id || hook->subagent)
		return 0;
	if (!process.cli)
		process.pid = getppid();

	/* Without a terminal, the CLI heeds only the waker that is started at Stop. */
	if (hook->kind != HOOK_STOP && !is_interactive(hook))
		return 0;

	/* The event's other hook records the same, but may not have done so yet. */
	if (hook->kind == HOOK_TOOL &&
	    (presence_mark_woken(caller, true) < 0 || presence_mark_busy(caller, true) < 0))
		return -1;
	return waker_reply(&reply, &process, is_interactive(hook));
}
