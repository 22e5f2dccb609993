/* The options by which `resume` and `retry` change a job for its new turn. */
#ifndef CLI_REVISION_H
#define CLI_REVISION_H

#include "cli/call.h"
#include "ops/steer.h"

extern const struct flag revision_flags[];

/*
 * Sets the steering's revision and environment from the options. The revision points into `models`.
 */
int revision_read(struct steering *steering, struct list *models, const struct call *call);

#endif
