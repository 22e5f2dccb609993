/* The words that the views share. Each call appends to one line, and what it appends is clean. */
#ifndef VIEW_PHRASE_H
#define VIEW_PHRASE_H

#include "base/text.h"
#include "job/job.h"
#include "view/style.h"

#define PHRASE_QUIESCENT "The team is quiet: all its jobs have settled and no message is unread."
#define PLURAL(count) ((count) == 1 ? "" : "s")

/* Who is spoken to. */
enum voice {
	VOICE_PLAIN,	/* a person */
	VOICE_MARKDOWN, /* a model with a shell */
	VOICE_TOOLS	/* a model with errand's MCP tools */
};

/* Adds a comma, unless nothing has been added since `start`. */
void phrase_comma(struct buffer *out, size_t start);

/* Someone else's text. In Markdown it is a code span, and must not be the start of a line. */
void phrase_quote(struct buffer *out, enum voice voice, const char *text);
void phrase_quote_list(struct buffer *out, enum voice voice, const struct list_view *list);

/* Appends clean text as a fenced block, which no line of the text can close. */
void phrase_fence(struct buffer *out, const char *text);

/* The length of the longest run of backticks in the text. */
size_t phrase_backticks(const char *text);

void phrase_id(struct buffer *out, job_id id, size_t turn);    /* 3, 3.2 */
void phrase_ids(struct buffer *out, const struct ids *ids);    /* 3 4 9 and 12 more */
void phrase_relative(struct buffer *out, msec when, msec now); /* 5m ago, in 4s */

struct short_text phrase_local_time(msec when, msec now); /* 22:34 CET, Sat 26 Dec 03:00 CET */
void phrase_state(struct buffer *out, enum job_state state, enum job_reason reason);
void phrase_outcome(struct buffer *out, const struct outcome *outcome); /* failed (exit 2) */
enum colour phrase_state_colour(enum job_state state);

/* The outcome of a turn, or while it is unsettled its state and what is amiss: running (stale). */
void phrase_standing(struct buffer *out, const struct job *job, size_t turn);
enum colour phrase_standing_colour(const struct job *job);

/* job 3 (NAME) failed (exit 2) after 1.5s, 3 attempts, $0.12 */
void phrase_ending(struct buffer *out, enum voice voice, const struct job *job, size_t turn);

/* Whatever is known of: 40%, STAGE, $0.12, 23% context, 3 requests, 2 tools, 45k tokens */
void phrase_progress(struct buffer *out, enum voice voice, const struct progress *progress);

/* 3 pushes failed, next try in 4s: ERROR. Appends nothing unless pushes are failing. */
void phrase_push_trouble(struct buffer *out, enum voice voice, const struct delivery *delivery,
			 msec now);

/* Says that these jobs of a group were not applied, and how to apply one. */
void phrase_left_out(struct buffer *out, const struct ids *ids);

/* Adds what else the owner of a settled turn should know, each with its remedy if it has one. */
void phrase_remarks(struct list *remarks, enum voice voice, const struct job *job, size_t turn);

/* phrase_remarks() for a terminal, without the commit and the path, which `show` has. */
void phrase_brief_remarks(struct list *remarks, const struct job *job, size_t turn);

#endif
