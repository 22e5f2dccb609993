/* One notice in a report: its line at the top, and its body further down. */
#ifndef VIEW_MARKDOWN_NOTICE_H
#define VIEW_MARKDOWN_NOTICE_H

#include "view/markdown.h"

enum {
	MARKDOWN_LEAST_BODY = 400 /* a heading, how to read on, and a little of the result */
};

/* Appends the notice's line. It is shorter than half of ROOM_LEAST. */
void markdown_notice_line(struct buffer *out, const struct notice *notice);

/*
 * Appends the body to an empty buffer. The body uses no more than `budget` of the report's room,
 * unless that is too little for its heading and for saying how to read on.
 */
void markdown_notice_body(struct buffer *out, const struct report *report,
			  const struct notice *notice, size_t budget);

#endif
