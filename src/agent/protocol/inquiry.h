/* Something that an agent asks and then waits for: a permission, or the answer to a question. */
#ifndef AGENT_PROTOCOL_INQUIRY_H
#define AGENT_PROTOCOL_INQUIRY_H

#include "base/json.h"

enum tool_kind {
	TOOL_OTHER,
	TOOL_READS, /* files or the web, or nothing at all */
	TOOL_WRITES,
	TOOL_EXECUTES
};

struct inquiry {
	int64_t number; /* from 1, within one run of the CLI */
	char *text;

	/* For a permission. A question has no tool. */
	char *tool;
	json_object *input; /* the tool's arguments, or NULL */
	enum tool_kind kind;
	struct list paths; /* that the agent says the tool will touch */

	/* For a question. */
	struct list options;
	bool may_permit; /* the agent may take the answer as a permission */
	char *key;	 /* of its answer in `answers` */

	/* One request of the agent's can hold several questions, which then share these. */
	json_object *request, *answers;
	struct inquiry *next;
};

struct inquiry_answer {
	bool allowed;	  /* or for a question, answered */
	const char *text; /* the answer to a question; or why not, in words for the model */
	bool explained;	  /* it is refused, and the reason is the owner's own */
	const char *path; /* the one that it was refused for, if outside the job's directories */
};

void inquiry_free(struct inquiry *inquiry);

/* Adds to `options` the member `key` of each object in `array`, and each string in it. */
void inquiry_add_options(struct inquiry *inquiry, json_object *array, const char *key);

/* Appends a line that tells the model what was refused, and why. */
void inquiry_describe_refusal(const struct inquiry *inquiry, const char *why, struct buffer *out);

#endif
