/* gc and rm. gc removes jobs by age, and rm by id. */

#include "spool/gc.h"
#include "base/log.h"
#include "caller/scope.h"
#include "cmd/table.h"
#include "view/phrase.h"

struct removal {
	struct call *call;
	struct gc gc;
	struct list kept; /* the paths of worktrees */
};

static bool may_discard(void *context, const struct job *job)
{
	const struct removal *removal = context;

	return removal->call->caller.all || scope_owns(&removal->call->caller, job);
}

static void note_kept(void *context, const struct job *job)
{
	struct removal *removal = context;

	list_add_once(&removal->kept, job->spec.worktree.path);
	log_say("kept the worktree of job " JOB_ID ", which holds work: %s", job->id,
		job->spec.worktree.path);
}

static int begin(struct removal *removal, struct call *call, struct gc rules)
{
	*removal = (struct removal){ .call = call, .gc = rules };
	removal->gc.kept = note_kept;
	removal->gc.context = removal;
	return gc_begin(&removal->gc, &call->caller.spool);
}

static int report(const struct removal *removal)
{
	struct buffer out = { 0 };

	if (removal->call->format == FORMAT_JSON) {
		json_object *object = json_new_object();

		json_set_count(object, "removed", (int64_t)removal->gc.removed);
		json_set_list(object, "kept_worktrees", list_view(&removal->kept));
		return stdout_json(object);
	}
	for (size_t i = 0; i < removal->kept.count; i++)
		buffer_printf(&out, "%s\n", removal->kept.items[i]);
	return stdout_finish(&out);
}

static int end(struct removal *removal, int status)
{
	/* The job is gone by now, so rm --force can no longer name it. */
	if (removal->gc.abandon && removal->kept.count)
		log_say("to discard a kept worktree, give its path to git worktree remove --force");
	if (status >= 0 && report(removal) < 0)
		status = -1;
	gc_end(&removal->gc);
	list_free(&removal->kept);
	return status;
}

static int run_gc(struct call *call)
{
	struct removal removal;
	int status = begin(&removal, call,
			   (struct gc){
				   .older_than = call_number(call, "older-than",
							     call->caller.settings.spool.keep),
				   .undelivered = call_has(call, "undelivered"),
				   .may_discard = may_discard,
			   });

	if (status == 0)
		status = gc_all(&removal.gc, &call->caller.spool);
	if (status == 0 && call->format == FORMAT_TEXT && removal.gc.removed)
		log_say("removed %zu job%s", removal.gc.removed, PLURAL(removal.gc.removed));
	return end(&removal, status);
}

static int remove_one(struct removal *removal, const char *text)
{
	struct caller *caller = &removal->call->caller;
	struct target target;
	enum spool_status found = scope_find(caller, text, PURPOSE_CONTROL, &target, NULL);

	if (found < 0) {
		if (found != SPOOL_DAMAGED || gc_damaged(&caller->spool, target.id) < 0)
			return -1;
		removal->gc.removed++;
		return 0;
	}
	if (target.pinned)
		return error_set("a turn cannot be removed by itself; name the job alone");
	switch (gc_job(&removal->gc, &caller->spool, target.id)) {
	case GC_REMOVED:
		return 0;
	case GC_UNSETTLED:
		return error_set("job " JOB_ID " has not settled; cancel it first", target.id);
	case GC_ATTACHED:
		return error_set("errand attach has job " JOB_ID " open; quit that first",
				 target.id);
	case GC_NEEDED:
		return error_set(
			"an unsettled job descends from job " JOB_ID
			", runs after it or uses its worktree; wait for that one, or cancel it",
			target.id);
	default:
		return -1;
	}
}

static int run_rm(struct call *call)
{
	struct removal removal;
	int status = begin(&removal, call,
			   (struct gc){ .undelivered = true,
					.abandon = true,
					.force = call_has(call, "force") });

	for (size_t i = 0; i < call->operands.count && status >= 0; i++) {
		if (remove_one(&removal, call->operands.items[i]) < 0) {
			log_error();
			status = EXIT_REFUSED;
		}
	}
	return end(&removal, status);
}

static const struct flag gc_flags[] = {
	{ "older-than", 0, VALUE_DURATION, "D", "jobs that settled this long ago (default: 7d)" },
	{ "undelivered", 0, VALUE_NONE, NULL, "your undelivered ones too" },
	{ 0 },
};

static const struct flag rm_flags[] = {
	{ "force", 'f', VALUE_NONE, NULL, "also discard work that was not applied or merged" },
	{ 0 },
};

const struct command gc_command = {
	.name = "gc",
	.synopsis = "[OPTION...]",
	.summary = "Remove old jobs whose results have been delivered",
	.flags = gc_flags,
	.scoped = true,
	.way_out = true,
	.run = run_gc,
};

const struct command rm_command = {
	.name = "rm",
	.synopsis = "[OPTION...] ID...",
	.summary = "Remove settled jobs, delivered or not",
	.flags = rm_flags,
	.least = 1,
	.most = OPERANDS_ANY,
	.operand = VALUE_JOB,
	.scoped = true,
	.way_out = true,
	.run = run_rm,
};
