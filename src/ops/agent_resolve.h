/* Working out what an agent's name stands for: a driver, and perhaps a definition on top of it. */
#ifndef OPS_AGENT_RESOLVE_H
#define OPS_AGENT_RESOLVE_H

#include "agent/definition/definition.h"
#include "agent/driver/driver.h"
#include "caller/caller.h"

struct casting {
	struct driver *driver; /* NULL for a plain command */
	struct definitions definitions;
	const char *system;
	struct list models;
};

/*
 * Fills in the spec's driver, access, tools and default model from its agent, driver and access as
 * they were asked for, and refuses what the driver could not enforce or measure. The spec then
 * refers to the casting, which must be freed even on failure.
 */
int casting_resolve(struct casting *casting, const struct session *session, struct job_spec *spec,
		    const char *schema);
void casting_free(struct casting *casting);

/* Calls `visit` for each agent on offer in `directory`, drivers first, and for each bad file. */
void casting_each(const char *directory,
		  void (*visit)(void *context, const struct definition *agent), void *context);

#endif
