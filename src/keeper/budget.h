/* Counts what an attempt spends towards its group's budget, and stops it when that is gone. */
#ifndef KEEPER_BUDGET_H
#define KEEPER_BUDGET_H

#include "keeper/monitor.h"

/* Zeroed when the attempt begins. */
struct budget {
	int64_t cost, tokens; /* already added to the group's totals */
	bool spent;
};

/* Whether the job's group has nothing left, so that the job must not start. */
bool budget_is_spent(const struct spool *spool, const struct job *job);

/*
 * Adds any new usage to the group's totals. If that spends the budget, it stops the group's other
 * running jobs, and this one as soon as it would ask its model again.
 */
void budget_charge(struct budget *budget, struct spool *spool, const struct job *job,
		   struct monitor *monitor);

#endif
