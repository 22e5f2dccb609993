#include "runner/job_table.h"

#include <stdlib.h>

#include "base/text.h"
#include "spool/owner.h"

enum {
	FEW_DEPENDENCIES = 16
};

void job_table_init(struct job_table *table, struct spool *spool)
{
	const struct index empty = { .pool = &table->item_pool };

	*table = (struct job_table){
		.spool = spool, .entries = empty, .reviews = empty, .interests = empty
	};
}

struct job_entry *job_table_entry(struct job_table *table, job_id id)
{
	struct job_entry *entry = index_get(&table->entries, id, 0);

	if (!entry) {
		entry = pool_alloc(&table->entry_pool, sizeof(*entry));
		entry->id = id;
		index_put(&table->entries, id, 0, entry);
	}
	return entry;
}

struct owner_state *job_table_owner(struct job_table *table, const char *name)
{
	struct owner owner;

	for (size_t i = 0; i < table->owner_count; i++)
		if (text_equal(table->owners[i]->name, name))
			return table->owners[i];

	struct owner_state *owner_state = xcalloc(1, sizeof(*owner_state));

	/* An unreadable owner counts as a team, so it is read again when a job starts. */
	bool team = owner_load(&owner, table->spool, name) < 0 || owner.team;

	*owner_state = (struct owner_state){ .name = xstrdup(name),
					     .team = team,
					     .worked = owner.worked,
					     .lead = LOCK_WATCH_NONE,
					     .pushes.pool = &table->item_pool,
					     .other_pusher = LOCK_WATCH_NONE };
	owner_free(&owner);
	return *APPEND(table->owners, table->owner_count) = owner_state;
}

void job_table_set_push(struct job_entry *entry, msec made_at)
{
	if (entry->push.made_at == made_at)
		return;
	if (entry->push.made_at)
		index_remove(&entry->owner_state->pushes, entry->push.made_at, entry->id);
	if (made_at)
		index_put(&entry->owner_state->pushes, made_at, entry->id, entry);
	entry->push.made_at = made_at;
	entry->push.held_until = 0;
}

void job_table_assign(struct job_table *table, struct job_entry *entry,
		      struct owner_state *owner_state, bool unsettled)
{
	if (entry->owner_state != owner_state)
		job_table_set_push(entry, 0);
	if (entry->owner_state) {
		entry->owner_state->entries--;
		entry->owner_state->unsettled -= entry->unsettled;
		entry->owner_state->review_team = true;
		table->unsettled -= entry->unsettled;
	}
	entry->owner_state = owner_state;
	entry->unsettled = unsettled;
	if (owner_state) {
		owner_state->entries++;
		owner_state->unsettled += unsettled;
		owner_state->review_team = true;
		table->unsettled += unsettled;
	}
}

static void set_review(struct job_table *table, struct job_entry *entry, msec when)
{
	if (entry->review_at)
		index_remove(&table->reviews, entry->review_at, entry->id);
	if (when)
		index_put(&table->reviews, when, entry->id, entry);
	entry->review_at = when;
}

void job_table_review_by(struct job_table *table, job_id id, msec when)
{
	struct job_entry *entry = job_table_entry(table, id);

	if (when != NEVER && (!entry->review_at || when < entry->review_at))
		set_review(table, entry, when);
}

/*
 * Counts one change, and returns when to review the job. A review costs as much as the job has
 * dependencies, so while many are unchanged, and it cannot start, one review serves many changes.
 * The cost is that a failure among them is seen up to a second late.
 */
static msec count_change(struct job_table *table, job_id dependant)
{
	struct job_entry *entry = index_get(&table->entries, dependant, 0);

	if (!entry || entry->awaited == 0 || --entry->awaited < FEW_DEPENDENCIES)
		return REVIEW_AT_ONCE;
	return clock_steady() + clock_earlier((msec)entry->awaited, SECOND);
}

void job_table_review_dependants(struct job_table *table, job_id id)
{
	const struct index_item *item;

	while ((item = index_from(&table->interests, id)) && item->major == id) {
		job_table_review_by(table, item->minor, count_change(table, item->minor));
		index_remove(&table->interests, id, item->minor);
	}
}

msec job_table_next_review(struct job_table *table)
{
	const struct index_item *first = index_from(&table->reviews, 0);

	return first ? first->major : NEVER;
}

job_id job_table_take_due(struct job_table *table, msec now)
{
	if (job_table_next_review(table) > now)
		return 0;

	struct job_entry *entry = index_from(&table->reviews, 0)->value;

	set_review(table, entry, 0);
	return entry->id;
}

void job_table_forget_met(struct job_table *table, job_id id)
{
	free(index_get(&table->met, id, 0));
	index_remove(&table->met, id, 0);
}

void job_table_drop(struct job_table *table, struct job_entry *entry)
{
	job_table_assign(table, entry, NULL, false);
	set_review(table, entry, 0);
	index_remove(&table->entries, entry->id, 0);
	job_table_forget_met(table, entry->id);
	pool_free(&table->entry_pool, entry);
}

void job_table_drop_idle_owners(struct job_table *table)
{
	for (size_t i = table->owner_count; i-- > 0;) {
		struct owner_state *owner_state = table->owners[i];

		if (owner_state->entries || owner_state->pusher || owner_state->crashed ||
		    owner_state->lead.held || owner_state->review_team)
			continue;
		lock_watch_end(&owner_state->other_pusher);
		ids_free(&owner_state->batch);
		free(owner_state->name);
		free(owner_state);
		table->owners[i] = table->owners[--table->owner_count];
	}
}
