/* Working out what an agent's name stands for: a driver, and perhaps a definition on top of it. */
#ifndef OPS_AGENT_RESOLVE_H
#define OPS_AGENT_RESOLVE_H

#include "agent/definition/definition.h"
#include "agent/driver/driver.h"
#include "caller/caller.h"

struct resolved_agent {
	struct driver *driver; /* NULL for a plain command */
	struct definitions definitions;
	const char *system;
	const struct definition *definition; /* NULL for a driver by itself */
	struct list models, tools;
	bool own_models;   /* the job was given models, which replace the definition's */
	bool worktree;	   /* the definition asks for a new one */
	struct list notes; /* what the job asked for and will not get, each a line to pass on */
};

/*
 * Fills in the spec's driver, access, tools and default model from its agent, driver and access as
 * they were asked for, and refuses what the driver could not enforce or measure. The spec then
 * points into `resolved`, which must be freed even on failure.
 */
int agent_resolve(struct resolved_agent *resolved, const struct caller *caller,
		  struct job_spec *spec, const char *schema);
void agent_resolved_free(struct resolved_agent *resolved);

/*
 * For a job that is to go on with more access: lowers *access to the most that the job's definition
 * allows now. Fails if the definition is gone or cannot be read.
 */
int agent_limit_access(const struct job_spec *spec, const struct settings *settings,
		       enum access *access);

/* Calls `visit` for each agent on offer in `directory`, drivers first, and for each bad file. */
void agent_each(const char *directory, void (*visit)(void *context, const struct definition *agent),
		void *context);

#endif
