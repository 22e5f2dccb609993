/* What a job wanted and its access withheld, as far as the CLI's events show it. */
#ifndef AGENT_DRIVER_WITHHELD_H
#define AGENT_DRIVER_WITHHELD_H

#include "agent/driver/stream.h"

/* Looks in the output of a tool for the errors that confinement causes. */
void withheld_scan(struct stream_state *state, const struct driver *driver, const char *tool,
		   const struct buffer *output);

/* Adds a phrase for each thing, such as "the network (ERROR); --network grants it". */
void withheld_list(const struct stream_state *state, const struct driver *driver,
		   const struct driver_request *request, struct list *phrases);

#endif
