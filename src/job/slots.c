#include "job/slots.h"

#include <string.h>

#include "base/text.h"
#include "job/usage_limit.h"

struct slot_user slot_user_of(const struct job *job)
{
	struct slot_user user = { .id = job->id,
				  .group_slots = job->spec.group.slots,
				  .priority = job->spec.priority,
				  .account = usage_limit_account(job) };
	const char *model = job_planned_model(job), *slash = model ? strchr(model, '/') : NULL;

	list_add(&user.limits, LIMIT_GLOBAL);
	if (job->spec.pool)
		list_add(&user.limits, job->spec.pool);
	if (job->spec.agent)
		list_printf(&user.limits, LIMIT_DRIVER "%s", job->spec.driver);
	if (slash)
		list_printf(&user.limits, LIMIT_PROVIDER "%.*s", (int)(slash - model), model);
	if (model)
		list_printf(&user.limits, LIMIT_MODEL "%s", model);
	if (job->spec.group.name)
		list_printf(&user.limits, LIMIT_GROUP "%s %s", job->spec.group.name,
			    job->spec.owner ? job->spec.owner : "");
	ids_add_all(&user.lineage, &job->spec.lineage);
	return user;
}

struct slot_user slot_user_copy(const struct slot_user *like, job_id id)
{
	struct slot_user user = { .id = id,
				  .group_slots = like->group_slots,
				  .priority = like->priority,
				  .account = like->account };

	list_add_all(&user.limits, &like->limits);
	ids_add_all(&user.lineage, &like->lineage);
	return user;
}

void slot_user_free(struct slot_user *user)
{
	list_free(&user->limits);
	ids_free(&user->lineage);
}

static const struct named_limit *find(const struct named_limit *items, size_t count,
				      const char *name)
{
	for (size_t i = 0; i < count; i++)
		if (strcmp(items[i].name, name) == 0)
			return &items[i];
	return NULL;
}

int64_t slots_allowed(const struct limits *limits, const char *name)
{
	const struct settings *settings = limits->settings;
	const struct named_limit *own = find(limits->set, limits->set_count, name);

	if (!own)
		own = find(settings->named_limits, settings->named_limit_count, name);
	if (own)
		return own->slots;
	if (strcmp(name, LIMIT_GLOBAL) == 0)
		return settings->limits.global;
	if (text_after(name, LIMIT_DRIVER))
		return 0;
	if (text_after(name, LIMIT_PROVIDER))
		return settings->limits.provider;
	return text_after(name, LIMIT_MODEL) ? settings->limits.model : settings->limits.pool;
}

static bool has_lending_ancestor(const struct slot_user *candidate, const struct slot_user *running,
				 size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (running[i].lending && ids_has(&candidate->lineage, running[i].id))
			return true;
	return false;
}

/*
 * A job that waits lends its slot to its own descendants. They have ended by the time that it goes
 * on, so the limit is not exceeded. But two waiting jobs could each hold the slot that the other's
 * child needs. To end that deadlock, a lender that is stuck lends to other jobs' children too.
 */
static bool is_lent(const struct slot_user *lender, const char *name,
		    const struct slot_user *running, size_t count,
		    const struct slot_user *candidate)
{
	bool busy = false;

	if (!lender->lending)
		return false;
	if (candidate && ids_has(&candidate->lineage, lender->id))
		return true;
	for (size_t i = 0; i < count; i++) {
		if (!ids_has(&running[i].lineage, lender->id))
			continue;
		if (list_has(&running[i].limits, name))
			return true;
		busy = busy || !running[i].lending;
	}
	return candidate && lender->stuck && !busy &&
	       has_lending_ancestor(candidate, running, count);
}

int64_t slots_used(const char *name, const struct slot_user *running, size_t count,
		   const struct slot_user *candidate)
{
	int64_t used = 0;

	for (size_t i = 0; i < count; i++)
		used += list_has(&running[i].limits, name) &&
			!is_lent(&running[i], name, running, count, candidate);
	return used;
}

const char *slots_blocker(const struct limits *limits, const struct slot_user *running,
			  size_t count, const struct slot_user *candidate)
{
	/* Try the narrowest limit first, since that is the one to name to a person. */
	for (size_t i = candidate->limits.count; i-- > 0;) {
		const char *name = candidate->limits.items[i];
		int64_t allowed = text_after(name, LIMIT_GROUP) ? candidate->group_slots
								: slots_allowed(limits, name);

		if (allowed && (int64_t)count >= allowed &&
		    slots_used(name, running, count, candidate) >= allowed)
			return name;
	}
	return NULL;
}
