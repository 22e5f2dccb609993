#include "runner/job_table.h"

#include <stdlib.h>

#include "base/text.h"
#include "spool/owner.h"

struct entry *board_entry(struct board *board, job_id id)
{
	struct entry *entry = index_get(&board->entries, id, 0);

	if (!entry) {
		entry = xcalloc(1, sizeof(*entry));
		entry->id = id;
		index_put(&board->entries, id, 0, entry);
	}
	return entry;
}

struct party *board_party(struct board *board, const char *name)
{
	struct owner owner;

	for (size_t i = 0; i < board->party_count; i++)
		if (text_equal(board->parties[i]->name, name))
			return board->parties[i];

	struct party *party = xcalloc(1, sizeof(*party));

	/* If it cannot be read now, it is read again when its first job starts. */
	bool team = owner_load(&owner, board->spool, name) < 0 || owner.team;

	*party = (struct party){ .name = xstrdup(name),
				 .team = team,
				 .worked = owner.worked,
				 .lead = VIGIL_NONE,
				 .other_courier = VIGIL_NONE };
	owner_free(&owner);
	return *APPEND(board->parties, board->party_count) = party;
}

void board_set_push(struct entry *entry, msec made_at)
{
	if (entry->push.made_at == made_at)
		return;
	if (entry->push.made_at)
		index_remove(&entry->party->pushes, entry->push.made_at, entry->id);
	if (made_at)
		index_put(&entry->party->pushes, made_at, entry->id, entry);
	entry->push.made_at = made_at;
	entry->push.held_until = 0;
}

void board_assign(struct board *board, struct entry *entry, struct party *party, bool unsettled)
{
	if (entry->party != party)
		board_set_push(entry, 0);
	if (entry->party) {
		entry->party->entries--;
		entry->party->unsettled -= entry->unsettled;
		entry->party->review_team = true;
		board->unsettled -= entry->unsettled;
	}
	entry->party = party;
	entry->unsettled = unsettled;
	if (party) {
		party->entries++;
		party->unsettled += unsettled;
		party->review_team = true;
		board->unsettled += unsettled;
	}
}

static void set_review(struct board *board, struct entry *entry, msec when)
{
	if (entry->review_at)
		index_remove(&board->reviews, entry->review_at, entry->id);
	if (when)
		index_put(&board->reviews, when, entry->id, entry);
	entry->review_at = when;
}

void board_review_by(struct board *board, job_id id, msec when)
{
	struct entry *entry = board_entry(board, id);

	if (when != NEVER && (!entry->review_at || when < entry->review_at))
		set_review(board, entry, when);
}

void board_stir(struct board *board, job_id id)
{
	const struct index_item *item;

	while ((item = index_from(&board->interests, id)) && item->major == id) {
		board_review_by(board, item->minor, BOARD_AT_ONCE);
		index_remove(&board->interests, id, item->minor);
	}
}

msec board_next_review(struct board *board)
{
	const struct index_item *first = index_from(&board->reviews, 0);

	return first ? first->major : NEVER;
}

job_id board_take_due(struct board *board, msec now)
{
	if (board_next_review(board) > now)
		return 0;

	struct entry *entry = index_from(&board->reviews, 0)->value;

	set_review(board, entry, 0);
	return entry->id;
}

void board_drop(struct board *board, struct entry *entry)
{
	board_assign(board, entry, NULL, false);
	set_review(board, entry, 0);
	index_remove(&board->entries, entry->id, 0);
	free(entry);
}

void board_drop_idle_parties(struct board *board)
{
	for (size_t i = board->party_count; i-- > 0;) {
		struct party *party = board->parties[i];

		if (party->entries || party->courier || party->crashed || party->lead.held ||
		    party->review_team)
			continue;
		vigil_end(&party->other_courier);
		ids_free(&party->batch);
		free(party->name);
		free(party);
		board->parties[i] = board->parties[--board->party_count];
	}
}
