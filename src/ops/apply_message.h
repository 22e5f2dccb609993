/* The message of the commit that apply --commit makes of a job. */
#ifndef OPS_APPLY_MESSAGE_H
#define OPS_APPLY_MESSAGE_H

#include "ops/apply.h"

/* `given` is the person's own message, or NULL. */
void apply_message(struct buffer *out, struct apply_item *item, const char *given);

#endif
