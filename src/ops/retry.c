#include "ops/retry.h"

#include <stdlib.h>

#include "base/index.h"
#include "ops/lookup.h"
#include "spool/load.h"

struct selection {
	struct caller *caller;
	struct ids ids;
	struct index chosen, named;
};

static void choose(struct selection *selection, job_id id)
{
	ids_add(&selection->ids, id);
	index_put(&selection->chosen, id, 0, selection);
}

/*
 * A job's dependencies are older than it is, so one pass in order of id finds a whole chain. Under
 * --halt, the later jobs of a chain are cancelled before their dependencies can fail them.
 */
static int choose_if_dependant(void *context, struct job *job)
{
	struct selection *selection = context;
	const struct ids *after = &job->spec.after;
	enum job_reason reason = job_last_turn(job)->outcome.reason;

	if ((reason != REASON_DEPENDENCY && reason != REASON_HALT) ||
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

	ids_sort(&selection->ids);
	while (first < all.count && all.items[first] <= selection->ids.items[0])
		first++;
	if (status == 0 && first < all.count)
		status = load_listed(&selection->caller->spool,
				     &(struct ids){ all.items + first, all.count - first },
				     choose_if_dependant, selection);
	ids_free(&all);
	return status;
}

static int choose_named(struct selection *selection, const struct list *jobs)
{
	int status = 0;

	for (size_t i = 0; i < jobs->count && status == 0; i++) {
		struct job job;

		status = lookup_present(selection->caller, jobs->items[i], &job);
		if (status == 0 && job_settled(&job) && job_state(&job) != STATE_COMPLETED) {
			choose(selection, job.id);
			index_put(&selection->named, job.id, 0, selection);
		}
		job_free(&job);
	}
	return status;
}

int retry_plan(struct retry *retry, const struct steering *asked, struct caller *caller,
	       const struct list *jobs)
{
	struct selection selection = { .caller = caller };
	int status = choose_named(&selection, jobs);

	if (status == 0 && selection.ids.count)
		status = choose_dependants(&selection);
	ids_sort(&selection.ids);
	*retry = (struct retry){ 0 };
	for (size_t i = 0; i < selection.ids.count && status == 0; i++) {
		struct steering *turn = APPEND(retry->turns, retry->count);

		*turn = *asked;
		turn->id = selection.ids.items[i];
		if (!index_get(&selection.named, turn->id, 0))
			turn->revision = (struct revision){ 0 };
	}
	ids_free(&selection.ids);
	index_clear(&selection.chosen);
	index_clear(&selection.named);
	return status < 0 ? -1 : 0;
}

void retry_free(struct retry *retry)
{
	free(retry->turns);
}
