/*
 * The options of `run`, in one table. The command's parser, its help, its completion and the MCP
 * tool all follow from it. A new option needs a constant, a row, and a member of struct request.
 */
#ifndef OPS_RUN_OPTIONS_H
#define OPS_RUN_OPTIONS_H

#include <stdbool.h>
#include <stddef.h>

#include "config/flag.h"

enum run_option_id {
	RUN_AGENT,
	RUN_PROMPT,
	RUN_MODEL,
	RUN_EFFORT,
	RUN_DIRECTORY,
	RUN_SCHEMA,
	RUN_DRIVER,
	RUN_EACH,
	RUN_NULL,
	RUN_VIA,
	RUN_CHECK,
	RUN_ROUNDS,
	RUN_WORKTREE,
	RUN_BASE,
	RUN_DIRTY,
	RUN_SETUP,
	RUN_AFTER,
	RUN_INPUT,
	RUN_IN,
	RUN_ALWAYS,
	RUN_GROUP,
	RUN_JOBS,
	RUN_HALT,
	RUN_BUDGET,
	RUN_BUDGET_TOKENS,
	RUN_PRIORITY,
	RUN_WAIT_FOR_RESET,
	RUN_FALLBACK,
	RUN_ACCESS,
	RUN_ASK,
	RUN_NETWORK,
	RUN_ADD_DIR,
	RUN_ARG,
	RUN_RETRIES,
	RUN_TIMEOUT,
	RUN_QUEUE_TIMEOUT,
	RUN_STALL,
	RUN_MAX_COST,
	RUN_MAX_TOOL_CALLS,
	RUN_MAX_OUTPUT,
	RUN_POOL,
	RUN_NAME,
	RUN_KEY,
	RUN_LABEL,
	RUN_INTENT,
	RUN_CATEGORY,
	RUN_CONTEXT,
	RUN_NOTIFY,
	RUN_TMUX,
	RUN_OPTION_COUNT
};

/* The type of the member of struct request that takes the value. */
enum run_store {
	STORE_SWITCH,	  /* bool */
	STORE_TEXT,	  /* const char * */
	STORE_NUMBER,	  /* int64_t */
	STORE_LIST,	  /* struct list_view: each use of the option adds an item */
	STORE_COMMA_LIST, /* struct list_view: each use adds the items between its commas */
	STORE_ACCESS,
	STORE_STALL,
	STORE_SCHEMA
};

/* The headings of --help. */
enum run_topic {
	RUN_TOPIC_WORK,
	RUN_TOPIC_CHANGES,
	RUN_TOPIC_STEPS,
	RUN_TOPIC_BATCHES,
	RUN_TOPIC_ACCESS,
	RUN_TOPIC_LIMITS,
	RUN_TOPIC_LABELS,
	RUN_TOPIC_COUNT
};

struct run_option {
	struct flag flag;
	enum run_topic topic;
	enum run_store store;
	size_t offset;	    /* in struct request */
	const char *preset; /* the default, in words for --help; or NULL */

	/* Its description in the MCP tool. NULL keeps it out of the tool. */
	const char *tool_help;
};

extern const struct run_option run_options[RUN_OPTION_COUNT];
extern const char *const run_topic_headings[RUN_TOPIC_COUNT];

/* The option that this flag belongs to, or RUN_OPTION_COUNT if it is not one of the table's. */
enum run_option_id run_option_of(const struct flag *flag);

#endif
