#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/log.h"
#include "base/text.h"
#include "cli/printer.h"
#include "cli/run_wait.h"
#include "cli/stdin.h"
#include "cmd/table.h"
#include "keeper/pane.h"
#include "ops/each.h"
#include "ops/submit.h"

/* A request, and all that it points to. */
struct asking {
	struct request request;
	struct buffer prompt;
	struct stall stall;
	struct schema *schema;
	struct list lines, models, context;
};

static int read_list(const struct call *call, const char *name, struct list *values)
{
	call_list(call, name, ",", values);
	return call_has(call, name) && !values->count ? call_misuse(call, "--%s is empty", name)
						      : 0;
}

static int read_schema(struct asking *asking, const char *path)
{
	struct buffer text = { 0 };

	if (file_read(AT_FDCWD, path, &text, SCHEMA_SIZE_LIMIT) == 0 &&
	    !(asking->schema = schema_parse(buffer_text(&text), text.length)))
		error_wrap("%s", path);
	buffer_free(&text);
	asking->request.schema = asking->schema;
	return asking->schema ? 0 : -1;
}

static int read_options(struct asking *asking, const struct call *call)
{
	struct request *request = &asking->request;
	struct job_spec *spec = &request->spec;

	spec->agent = call_text(call, "agent");
	spec->driver = call_text(call, "driver");
	spec->directory = call_text(call, "directory");
	spec->name = call_text(call, "name");
	spec->key = call_text(call, "key");
	spec->label = call_text(call, "label");
	spec->intent = call_text(call, "intent");
	spec->category = call_text(call, "category");
	spec->pool = call_text(call, "pool");
	spec->via = call_text(call, "via");
	spec->notify = call_text(call, "notify");
	spec->retries = call_number(call, "retries", UNKNOWN);
	spec->timeout = call_number(call, "timeout", 0);
	spec->queue_timeout = call_number(call, "queue-timeout", UNKNOWN);
	spec->max_cost = call_number(call, "max-cost", 0);
	spec->max_tool_calls = call_number(call, "max-tool-calls", 0);
	spec->max_output = call_number(call, "max-output", UNKNOWN);
	request->worktree = call_has(call, "worktree");
	call_list(call, "context", NULL, &asking->context);
	if (read_list(call, "model", &asking->models) < 0 ||
	    read_list(call, "after", &request->after) < 0)
		return -1;
	spec->models = list_view(&asking->models);
	spec->context = list_view(&asking->context);
	if (call_has(call, "tmux") && !(spec->pane = pane_of_caller()))
		return -1;
	if (call_has(call, "access") && access_parse(call_text(call, "access"), &spec->access) < 0)
		return -1;
	if (call_has(call, "stall")) {
		request->stall = &asking->stall;
		if (settings_parse_stall(call_text(call, "stall"), &asking->stall) < 0)
			return error_wrap("--stall");
	}
	return call_has(call, "schema") ? read_schema(asking, call_text(call, "schema")) : 0;
}

static int read_work(struct asking *asking, const struct call *call)
{
	const struct list *operands = &call->operands;
	const char *prompt = call_text(call, "prompt");
	bool agent = call_has(call, "agent");
	const char *last = agent && operands->count ? operands->items[operands->count - 1] : prompt;

	if (agent && prompt && operands->count)
		return call_misuse(call,
				   "an agent's prompt was given twice, by -p and as an argument");
	if (call_has(call, "each") && last && strcmp(last, "-") == 0)
		return error_set("--each and - would both read stdin; give the prompt as text");
	if (!agent)
		asking->request.spec.argv = list_view(operands);
	if (!agent && !prompt)
		return 0;
	asking->request.prompt = &asking->prompt;
	return stdin_message(
		&asking->prompt,
		prompt ? (struct list_view){ (char **)&prompt, 1 } : list_view(operands), 0);
}

static int read_lines(struct asking *asking, const struct call *call)
{
	struct buffer input = { 0 };

	if (!call_has(call, "each"))
		return call_has(call, "null") ? call_misuse(call, "-0 goes with --each") : 0;

	int status = stdin_read(&input, EACH_INPUT_LIMIT, "the input of --each");

	if (status == 0)
		status = each_split(&input, call_has(call, "null"), &asking->lines);
	if (status == 0 && asking->lines.count == 0)
		log_say("the input has no lines, so no job was queued");
	buffer_free(&input);
	return status;
}

static int print_ids(struct call *call, const struct ids *ids)
{
	struct buffer out = { 0 };
	int status = 0;

	for (size_t i = 0; i < ids->count && status == 0; i++) {
		if (call->format == FORMAT_JSON)
			status = printer_job(call, ids->items[i]);
		else
			buffer_printf(&out, JOB_ID "\n", ids->items[i]);
	}
	if (status == 0 && stdout_finish(&out) == 0)
		return 0;
	return error_wrap("job " JOB_ID " is queued, but its id was not printed", ids->items[0]);
}

static int wait_for_jobs(struct call *call, const struct submission *submission, int signals)
{
	const struct ids *ids = &submission->ids;
	struct target *targets = xcalloc(ids->count, sizeof(*targets));
	int status = 0;

	for (size_t i = 0; i < ids->count && status == 0; i++) {
		targets[i] = (struct target){ ids->items[i], 1, true };
		if (submission->known)
			status = scope_find(&call->caller, text_printf(JOB_ID, ids->items[i]).text,
					    PURPOSE_LOOK, &targets[i], NULL);
	}
	if (status == 0)
		status = run_wait_finish(call, targets, ids->count, !submission->known, signals);
	free(targets);
	return status;
}

static int submit(struct asking *asking, struct call *call)
{
	struct submission submission = { .request = &asking->request,
					 .lines = call_has(call, "each") ? &asking->lines : NULL,
					 .hold = run_wait_wanted(call) };
	int signals = submission.hold ? run_wait_begin() : 0;
	int status = signals < 0 ? -1 : submit_run(&submission, &call->caller);

	if (status == 0 && call_has(call, "access") && !call_has(call, "agent"))
		log_say("--access does not confine a command; it caps the agents that the command starts");
	if (status == 0)
		status = submission.hold ? wait_for_jobs(call, &submission, signals)
					 : print_ids(call, &submission.ids);
	ids_free(&submission.ids);
	return status;
}

static int run(struct call *call)
{
	struct asking asking = { .request = REQUEST_DEFAULTS };
	int status = -1;

	if (read_options(&asking, call) == 0 && read_work(&asking, call) == 0 &&
	    read_lines(&asking, call) == 0)
		status = submit(&asking, call);
	list_free(&asking.models);
	list_free(&asking.context);
	list_free(&asking.request.after);
	list_free(&asking.lines);
	buffer_free(&asking.prompt);
	if (asking.schema)
		schema_free(asking.schema);
	return status;
}

static const struct flag flags[] = {
	{ "agent", 'a', VALUE_AGENT, "AGENT", "run an agent on a prompt" },
	{ "prompt", 'p', VALUE_TEXT, "TEXT", "give a command this on stdin; - reads it" },
	RUN_WAIT_FLAGS,
	{ "directory", 'C', VALUE_DIRECTORY, "DIR", "run it there" },
	{ "worktree", 0, VALUE_NONE, NULL, "run it in a new git worktree and branch" },
	{ "name", 0, VALUE_TEXT, "NAME", "a name to use in place of its id" },
	{ "key", 0, VALUE_TEXT, "KEY", "the same key gives the same job again" },
	{ "label", 0, VALUE_TEXT, "TEXT", "its title in listings and notices" },
	{ "intent", 0, VALUE_TEXT, "TEXT", "why it was started" },
	{ "category", 0, VALUE_TEXT, "TEXT", "what kind of work it is" },
	{ "context", 0, VALUE_TEXT, "KEY=VALUE", "handed back in each notice; may be repeated" },
	{ "model", 'm', VALUE_TEXT, "A[,B...]", "the model, then fallbacks" },
	{ "retries", 0, VALUE_COUNT, "N", "further tries on each model" },
	{ "driver", 0, VALUE_DRIVER, "NAME", "the CLI for a definition, or a command's events" },
	{ "access", 0, VALUE_CHOICE, "read|edit|full", "what an agent may do" },
	{ "schema", 0, VALUE_FILE, "FILE", "a JSON Schema that the answer must fit" },
	{ "timeout", 0, VALUE_DURATION, "D", "fail a turn that runs this long" },
	{ "queue-timeout", 0, VALUE_DURATION, "D", "fail a turn that is queued this long" },
	{ "stall", 0, VALUE_TEXT, "[WARN,RETRY,]FAIL", "how long it may go without progress" },
	{ "max-cost", 0, VALUE_COST, "DOLLARS", "fail a turn that spends more" },
	{ "max-tool-calls", 0, VALUE_COUNT, "N", "fail a turn that makes more" },
	{ "max-output", 0, VALUE_SIZE, "SIZE", "fail if an attempt prints more" },
	{ "pool", 0, VALUE_POOL, "NAME", "count it against this limit too" },
	{ "after", 0, VALUE_JOB, "ID[,ID...]", "start it once these have completed" },
	{ "each", 0, VALUE_NONE, NULL, "a job for each line of stdin, in place of {}" },
	{ "null", '0', VALUE_NONE, NULL, "with --each, items end in NUL" },
	{ "via", 0, VALUE_LAUNCHER, "NAME", "start it through a launcher, such as slurm" },
	{ "notify", 0, VALUE_TEXT, "CMD", "push its notices to this shell command" },
	{ "tmux", 0, VALUE_NONE, NULL, "show its output in a pane while it runs" },
	{ 0 },
};

const struct command run_command = {
	.name = "run",
	.synopsis = "[OPTION...] [--] COMMAND [ARGUMENT...]\n[OPTION...] -a AGENT PROMPT [-]",
	.summary = "Queue a command or an agent, and print its id",
	.flags = flags,
	.most = OPERANDS_ANY,
	.operand = VALUE_PROGRAM,
	.runs_program = true,
	.markdown = true,
	.no_recovery = true,
	.run = run,
};
