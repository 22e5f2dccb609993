/* An agent's question in words for a person, and as JSON. */
#ifndef VIEW_QUESTION_H
#define VIEW_QUESTION_H

#include "base/json.h"
#include "job/notice_id.h"
#include "view/phrase.h"

/* On one line: "asks to use TOOL: TEXT" or "asks: TEXT". */
void view_question_line(struct buffer *out, enum voice voice, const struct question *question);

/* All that a person needs to decide: who asks, the text, the tool's arguments and the options. */
void view_question(struct buffer *out, const struct job *job, size_t number);

/* The commands that answer it, on one line. */
void view_question_remedy(struct buffer *out, enum voice voice, const struct job *job,
			  size_t number);

json_object *view_question_json(const struct job *job, size_t number);

#endif
