/* An agent's events as a readable account of what it said and did, safe for a terminal. */
#ifndef VIEW_TRANSCRIPT_H
#define VIEW_TRANSCRIPT_H

#include "agent/driver/driver.h"
#include "base/buffer.h"
#include "view/style.h"

struct transcript;

/* Starts the transcript of one attempt. Text is appended to `out`, which the caller may empty. */
struct transcript *transcript_new(const struct driver *driver, const struct style *style,
				  struct buffer *out);
void transcript_feed(struct transcript *transcript, const char *bytes, size_t length);

/* Ends the last line, and frees the transcript. */
void transcript_finish(struct transcript *transcript);

#endif
