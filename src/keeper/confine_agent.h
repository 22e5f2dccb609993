/* What a driver needs, beyond a job's spec, to keep an agent CLI to the job's access. */
#ifndef KEEPER_CONFINE_AGENT_H
#define KEEPER_CONFINE_AGENT_H

#include "agent/driver/driver.h"
#include "keeper/confine.h"
#include "os/path_watch.h"
#include "os/placeholders.h"

struct agent_confinement {
	char *shell;	/* the stand-in for bash, or NULL */
	char *no_shell; /* why the job must do without the shell that it should have, or NULL */
	json_object *paths, *found;
	struct path_watch watch;
	struct placeholders placeholders;
};

/*
 * Writes the stand-in for bash, reads the files that the driver asks for, and points the request
 * at them. `environment` is the job's. Free the confinement even on failure.
 */
int confine_agent(struct agent_confinement *confinement, struct driver_request *request,
		  const struct driver *driver, const struct spool *spool, const struct job *job,
		  const struct list *environment);
void confine_agent_free(struct agent_confinement *confinement);

/* Sets a driver's variables, each NAME=VALUE, and notes the values that they replace. */
void confine_agent_set_variables(struct list *environment, const struct list *entries);

/*
 * Puts those values back. A job that an agent starts inherits the agent's environment, and must
 * not get that agent's shell or plugin with it.
 */
void confine_agent_restore_variables(struct list *environment);

#endif
