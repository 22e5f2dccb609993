/* An agent's question in a report. */
#ifndef VIEW_MARKDOWN_QUESTION_H
#define VIEW_MARKDOWN_QUESTION_H

#include "view/markdown.h"

/* Appends "asks to use TOOL: TEXT" or "asks: TEXT", with at most `limit` bytes of each quoted. */
void markdown_question_summary(struct buffer *out, const struct question *question, size_t limit);

/* What markdown_notice_line() and markdown_notice_body() do for a notice that is a question. */
void markdown_question_line(struct buffer *out, const struct notice *notice);
void markdown_question_body(struct buffer *out, const struct report *report,
			    const struct notice *notice, size_t budget);

#endif
