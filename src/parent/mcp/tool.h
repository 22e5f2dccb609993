/* One descriptor for each tool, from which its schema and the checks on its arguments follow. */
#ifndef PARENT_MCP_TOOL_H
#define PARENT_MCP_TOOL_H

#include "base/json.h"

struct invocation;

enum parameter_type {
	PARAMETER_TEXT,
	PARAMETER_FLAG,
	PARAMETER_NUMBER,
	PARAMETER_ACCESS,
	PARAMETER_JOB,
	PARAMETER_JOBS,
	PARAMETER_TEXTS,
	PARAMETER_OBJECT
};

/* A table of them ends with a NULL name. */
struct parameter {
	const char *name;
	enum parameter_type type;
	bool required;
	const char *description;
};

struct tool {
	const char *name;
	const char *description;
	const struct parameter *parameters;
	const struct parameter *(*make_parameters)(void); /* in place of `parameters` */

	/* Its annotations. Leaving one out claims nothing. */
	bool read_only;	 /* it changes nothing, not even which notices are delivered */
	bool harmless;	 /* it destroys nothing: no file, and no work in progress */
	bool idempotent; /* calling it again with the same arguments changes nothing more */
	bool local;	 /* it starts nothing that can reach beyond this machine */

	/* Leaves its answer in the invocation, or returns -1 to have the last error be that. */
	int (*run)(struct invocation *invocation);
};

extern const struct tool run_tool, wait_tool, jobs_tool, result_tool, steer_tool, interrupt_tool,
	cancel_tool, agents_tool, logs_tool, diff_tool, apply_tool, retry_tool, answer_tool;

const struct tool *tool_find(const char *name); /* or NULL */

/* The result of tools/list. */
json_object *tool_list(void);

/* `arguments` is an object or NULL. The calls below are for arguments that have passed this. */
int tool_check(const struct tool *tool, json_object *arguments);

/* Some models fill in every argument, so null and "" count as left out. A number comes as text. */
const char *tool_text(json_object *arguments, const char *name); /* or NULL */
bool tool_flag(json_object *arguments, const char *name);

/* Sets *size to a number of bytes, or to 0 if the argument was left out. */
int tool_size(json_object *arguments, const char *name, int64_t *size);
void tool_texts(json_object *arguments, const char *name, struct list *texts);

#endif
