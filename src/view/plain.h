/* Jobs for a person to read. */
#ifndef VIEW_PLAIN_H
#define VIEW_PLAIN_H

#include "job/notice.h"
#include "view/table.h"

enum colour view_delivery_colour(enum delivery_state state);

/*
 * The table of `status`, and of `jobs` in a pipe. A row keeps nothing of its job, so each job can
 * be freed as it is added.
 */
struct table *view_listing_new(void);
void view_listing_add(struct table *table, const struct job *job, const struct style *style,
		      bool with_owner);

/* How a turn ended, in one line with no newline, and what to do next if anything can be done. */
void view_status_line(struct buffer *out, const struct job *job, size_t turn);

void view_history(struct buffer *out, const struct summary *summaries, size_t count,
		  const struct style *style);

#endif
