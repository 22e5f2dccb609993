/* Checking and filling in the options of a group: its name, its limits and its budgets. */
#ifndef OPS_BATCH_H
#define OPS_BATCH_H

#include "ops/prepare.h"

/* Whether the request has a group's options and no --group, and so makes a group of its own. */
bool batch_makes_group(const struct request *request);

/*
 * Call once the draft's agent is known. A job that joins a group inherits the
 * group's limits, unless it sets its own.
 */
int batch_prepare(struct prepared_request *prepared, const struct request *request,
		  struct caller *caller);

/*
 * Makes the request's budgets those of the existing group that it joins. Call just before its jobs
 * are created, so that a refused request changes nothing.
 */
int batch_store_budget(const struct request *request, struct caller *caller);

/* Adds notes on those of `ids` that a key gave again, and that lack the request's group or name. */
void batch_note_left_out(struct list *notes, const struct request *request, const struct ids *ids,
			 struct spool *spool);

/* Refuses a budget of 0, which a record would take for none. */
int batch_check_amount(const char *option, bool given, int64_t amount);

/* Refuses a budget that the driver, which is NULL for a command, could not measure. */
int batch_check_budget(const struct driver *driver, const struct job_spec *spec,
		       const struct request *request);

#endif
