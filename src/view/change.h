/* One line of `events`. */
#ifndef VIEW_CHANGE_H
#define VIEW_CHANGE_H

#include "base/json.h"
#include "job/job.h"

struct change {
	const char *cursor;
	const char *event;
	msec at;
	job_id id;

	/* The job as the event left it, but with its present owner. NULL if its record is gone. */
	const struct job *job;
	size_t turn;
};

json_object *view_change_json(const struct change *change);

/* Appends the line and a newline. It starts with the cursor, the time, the id and the event. */
void view_change(struct buffer *out, const struct change *change, bool with_owner);

#endif
