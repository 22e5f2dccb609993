/* Reads what one run of an agent CLI prints, by its driver's rules. No I/O, no clock. */
#ifndef AGENT_DRIVER_STREAM_H
#define AGENT_DRIVER_STREAM_H

#include <stdbool.h>
#include <stddef.h>

#include "agent/driver/driver.h"
#include "base/clock.h"
#include "base/list.h"
#include "job/enums.h"
#include "job/usage.h"

/* A longer line is skipped, with a warning. */
#define STREAM_LINE_LIMIT ((size_t)128 * 1024 * 1024)

enum stream_event_type {
	STREAM_SESSION,	    /* text: its id, when first seen or changed */
	STREAM_TAKEN,	    /* the oldest message not yet confirmed entered the conversation */
	STREAM_TEXT,	    /* text: more of a reply; no text comes twice */
	STREAM_THINKING,    /* text: more reasoning; may be empty */
	STREAM_TOOL_START,  /* name; text: its input, equal for equal calls. Precedes each end. */
	STREAM_TOOL_OUTPUT, /* an open tool printed */
	STREAM_TOOL_END,    /* name; input; text: its output, which may be empty */
	STREAM_USAGE,	    /* the token count changed */
	STREAM_EMPTY,	    /* the model ended a message with no text, thought or call in it */
	STREAM_WARNING,	    /* text: a retry, a denial or an error that need not be final */
	STREAM_FINAL,	    /* the CLI has answered, well or not, and waits for more or will exit */
};

/* Valid during the callback. `text` and `name` are never NULL; `text` may be invalid UTF-8. */
struct stream_event {
	enum stream_event_type type;
	const char *name;
	const char *text;
	size_t length;
	const char *input; /* of the tool that ended, or NULL */
};

/* What a confined job can run into. */
enum obstacle {
	OBSTACLE_NETWORK,
	OBSTACLE_READ_ONLY,
	OBSTACLE_PROTECTED,
	OBSTACLE_COUNT
};

/* What is known so far. Valid until the stream is next fed. */
struct stream_state {
	const char *session, *model; /* or NULL */
	struct usage usage;	     /* of this run alone */
	struct usage baseline;	     /* to give to the next run in the same session */
	size_t open_tools;
	struct buffer answer;	/* the final reply, or else the latest text that there is of one */
	const char *structured; /* JSON text that the CLI gave apart from the reply, or NULL */
	msec resets_at; /* when its events say that a usage limit ends, on the wall clock; or 0 */
	msec waits;	/* how long the CLI has said that it sleeps before it tries again; or 0 */
	bool hopeless;	/* the CLI goes on retrying what its driver knows cannot succeed */
	bool cut;	/* the reply stopped at the output limit */
	struct list denied; /* names of the tools that were refused, each once */

	/* The first line of a tool's output that showed each kind of obstacle, or NULL. */
	char *obstacles[OBSTACLE_COUNT];
	struct list refused_paths; /* that file tools were given, and might not use */
};

struct stream;
typedef void stream_callback(void *context, const struct stream_event *event);

/* `baseline` is that of the last run in the session being resumed, or NULL. */
struct stream *stream_new(const struct driver *driver, const struct usage *baseline,
			  stream_callback *callback, void *context);
void stream_free(struct stream *stream);

/* For a run that goes on from one that ended as FAULT_EMPTY: it too fails unless it answers. */
void stream_require_answer(struct stream *stream);

/* Takes stdout in pieces of any size, and any bytes at all. */
void stream_feed(struct stream *stream, const char *bytes, size_t length);

/* At the end of the output: reads a last line that has no newline. */
void stream_flush(struct stream *stream);

const struct stream_state *stream_state(const struct stream *stream);

/*
 * How a run that exited by itself ended: FAULT_NONE only if its events say that it succeeded and
 * its exit code agrees. Otherwise *error, owned by the stream, says why in one line; the end of
 * stderr speaks for a CLI whose events did not.
 */
enum fault stream_fault(struct stream *stream, int exit_code, const char *stderr_tail,
			const char **error);

/* Like stream_fault(), for a run that is stopped because state.hopeless or state.waits is set. */
enum fault stream_retry_fault(struct stream *stream, const char **error);

/*
 * Call once the fault is known to be a limit. Returns when it ends, by the CLI's events or else
 * its words; or 0. `zone` is the CLI's value of TZ, or NULL.
 */
msec stream_resets_at(const struct stream *stream, msec now, const char *zone);

#endif
