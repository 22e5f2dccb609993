#include "caller/scope.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "spool/group.h"
#include "spool/lineage.h"
#include "spool/load.h"
#include "spool/owner.h"

#define LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"

enum {
	NAME_LIMIT = 64
};

bool scope_owns(const struct caller *caller, const struct job *job)
{
	return text_equal(job->owner, caller->owner);
}

bool scope_lists(const struct caller *caller, const struct job *job)
{
	return !job->spec.quiescent && (caller->all || scope_owns(caller, job));
}

bool scope_reaches(struct caller *caller, const struct job *job)
{
	if (caller->all)
		return true;
	return scope_owns(caller, job) &&
	       (caller->owner || caller->all_terminals || caller_shares_terminal(caller, job));
}

int scope_check_name(const char *name)
{
	if (!*name || !strchr(LETTERS, *name) || name[strspn(name, LETTERS "0123456789_-")] ||
	    strlen(name) > NAME_LIMIT)
		return error_set(
			"'%s' is not a name; use a letter and then up to %d letters, digits, _ or -",
			name, NAME_LIMIT - 1);
	return 0;
}

int scope_check_group(const char *name)
{
	if (name[0] == '@')
		return error_set("write --group %s; the @ is for where ids go", name + 1);
	return id_parse(name) ? 0 : scope_check_name(name);
}

static bool is_team_member(struct caller *caller)
{
	struct owner lead;

	if (!caller->inside.id)
		return false;

	bool team = owner_load(&lead, &caller->spool, caller->inside.owner) == 0 && lead.team;

	owner_free(&lead);
	return team;
}

static bool may(struct caller *caller, struct job *job, enum purpose purpose)
{
	if (job->spec.quiescent)
		return false;
	if (caller->all || scope_owns(caller, job) ||
	    text_equal(lineage_recipient(&caller->spool, job), caller->owner))
		return true;
	if (purpose == PURPOSE_LOOK &&
	    (job->id == caller->inside.id || ids_has(&caller->inside.spec.after, job->id)))
		return true;
	return purpose != PURPOSE_CONTROL && text_equal(job->owner, caller->inside.owner) &&
	       is_team_member(caller);
}

struct search {
	struct caller *caller;
	const char *name;
	job_id latest;
};

static int match_name(void *context, struct job *job)
{
	struct search *search = context;

	if (text_equal(job->spec.name, search->name) && scope_lists(search->caller, job))
		search->latest = job->id;
	return 0;
}

static job_id find_among_dependencies(struct caller *caller, const char *name)
{
	const struct ids *after = &caller->inside.spec.after;
	job_id found = 0;

	for (size_t i = 0; i < after->count && !found; i++) {
		struct job job;

		if (record_load(&job, &caller->spool, after->items[i], RECORD_PEEK) == SPOOL_OK &&
		    text_equal(job.spec.name, name))
			found = job.id;
		job_free(&job);
	}
	return found;
}

static job_id find_name(struct caller *caller, const char *name, enum purpose purpose)
{
	struct spool *spool = &caller->spool;
	struct search search = { caller, name,
				 owner_find_link(spool, caller->owner, LINK_NAME, name) };

	if (!search.latest && purpose == PURPOSE_LOOK)
		search.latest = find_among_dependencies(caller, name);
	if (!search.latest && purpose != PURPOSE_CONTROL && is_team_member(caller))
		search.latest = owner_find_link(spool, caller->inside.owner, LINK_NAME, name);

	/* A job that was passed up, or is another owner's, has no link under this owner. */
	if (!search.latest)
		load_each(spool, DIR_LIVE, caller->all ? DIR_DONE : DIR_UNREAD, match_name,
			  &search);
	return search.latest;
}

struct group_search {
	const char *name;
	struct ids *ids;
};

static int match_group(void *context, struct job *job)
{
	struct group_search *search = context;

	if (text_equal(job->spec.group.name, search->name))
		ids_add(search->ids, job->id);
	return 0;
}

static int find_group(struct caller *caller, const char *name, struct ids *ids)
{
	int status = 0;

	if (caller->all)
		status = load_each(&caller->spool, DIR_LIVE, DIR_DONE, match_group,
				   &(struct group_search){ name, ids });
	else if (scope_check_group(name) == 0)
		status = group_list(&caller->spool, caller->owner, name, ids);
	if (status == 0 && ids->count == 0)
		return error_set(
			"there is no group @%s; errand run --group NAME makes one, and errand jobs --all lists your jobs",
			name);
	return status;
}

/* Returns the id of the group's one job, or -1. */
static job_id only_member(struct caller *caller, const char *name)
{
	struct ids ids = { 0 };
	job_id id = find_group(caller, name, &ids) == 0 && ids.count ? ids.items[0] : -1;

	if (ids.count > 1)
		id = error_set("@%s is %zu jobs, and this takes one; choose from errand jobs @%s",
			       name, ids.count, name);
	ids_free(&ids);
	return id;
}

static enum spool_status not_found(const struct caller *caller, const char *text)
{
	/* Suggest -A only to a person, not to an agent. */
	bool person = !caller->owner && !caller->all;

	error_set("job '%s' not found; see errand jobs --all%s", text,
		  person ? ", and add -A if it is another owner's" : "");
	return SPOOL_MISSING;
}

static enum spool_status load(struct caller *caller, const char *text, enum purpose purpose,
			      struct target *target, struct job *job)
{
	if (!target->id)
		return not_found(caller, text);
	if (target->id == caller->inside.id && purpose != PURPOSE_LOOK)
		return error_set("job " JOB_ID " cannot do that to itself; exit instead",
				 target->id);

	enum spool_status loaded = load_job(job, &caller->spool, target->id, RECORD_PEEK);

	if (loaded < 0)
		return loaded == SPOOL_MISSING ? not_found(caller, text) : loaded;
	if (!may(caller, job, purpose))
		return not_found(caller, text);
	if (target->turn > job->turn_count) {
		error_set("job " JOB_ID " has no turn %zu; its last is %zu", job->id, target->turn,
			  job->turn_count);
		return SPOOL_MISSING;
	}
	if (!target->pinned)
		target->turn = job->turn_count;
	return 0;
}

enum spool_status scope_find(struct caller *caller, const char *text, enum purpose purpose,
			     struct target *target, struct job *job)
{
	const char *dot = strchr(text, '.');
	char *head = xstrndup(text, strcspn(text, "."));
	struct job found = { 0 };

	*target =
		(struct target){ id_parse(head), dot ? (size_t)id_parse(dot + 1) : 0, dot != NULL };
	if (head[0] == '@' && (target->id = only_member(caller, head + 1)) < 0) {
		free(head);
		if (job)
			*job = found;
		return SPOOL_FAILED;
	}
	if (!target->id && scope_check_name(head) == 0)
		target->id = find_name(caller, head, purpose);
	if (dot && !target->turn)
		target->id = 0;
	free(head);

	enum spool_status status = load(caller, text, purpose, target, &found);

	if (status < 0 || !job)
		job_free(&found);
	if (job)
		*job = found;
	return status;
}

static bool has_completed(struct spool *spool, job_id id)
{
	struct job job;
	bool completed = record_load(&job, spool, id, RECORD_PEEK) == SPOOL_OK &&
			 job_state(&job) == STATE_COMPLETED;

	job_free(&job);
	return completed;
}

int scope_expand_completed(struct caller *caller, struct list *jobs, struct ids *left_out)
{
	struct list given = *jobs;
	int status = 0;

	*jobs = (struct list){ 0 };
	for (size_t i = 0; i < given.count && status == 0; i++) {
		struct ids ids = { 0 };

		if (given.items[i][0] == '@')
			status = find_group(caller, given.items[i] + 1, &ids);
		else
			list_add(jobs, given.items[i]);
		for (size_t j = 0; j < ids.count; j++) {
			if (left_out && !has_completed(&caller->spool, ids.items[j]))
				ids_add(left_out, ids.items[j]);
			else
				list_printf(jobs, JOB_ID, ids.items[j]);
		}
		ids_free(&ids);
	}
	list_free(&given);
	return status;
}

int scope_expand(struct caller *caller, struct list *jobs)
{
	return scope_expand_completed(caller, jobs, NULL);
}

struct elsewhere {
	struct caller *caller;
	size_t count;
};

static int count_elsewhere(void *context, struct job *job)
{
	struct elsewhere *elsewhere = context;

	elsewhere->count += !job_settled(job) && scope_owns(elsewhere->caller, job) &&
			    !scope_reaches(elsewhere->caller, job);
	return 0;
}

size_t scope_count_elsewhere(struct caller *caller)
{
	struct elsewhere elsewhere = { caller, 0 };

	if (!caller->owner && !caller->all && !caller->all_terminals)
		load_each(&caller->spool, DIR_LIVE, DIR_LIVE, count_elsewhere, &elsewhere);
	return elsewhere.count;
}
