/* The state of a stream, and the verbs by which a driver's `events` rules change it. */
#ifndef AGENT_DRIVER_EVENTS_H
#define AGENT_DRIVER_EVENTS_H

#include "agent/driver/meter.h"
#include "agent/driver/stream.h"
#include "base/json.h"

/* The model's present message. */
struct reply {
	int64_t input_tokens, output_tokens, cost; /* as far as they have been counted */
	bool streamed_text, streamed_thinking;
	bool has_content, has_call;
	bool is_answer; /* the answer holds this message's text, not an earlier one's */
	bool ended;
};

struct open_tool {
	char *id, *name, *input;
};

struct stream {
	const struct driver *driver;
	stream_callback *callback;
	void *context;
	struct stream_state state;

	struct buffer line;
	bool skipping;	     /* the rest of a line that is too long */
	bool truncated;	     /* the output ended in the middle of an event */
	struct buffer value; /* of the verb that is running */

	char *session, *model, *structured, *request;
	struct reply reply;
	struct open_tool *tools; /* state.open_tools of them */
	struct meter tokens, cost;

	size_t kept;	 /* bytes of the answer that later replies do not replace */
	bool unanswered; /* no answer has followed the last tool call */

	bool taken, started, finished, failed;
	bool skipped; /* the protocol's rules are not to see this event */
	struct buffer error, warning, fault_text;
	struct list details;
	int status;
	enum fault fault;
};

void events_apply(struct stream *stream, json_object *event);

/* Empty text leaves the last warning standing. */
void events_warn(struct stream *stream, const char *text, size_t length);
void events_close_tools(struct stream *stream);

#endif
