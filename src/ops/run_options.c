#include "ops/run_options.h"

#include "ops/request.h"

const char *const run_topic_headings[RUN_TOPIC_COUNT] = {
	[RUN_TOPIC_WORK] = "What to run",
	[RUN_TOPIC_CHANGES] = "Changes and checks",
	[RUN_TOPIC_STEPS] = "Steps that depend on others",
	[RUN_TOPIC_BATCHES] = "Many jobs",
	[RUN_TOPIC_ACCESS] = "Access",
	[RUN_TOPIC_LIMITS] = "Limits",
	[RUN_TOPIC_LABELS] = "Names and notices",
};

#define AT(member) offsetof(struct request, member)

/* clang-format off */
const struct run_option run_options[RUN_OPTION_COUNT] = {
	[RUN_AGENT] = {
		{ "agent", 'a', VALUE_AGENT, "AGENT[,...]",
		  "run an agent on a prompt; with several, one job each" },
		RUN_TOPIC_WORK, STORE_COMMA_LIST, AT(agents),
		.tool_help = "A CLI such as claude, codex or gemini, or another name from `agents`. "
			"Several, with commas, start one job each.",
	},
	[RUN_PROMPT] = {
		{ "prompt", 'p', VALUE_TEXT, "TEXT", "give a command this on stdin; - reads it" },
		RUN_TOPIC_WORK, STORE_TEXT, AT(command_input),
		.tool_help = NULL,
	},
	[RUN_MODEL] = {
		{ "model", 'm', VALUE_TEXT, "A[,B...]", "the model, then fallbacks" },
		RUN_TOPIC_WORK, STORE_COMMA_LIST, AT(spec.models),
		.tool_help = "A model of that CLI's, then any fallbacks, with commas.",
	},
	[RUN_EFFORT] = {
		{ "effort", 0, VALUE_TEXT, "LEVEL",
		  "how hard the model thinks, such as low or high" },
		RUN_TOPIC_WORK, STORE_TEXT, AT(spec.effort),
		.tool_help = "The reasoning effort, such as low, medium or high.",
	},
	[RUN_DIRECTORY] = {
		{ "directory", 'C', VALUE_DIRECTORY, "DIR", "run it there" },
		RUN_TOPIC_WORK, STORE_TEXT, AT(spec.directory),
		.tool_help = "A directory of this project to work in.",
	},
	[RUN_SCHEMA] = {
		{ "schema", 0, VALUE_FILE, "FILE", "a JSON Schema that the answer must fit" },
		RUN_TOPIC_WORK, STORE_SCHEMA, AT(schema),
		.tool_help = "A JSON Schema that the answer must fit.",
	},
	[RUN_DRIVER] = {
		{ "driver", 0, VALUE_DRIVER, "NAME",
		  "the CLI that runs a definition, or whose events a command prints" },
		RUN_TOPIC_WORK, STORE_TEXT, AT(spec.driver),
		.tool_help = NULL, /* which CLI runs a definition is the user's to say */
	},
	[RUN_EACH] = {
		{ "each", 0, VALUE_NONE, NULL,
		  "a job for each line of stdin, in place of {}" },
		RUN_TOPIC_WORK, STORE_SWITCH, AT(each),
		.tool_help = NULL,
	},
	[RUN_NULL] = {
		{ "null", '0', VALUE_NONE, NULL, "with --each, items end in NUL" },
		RUN_TOPIC_WORK, STORE_SWITCH, AT(null_separated),
		.tool_help = NULL,
	},
	[RUN_VIA] = {
		{ "via", 0, VALUE_LAUNCHER, "NAME",
		  "start it through a launcher, such as slurm" },
		RUN_TOPIC_WORK, STORE_TEXT, AT(spec.via),
		.tool_help = NULL, /* a launcher runs unconfined */
	},
	[RUN_CHECK] = {
		{ "check", 0, VALUE_TEXT, "CMD",
		  "a shell command that must pass; the agent is told if not" },
		RUN_TOPIC_CHANGES, STORE_TEXT, AT(spec.check),
		.tool_help = "A shell command, such as `make test`, run when the agent has answered."
			" If it fails, the agent is shown why and goes on.",
	},
	[RUN_ROUNDS] = {
		{ "rounds", 0, VALUE_COUNT, "N", "give up after this many failed checks" },
		RUN_TOPIC_CHANGES, STORE_NUMBER, AT(spec.rounds),
		.preset = "5",
		.tool_help = "Give up after this many failed checks (5).",
	},
	[RUN_WORKTREE] = {
		{ "worktree", 0, VALUE_NONE, NULL, "run it in a new git worktree and branch" },
		RUN_TOPIC_CHANGES, STORE_SWITCH, AT(worktree),
		.tool_help = "Work in a new git worktree and branch, so that edits cannot collide.",
	},
	[RUN_BASE] = {
		{ "base", 0, VALUE_TEXT, "REF", "start the worktree from this commit" },
		RUN_TOPIC_CHANGES, STORE_TEXT, AT(base),
		.preset = "HEAD",
		.tool_help = "Start the worktree from this commit, not HEAD.",
	},
	[RUN_DIRTY] = {
		{ "dirty", 0, VALUE_NONE, NULL,
		  "start the worktree with your uncommitted work" },
		RUN_TOPIC_CHANGES, STORE_SWITCH, AT(dirty),
		.tool_help = "Start the worktree with the checkout's uncommitted work.",
	},
	[RUN_SETUP] = {
		{ "setup", 0, VALUE_TEXT, "CMD",
		  "a shell command to run first in the new worktree" },
		RUN_TOPIC_CHANGES, STORE_TEXT, AT(setup),
		.tool_help = NULL, /* it widens access */
	},
	[RUN_AFTER] = {
		{ "after", 0, VALUE_JOB, "ID[,ID...]", "start it once these have completed" },
		RUN_TOPIC_STEPS, STORE_COMMA_LIST, AT(after),
		.tool_help = "Start only once these jobs have completed.",
	},
	[RUN_INPUT] = {
		{ "input", 0, VALUE_JOB, "ID[,ID...]",
		  "start it after these, and give it their results" },
		RUN_TOPIC_STEPS, STORE_COMMA_LIST, AT(inputs),
		.tool_help = "Start after these jobs, with their answers after the prompt.",
	},
	[RUN_IN] = {
		{ "in", 0, VALUE_JOB, "ID", "start it after this job, in that job's directory" },
		RUN_TOPIC_STEPS, STORE_TEXT, AT(in),
		.tool_help = "Start after this job, in its directory or worktree; with `worktree`, "
			"in a new one made from its work.",
	},
	[RUN_ALWAYS] = {
		{ "always", 0, VALUE_NONE, NULL, "start it however those jobs ended" },
		RUN_TOPIC_STEPS, STORE_SWITCH, AT(spec.always),
		.tool_help = "Start once the jobs that it comes after have ended, even if they "
			"failed.",
	},
	[RUN_GROUP] = {
		{ "group", 0, VALUE_TEXT, "NAME",
		  "put it in a group, which @NAME then stands for" },
		RUN_TOPIC_BATCHES, STORE_TEXT, AT(spec.group.name),
		.tool_help = "A group to put it in. @NAME then stands for the group's jobs, wherever"
			" ids go.",
	},
	[RUN_JOBS] = {
		{ "jobs", 'j', VALUE_COUNT, "N", "run at most this many of the group at once" },
		RUN_TOPIC_BATCHES, STORE_NUMBER, AT(spec.group.slots),
		.tool_help = "Run at most this many jobs of the group at once.",
	},
	[RUN_HALT] = {
		{ "halt", 0, VALUE_NONE, NULL,
		  "at the first failure, cancel the group's queued jobs" },
		RUN_TOPIC_BATCHES, STORE_SWITCH, AT(spec.group.halt),
		.tool_help = "At the first failure, cancel the group's queued jobs.",
	},
	[RUN_BUDGET] = {
		{ "budget", 0, VALUE_COST, "DOLLARS",
		  "the most that the whole group may spend" },
		RUN_TOPIC_BATCHES, STORE_NUMBER, AT(spec.group.max_cost),
		.tool_help = "The most dollars that the whole group may spend.",
	},
	[RUN_BUDGET_TOKENS] = {
		{ "budget-tokens", 0, VALUE_COUNT, "N",
		  "the most tokens that the whole group may use" },
		RUN_TOPIC_BATCHES, STORE_NUMBER, AT(spec.group.max_tokens),
		.tool_help = "The most tokens that the whole group may use.",
	},
	[RUN_PRIORITY] = {
		{ "priority", 0, VALUE_INTEGER, "N", "higher starts first" },
		RUN_TOPIC_BATCHES, STORE_NUMBER, AT(spec.priority),
		.preset = "0",
		.tool_help = "Higher starts first; the default is 0.",
	},
	[RUN_WAIT_FOR_RESET] = {
		{ "wait-for-reset", 0, VALUE_DURATION, "D",
		  "at a usage limit, wait this long at most for it to end" },
		RUN_TOPIC_BATCHES, STORE_NUMBER, AT(spec.wait_for_reset),
		.tool_help = "At a usage limit, wait at most this many seconds for it to end.",
	},
	[RUN_FALLBACK] = {
		{ "fallback", 0, VALUE_DRIVER, "AGENT[,...]",
		  "when its models are spent, go on with another CLI" },
		RUN_TOPIC_BATCHES, STORE_COMMA_LIST, AT(spec.fallbacks),
		.tool_help = "CLIs to go on with, with commas, if its models fail or reach a limit.",
	},
	[RUN_ACCESS] = {
		{ "access", 0, VALUE_CHOICE, "read|edit|full", "what an agent may do" },
		RUN_TOPIC_ACCESS, STORE_ACCESS, AT(spec.access),
		.preset = "edit",
		.tool_help = "read: read, search and run commands that change nothing, for research "
			"and review. edit (the usual default and limit): also edit files and "
			"run tests, with no network. full: anything.",
	},
	[RUN_ASK] = {
		{ "ask", 0, VALUE_NONE, NULL,
		  "bring an agent's questions to you, instead of denying them" },
		RUN_TOPIC_ACCESS, STORE_SWITCH, AT(spec.ask),
		.tool_help = "Let the agent ask you for a permission or a decision; reply with `answer`.",
	},
	[RUN_NETWORK] = {
		{ "network", 0, VALUE_NONE, NULL,
		  "give an agent's confined shell the network" },
		RUN_TOPIC_ACCESS, STORE_SWITCH, AT(spec.network),
		.tool_help = NULL, /* it widens access */
	},
	[RUN_ADD_DIR] = {
		{ "add-dir", 0, VALUE_DIRECTORY, "DIR",
		  "give an agent another directory; may be repeated" },
		RUN_TOPIC_ACCESS, STORE_LIST, AT(spec.add_dirs),
		.tool_help = NULL, /* it widens access */
	},
	[RUN_ARG] = {
		{ "arg", 0, VALUE_TEXT, "ARG",
		  "one more argument for the agent's CLI; may be repeated" },
		RUN_TOPIC_ACCESS, STORE_LIST, AT(spec.extra_args),
		.tool_help = NULL, /* it widens access */
	},
	[RUN_RETRIES] = {
		{ "retries", 0, VALUE_COUNT, "N", "further tries on each model" },
		RUN_TOPIC_LIMITS, STORE_NUMBER, AT(spec.retries),
		.preset = "2 for an agent",
		.tool_help = "Further tries on each model after a passing error.",
	},
	[RUN_TIMEOUT] = {
		{ "timeout", 0, VALUE_DURATION, "D", "fail a turn that runs this long" },
		RUN_TOPIC_LIMITS, STORE_NUMBER, AT(spec.timeout),
		.tool_help = "Fail the job if it runs this many seconds.",
	},
	[RUN_QUEUE_TIMEOUT] = {
		{ "queue-timeout", 0, VALUE_DURATION, "D",
		  "fail a turn that is queued this long" },
		RUN_TOPIC_LIMITS, STORE_NUMBER, AT(spec.queue_timeout),
		.tool_help = "Fail the job if it is queued for this many seconds.",
	},
	[RUN_STALL] = {
		{ "stall", 0, VALUE_TEXT, "[WARN,RETRY,]FAIL",
		  "how long it may go without progress" },
		RUN_TOPIC_LIMITS, STORE_STALL, AT(stall),
		.preset = "3m,8m,15m for an agent",
		.tool_help = "Fail the job after this long without progress, such as 30m.",
	},
	[RUN_MAX_COST] = {
		{ "max-cost", 0, VALUE_COST, "DOLLARS", "fail a turn that spends more" },
		RUN_TOPIC_LIMITS, STORE_NUMBER, AT(spec.max_cost),
		.tool_help = "Fail the job if it spends more dollars than this.",
	},
	[RUN_MAX_TOOL_CALLS] = {
		{ "max-tool-calls", 0, VALUE_COUNT, "N", "fail a turn that makes more tool calls" },
		RUN_TOPIC_LIMITS, STORE_NUMBER, AT(spec.max_tool_calls),
		.tool_help = "Fail the job if it calls more tools than this.",
	},
	[RUN_MAX_OUTPUT] = {
		{ "max-output", 0, VALUE_SIZE, "SIZE", "fail if an attempt prints more" },
		RUN_TOPIC_LIMITS, STORE_NUMBER, AT(spec.max_output),
		.preset = "1G",
		.tool_help = "Fail the job if it prints more bytes than this.",
	},
	[RUN_POOL] = {
		{ "pool", 0, VALUE_POOL, "NAME", "count it against this limit too" },
		RUN_TOPIC_LIMITS, STORE_TEXT, AT(spec.pool),
		.tool_help = "A named limit that it also counts against.",
	},
	[RUN_NAME] = {
		{ "name", 0, VALUE_TEXT, "NAME", "a name to use in place of its id" },
		RUN_TOPIC_LABELS, STORE_TEXT, AT(spec.name),
		.tool_help = "A word to use in place of its id.",
	},
	[RUN_KEY] = {
		{ "key", 0, VALUE_TEXT, "KEY", "the same key gives the same job again" },
		RUN_TOPIC_LABELS, STORE_TEXT, AT(spec.key),
		.tool_help = "The same key gives the same job again, not a new one.",
	},
	[RUN_LABEL] = {
		{ "label", 0, VALUE_TEXT, "TEXT", "its title in listings and notices" },
		RUN_TOPIC_LABELS, STORE_TEXT, AT(spec.label),
		.tool_help = "A title of a few words.",
	},
	[RUN_INTENT] = {
		{ "intent", 0, VALUE_TEXT, "TEXT", "why it was started" },
		RUN_TOPIC_LABELS, STORE_TEXT, AT(spec.intent),
		.tool_help = "Why you want it; handed back with the answer.",
	},
	[RUN_CATEGORY] = {
		{ "category", 0, VALUE_TEXT, "TEXT", "what kind of work it is" },
		RUN_TOPIC_LABELS, STORE_TEXT, AT(spec.category),
		.tool_help = "What kind of work it is, in a word.",
	},
	[RUN_CONTEXT] = {
		{ "context", 0, VALUE_TEXT, "KEY=VALUE",
		  "handed back in each notice; may be repeated" },
		RUN_TOPIC_LABELS, STORE_LIST, AT(spec.context),
		.tool_help = "KEY=VALUE pairs, handed back with the answer.",
	},
	[RUN_NOTIFY] = {
		{ "notify", 0, VALUE_TEXT, "CMD", "push its notices to this shell command" },
		RUN_TOPIC_LABELS, STORE_TEXT, AT(spec.notify),
		.tool_help = NULL, /* it widens access */
	},
	[RUN_TMUX] = {
		{ "tmux", 0, VALUE_NONE, NULL, "show its output in a pane while it runs" },
		RUN_TOPIC_LABELS, STORE_SWITCH, AT(tmux),
		.tool_help = "Show its output to the user in a tmux pane.",
	},
};
/* clang-format on */

enum run_option_id run_option_of(const struct flag *flag)
{
	enum run_option_id id = 0;

	while (id < RUN_OPTION_COUNT && &run_options[id].flag != flag)
		id++;
	return id;
}
