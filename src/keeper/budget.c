#include "keeper/budget.h"

#include "base/log.h"
#include "base/text.h"
#include "job/policy.h"
#include "spool/group.h"
#include "spool/lineage.h"
#include "spool/role.h"
#include "spool/wakeup.h"

bool budget_is_spent(const struct spool *spool, const struct job *job)
{
	const struct group *group = &job->spec.group;
	struct group_totals totals = { 0 };

	return job->spec.driver && (group->max_cost || group->max_tokens) &&
	       group_update(spool, job, &totals) == 0 && group_is_spent(group, &totals);
}

/* A job that is only being checked spends nothing, and may yet complete. */
static bool must_stop(const struct job *other, const struct job *job,
		      const struct group_totals *totals)
{
	return other->spec.driver && other->plan.kind == ATTEMPT_WORK &&
	       text_equal(other->spec.owner, job->spec.owner) &&
	       text_equal(other->spec.group.name, job->spec.group.name) &&
	       group_is_spent(&other->spec.group, totals);
}

static void stop_others(struct spool *spool, const struct job *job,
			const struct group_totals *totals)
{
	const struct stop stop = { .reason = REASON_BUDGET };
	struct ids kept = { 0 };

	role_list_kept_jobs(spool, &kept);
	for (size_t i = 0; i < kept.count; i++) {
		struct job other;

		if (record_load(&other, spool, kept.items[i], RECORD_READ) == SPOOL_OK &&
		    must_stop(&other, job, totals) && lineage_stop(spool, other.id, stop, NULL) < 0)
			log_error();
		job_free(&other);
	}
	ids_free(&kept);

	/* The runner passes each stop on to its keeper, and a keeper's writes do not wake it. */
	wakeup_runner(spool);
}

static int64_t growth(int64_t now, int64_t before)
{
	return now > before ? now - before : 0;
}

void budget_charge(struct budget *budget, struct spool *spool, const struct job *job,
		   struct monitor *monitor)
{
	if (!job->spec.group.name || !monitor->stream)
		return;

	struct usage usage = monitor_progress(monitor).usage;
	const struct group_totals more = { .cost = growth(usage.cost, budget->cost),
					   .tokens = growth(usage.tokens, budget->tokens) };
	struct group_totals totals = more;
	bool has_more = more.cost || more.tokens;

	/* What could not be added is tried again with the job's next output. */
	if (has_more && group_update(spool, job, &totals) < 0) {
		log_error();
	} else if (has_more) {
		budget->cost += more.cost;
		budget->tokens += more.tokens;
		if (!budget->spent && (budget->spent = group_is_spent(&job->spec.group, &totals)))
			stop_others(spool, job, &totals);
	}

	/* A request with no tool call in it was the answer, which has been paid for. */
	if (budget->spent && !monitor->answered &&
	    (monitor->watchdog.open_tools || monitor->watchdog.after_tool))
		monitor_request_stop(monitor, REASON_BUDGET, POLICY_BUDGET_SPENT);
}
