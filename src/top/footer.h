/* The last line of `top`: its keys, a message, or a prompt and what is typed at it. */
#ifndef TOP_FOOTER_H
#define TOP_FOOTER_H

#include "top/dashboard.h"

/* Opens a prompt about the selected job, or sets a message that says why it does not apply. */
void footer_open(struct dashboard *dashboard, enum prompt prompt);

/* Gives a key to the open prompt. Returns false for one that should scroll the page instead. */
bool footer_press(struct dashboard *dashboard, int key);

/* Closes the prompt for a question that is no longer open. Call when the jobs have been read. */
void footer_update(struct dashboard *dashboard);

void footer_set_filter(struct dashboard *dashboard, const char *text);
void footer_draw(const struct dashboard *dashboard, const struct style *style);

#endif
