#include "cli/revision.h"

#include "cli/run_wait.h"
#include "ops/batch.h"

const struct flag revision_flags[] = {
	RUN_WAIT_FLAGS,
	{ "model", 'm', VALUE_TEXT, "A[,B...]", "go on with this model, then fallbacks" },
	{ "access", 0, VALUE_CHOICE, "read|edit|full", "go on with this access" },
	{ "check", 0, VALUE_TEXT, "CMD", "replace its check with this" },
	{ "env", 0, VALUE_NONE, NULL, "add your present environment to the saved one" },
	{ "budget", 0, VALUE_COST, "DOLLARS", "raise its group's budget to this" },
	{ "budget-tokens", 0, VALUE_COUNT, "N", "raise its group's budget of tokens to this" },
	{ 0 },
};

int revision_read(struct steering *steering, struct list *models, const struct call *call)
{
	struct revision *revision = &steering->revision;

	call_list(call, "model", ",", models);
	if (call_has(call, "model") && !models->count)
		return call_misuse(call, "--model is empty");
	revision->models = list_view(models);
	revision->check = call_text(call, "check");
	revision->group_cost = call_number(call, "budget", 0);
	revision->group_tokens = call_number(call, "budget-tokens", 0);
	if (batch_check_amount("budget", call_has(call, "budget"), revision->group_cost) < 0 ||
	    batch_check_amount("budget-tokens", call_has(call, "budget-tokens"),
			       revision->group_tokens) < 0)
		return -1;
	steering->new_environment = call_has(call, "env");
	return call_has(call, "access") ? access_parse(call_text(call, "access"), &revision->access)
					: 0;
}
