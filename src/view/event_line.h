/* One line of `events`. */
#ifndef VIEW_EVENT_LINE_H
#define VIEW_EVENT_LINE_H

#include "base/json.h"
#include "job/job.h"

struct event_line {
	const char *cursor;
	const char *event;
	msec at;
	job_id id;

	/* The job as the event left it, but with its present owner. NULL if its record is gone. */
	const struct job *job;
	size_t turn;
};

json_object *view_event_line_json(const struct event_line *line);

/* Appends the line and a newline. It starts with the cursor, the time, the id and the event. */
void view_event_line(struct buffer *out, const struct event_line *line, bool with_owner);

#endif
