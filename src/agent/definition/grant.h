/* What a job gets of all that its definition asks for, on one driver and at one access. */
#ifndef AGENT_DEFINITION_GRANT_H
#define AGENT_DEFINITION_GRANT_H

#include "agent/definition/definition.h"
#include "agent/driver/driver.h"

/* The driver that runs it when none is asked for, given the [agent] driver setting; or an error. */
const char *grant_driver(const struct definition *definition, const char *setting);

/* Adds those of the definition's models that are not another CLI's. */
void grant_models(const struct definition *definition, const char *driver, struct list *models);

/* Adds what a narrowed definition allows, in the form that a driver_request takes. */
void grant_tools(const struct definition *definition, struct list *tools);

/* What a definition asks for and will not get. */
struct shortfall {
	struct list names; /* of each tool, server, model and key */
	struct list notes; /* one line for each cause, with its remedy */
};

/*
 * Fills `shortfall` for a job that makes `request` of `driver`. The definition's models do not
 * count if the job was given its own. With a NULL driver, its tools and models are not judged.
 */
void grant_shortfall(const struct definition *definition, const struct driver *driver,
		     const struct driver_request *request, bool own_models,
		     struct shortfall *shortfall);
void shortfall_free(struct shortfall *shortfall);

#endif
