/* steer and resume, which differ only in what they accept. */
#include "ops/steer.h"

#include "base/log.h"
#include "base/text.h"
#include "cli/printer.h"
#include "cli/revision.h"
#include "cli/run_wait.h"
#include "cli/stdin.h"
#include "cmd/table.h"

static int report(struct call *call, const struct steering *steering)
{
	if (call->format == FORMAT_JSON)
		return printer_job(call, steering->id);
	if (steering->resume)
		return stdout_text(text_printf(JOB_ID "\n", steering->id).text);
	if (steering->new_turn)
		log_say("job " JOB_ID " had settled; the message starts its turn %zu", steering->id,
			steering->turn);
	return 0;
}

/* `resume 62 63 64` is more likely meant for three jobs than as a message. */
static void warn_of_ids(const struct list *operands)
{
	for (size_t i = 1; i < operands->count; i++)
		if (!id_parse(operands->items[i]))
			return;
	if (operands->count > 1)
		log_say("what follows %s was sent to it as a message; to start several jobs again, use errand retry",
			operands->items[0]);
}

/* A script may pass on the id of a notice, which has a turn, so an earlier turn is not refused. */
static void warn_of_old_turn(struct target target, const struct steering *steering)
{
	size_t latest = steering->turn - steering->new_turn;

	if (target.pinned && target.turn < latest)
		log_say("job " JOB_ID " cannot go back to its turn %zu, and goes on from turn %zu",
			target.id, target.turn, latest);
}

static int run(struct call *call)
{
	struct buffer text = { 0 };
	struct list models = { 0 }, notes = { 0 };
	struct target target;
	struct steering steering = { .resume = call->command == &resume_command,
				     .text = call->operands.count > 1 ? &text : NULL,
				     .hold = run_wait_wanted(call) };
	enum purpose purpose = steering.resume || steering.hold ? PURPOSE_CONTROL : PURPOSE_STEER;
	int signals = 0, status = -1;

	if (scope_find(&call->caller, call->operands.items[0], purpose, &target, NULL) == 0 &&
	    revision_read(&steering, &models, call) == 0 &&
	    stdin_message(&text, list_view(&call->operands), 1) == 0 &&
	    (!steering.hold || (signals = run_wait_begin()) >= 0)) {
		steering.id = target.id;
		status = steer_send(&steering, &call->caller, &notes);
	}
	buffer_free(&text);
	if (status == 0)
		log_each(&notes);
	list_free(&notes);
	list_free(&models);
	if (status < 0)
		return -1;
	warn_of_old_turn(target, &steering);
	if (steering.resume)
		warn_of_ids(&call->operands);
	if (!steering.hold)
		return report(call, &steering);
	return run_wait_finish(call, &(struct target){ steering.id, steering.turn, true }, 1, true,
			       signals);
}

static const struct flag flags[] = {
	RUN_WAIT_FLAGS,
	{ 0 },
};

const struct command steer_command = {
	.name = "steer",
	.synopsis = "[OPTION...] ID TEXT [-]",
	.summary = "Give a job a message, in this turn or a new one",
	.flags = flags,
	.least = 2,
	.most = OPERANDS_ANY,
	.operand = VALUE_JOB,
	.scoped = true,
	.run = run,
};

const struct command resume_command = {
	.name = "resume",
	.synopsis = "[OPTION...] ID [TEXT] [-]",
	.summary = "Start a new turn of a settled job",
	.flags = revision_flags,
	.least = 1,
	.most = OPERANDS_ANY,
	.operand = VALUE_JOB,
	.scoped = true,
	.run = run,
};
