/* From the words of an error to its class. */
#ifndef AGENT_DRIVER_DIAGNOSIS_H
#define AGENT_DRIVER_DIAGNOSIS_H

#include <stdbool.h>

#include "agent/driver/driver.h"
#include "job/enums.h"

struct symptoms {
	const char *error;	  /* what the events said, or NULL */
	int status;		  /* the HTTP status that came with it, or 0 */
	struct list_view details; /* the typed fields that came with it */
	const char *stderr_tail;
	int exit_code;
	bool started;	 /* the model was heard from */
	bool truncated;	 /* its output ended in the middle of an event */
	bool unanswered; /* no answer followed the last tool call */
};

/*
 * Never FAULT_NONE. Appends one clean line to `message`: the error, else the most telling line of
 * stderr, else nothing.
 */
enum fault diagnosis_find(const struct driver *driver, const struct symptoms *symptoms,
			  struct buffer *message);

/* Appends the start of any text as one clean line. */
void diagnosis_add_line(struct buffer *out, const char *text, size_t length);

#endif
