/*
 * A process that waits beside an idle conversation, to wake it when a notice comes. An owner has at
 * most one. Unlike `errand wait`, it holds back neither a push nor a team's notice. It gives up
 * once no notice is to come, or the conversation or its CLI has ended.
 */
#ifndef PARENT_HOOK_WAKER_H
#define PARENT_HOOK_WAKER_H

#include "caller/agent_process.h"
#include "parent/hook/reply.h"

/* The CLI takes this for the person's words, so it carries no result: a hook adds those. */
#define WAKER_PROMPT "(errand has results for you.)"

/*
 * Wakes the conversation by sending `reply`. Returns 1 once it has, 0 if it gave up, or -1. With
 * `between_turns`, it asks the CLI whether a turn is under way, and waits for the end of that turn.
 */
int waker_reply(struct hook_reply *reply, const struct agent_process *process, bool between_turns);

/* Like waker_reply(), but has the CLI start a turn of that session with WAKER_PROMPT. */
int waker_send_prompt(struct caller *caller, const struct agent_process *process,
		      const char *session);

#endif
