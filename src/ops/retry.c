#include "ops/retry.h"

#include "base/index.h"
#include "spool/load.h"

struct selection {
	struct caller *caller;
	struct ids *ids;
	struct index chosen;
};

static void choose(struct selection *selection, job_id id)
{
	ids_add(selection->ids, id);
	index_put(&selection->chosen, id, 0, selection);
}

/* A job's dependencies are older than it is, so one pass in order of id finds a whole chain. */
static int choose_if_dependant(void *context, struct job *job)
{
	struct selection *selection = context;
	const struct ids *after = &job->spec.after;

	if (job_last_turn(job)->outcome.reason != REASON_DEPENDENCY ||
	    !scope_lists(selection->caller, job))
		return 0;
	for (size_t i = 0; i < after->count; i++) {
		if (!job_after_turn(&job->spec, i) &&
		    index_get(&selection->chosen, after->items[i], 0)) {
			choose(selection, job->id);
			break;
		}
	}
	return 0;
}

static int choose_dependants(struct selection *selection)
{
	struct ids all = { 0 };
	int status = record_list(&selection->caller->spool, DIR_LIVE, DIR_DONE, &all);
	size_t first = 0;

	ids_sort(selection->ids);
	while (first < all.count && all.items[first] <= selection->ids->items[0])
		first++;
	if (status == 0 && first < all.count)
		status = load_listed(&selection->caller->spool,
				     &(struct ids){ all.items + first, all.count - first },
				     choose_if_dependant, selection);
	ids_free(&all);
	return status;
}

int retry_select(struct ids *ids, struct caller *caller, const struct list *jobs)
{
	struct selection selection = { .caller = caller, .ids = ids };
	int status = 0;

	for (size_t i = 0; i < jobs->count && status == 0; i++) {
		struct target target;
		struct job job;

		status = scope_find(caller, jobs->items[i], PURPOSE_CONTROL, &target, &job);
		if (status == 0 && job_settled(&job) && job_state(&job) != STATE_COMPLETED)
			choose(&selection, job.id);
		job_free(&job);
	}
	if (status == 0 && ids->count)
		status = choose_dependants(&selection);
	ids_sort(ids);
	index_clear(&selection.chosen);
	return status < 0 ? -1 : 0;
}
