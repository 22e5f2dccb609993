#include <stdlib.h>
#include <string.h>

#include "base/log.h"
#include "cmd/table.h"
#include "delivery/wait.h"
#include "ops/apply.h"
#include "view/question.h"

#define BLANKS " \t\r\n"

enum {
	/* Two jobs that resolved their conflicts at once may then conflict with each other. */
	RESOLVE_ROUNDS = 3
};

static int check_not_blank(const struct call *call, const char *option)
{
	const char *text = call_text(call, option);

	if (text && !text[strspn(text, BLANKS)])
		return error_set("--%s is empty; give one, or leave it out", option);
	return 0;
}

static int add_jobs(struct apply *apply, struct caller *caller, const struct list *names)
{
	for (size_t i = 0; i < names->count; i++) {
		struct target target;
		struct job job;

		if (scope_find(caller, names->items[i], PURPOSE_CONTROL, &target, &job) < 0 ||
		    apply_add(apply, &job, target) < 0)
			return -1;
	}
	return 0;
}

static int print(const struct apply *apply, enum format format)
{
	struct buffer out = { 0 };

	if (format != FORMAT_JSON)
		apply_report(&out, apply, VOICE_PLAIN);
	for (size_t i = 0; i < apply->count && format == FORMAT_JSON; i++)
		json_print_line(&out, apply_json(apply, &apply->items[i]));
	return stdout_finish(&out);
}

/* What the rounds of an apply --wait share. Without --wait there is one round. */
struct rounds {
	struct call *call;
	struct list names;	  /* the jobs to apply in the next round */
	struct target *resolving; /* their turns, which must first be waited for */
	size_t resolving_count;
	bool resolve;
	bool gave_up; /* some job will not be applied */
};

static void plan_next_round(struct rounds *rounds, const struct apply *apply)
{
	list_free(&rounds->names);
	rounds->resolving_count = 0;
	rounds->gave_up |= apply->check_failure != NULL;
	for (size_t i = 0; i < apply->count; i++) {
		const struct apply_item *item = &apply->items[i];

		if (item->new_turn && apply->waits) {
			list_printf(&rounds->names, JOB_ID, item->job.id);
			rounds->resolving[rounds->resolving_count++] =
				(struct target){ item->job.id, item->new_turn, true };
		} else if (item->result == APPLY_CONFLICT || item->result == APPLY_RESOLVING) {
			rounds->gave_up = true;
		}
	}
}

static int run_round(struct rounds *rounds)
{
	struct call *call = rounds->call;
	struct apply apply = { .commit = call_has(call, "commit") || call_has(call, "message"),
			       .resolve = rounds->resolve,
			       .waits = call_has(call, "wait"),
			       .message = call_text(call, "message"),
			       .check = call_text(call, "check"),
			       .echo_check = true };
	int status = -1;

	if (add_jobs(&apply, &call->caller, &rounds->names) == 0 &&
	    apply_run(&apply, &call->caller) >= 0) {
		free(rounds->resolving);
		rounds->resolving = xcalloc(apply.count + 1, sizeof(*rounds->resolving));
		plan_next_round(rounds, &apply);
		status = print(&apply, call->format);
	}
	apply_free(&apply);
	return status;
}

static int say_endings(void *context, const struct notice *notices, size_t count)
{
	(void)context;
	for (size_t i = 0; i < count; i++) {
		struct buffer line = { 0 };

		phrase_ending(&line, VOICE_PLAIN, notices[i].job, notices[i].turn);
		if (notices[i].question) {
			buffer_add_text(&line, ", and ");
			view_question_line(&line, VOICE_PLAIN, notice_question(&notices[i]));
			buffer_add_text(&line, "; ");
			view_question_remedy(&line, VOICE_PLAIN, notices[i].job,
					     notices[i].question);
		}
		log_say("%s", line.data);
		buffer_free(&line);
	}
	return 0;
}

/* An agent whose turn has failed is not given another. */
static int await_agents(struct rounds *rounds)
{
	struct wait wait = { .targets = rounds->resolving,
			     .count = rounds->resolving_count,
			     .fresh = true,
			     .deadline = NEVER,
			     .interrupt = -1,
			     .receiver = { .take = say_endings } };
	int status = wait_run(&wait, &rounds->call->caller);

	rounds->resolve = rounds->resolve && wait.exit_status == 0;
	return status == 0 && wait.result == WAIT_ASKED ? EXIT_ASKED : status;
}

static int run(struct call *call)
{
	struct rounds rounds = { .call = call,
				 .resolve = call_has(call, "resolve") || call_has(call, "wait") };
	struct ids left_out = { 0 };
	int status;

	if (check_not_blank(call, "message") < 0 || check_not_blank(call, "check") < 0)
		return -1;
	list_add_all(&rounds.names, &call->operands);
	status = scope_expand_completed(&call->caller, &rounds.names, &left_out);
	if (left_out.count) {
		struct buffer text = { 0 };

		phrase_left_out(&text, &left_out);
		log_say("%s", text.data);
		buffer_free(&text);
	}
	rounds.gave_up = rounds.names.count == 0;
	ids_free(&left_out);
	for (int round = 0; status == 0 && rounds.names.count; round++) {
		rounds.resolve = rounds.resolve && round < RESOLVE_ROUNDS;
		status = run_round(&rounds);
		if (status == 0 && rounds.resolving_count)
			status = await_agents(&rounds);
	}
	list_free(&rounds.names);
	free(rounds.resolving);
	return status ? status : rounds.gave_up;
}

static const struct flag flags[] = {
	{ "commit", 0, VALUE_NONE, NULL, "make one commit of each job" },
	{ "message", 'm', VALUE_TEXT, "TEXT", "commit with this message" },
	{ "check", 0, VALUE_TEXT, "CMD", "first test the combined result in another worktree" },
	{ "resolve", 0, VALUE_NONE, NULL, "give a conflict to the job's agent, as a new turn" },
	{ "wait", 'w', VALUE_NONE, NULL, "resolve conflicts, wait for that, and then apply" },
	{ 0 },
};

const struct command apply_command = {
	.name = "apply",
	.synopsis = "[OPTION...] ID...",
	.summary = "Bring the changes of jobs' worktrees into this checkout",
	.flags = flags,
	.least = 1,
	.most = OPERANDS_ANY,
	.operand = VALUE_JOB,
	.own_groups = true,
	.scoped = true,
	.run = run,
};
