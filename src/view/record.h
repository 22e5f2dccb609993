/* One job in full, for a person to read. */
#ifndef VIEW_RECORD_H
#define VIEW_RECORD_H

#include "job/job.h"
#include "view/style.h"

/* `show`: everything on record up to that turn, but for the environment. */
void view_record(struct buffer *out, const struct job *job, size_t turn, const struct style *style);

#endif
