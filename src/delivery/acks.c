#include "delivery/acks.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/log.h"
#include "spool/role.h"

#define BLANKS " \t\r\n"

enum {
	CHUNK = 16 * 1024,
	WORD_LIMIT = 64
};

void acks_expect(struct acks *acks, struct handover *handover)
{
	size_t kept = 0;

	for (size_t i = 0; i < handover->count; i++) {
		const struct notice *notice = &handover->notices[i];

		if (handover_delivers(handover, notice)) {
			index_put(&acks->awaited, notice->job->id, notice_id_key(notice_id(notice)),
				  acks);
			acks->count++;
		}
	}
	for (size_t i = 0; i < handover->claims.count; i++)
		if (!acks_holds(acks, handover->claims.items[i]))
			handover->claims.items[kept++] = handover->claims.items[i];
	handover->claims.count = kept;
}

bool acks_holds(struct acks *acks, job_id id)
{
	const struct index_item *item = index_from(&acks->awaited, id);

	return item && item->major == id;
}

static void acknowledge(struct acks *acks, const struct list *words)
{
	struct notice_id *ids = NULL;
	size_t count = 0;

	for (size_t i = 0; i < words->count; i++) {
		struct notice_id id = notice_id_parse(words->items[i]);

		if (!index_get(&acks->awaited, id.record, notice_id_key(id))) {
			log_say("'%.*s' names no notice that awaits acknowledgement; "
				"send each id once, as it was printed, such as 3.1",
				WORD_LIMIT, words->items[i]);
			continue;
		}
		index_remove(&acks->awaited, id.record, notice_id_key(id));
		acks->count--;
		*APPEND(ids, count) = id;
	}
	handover_confirm(acks->caller, ids, count);
	for (size_t i = 0; i < count; i++)
		if (!acks_holds(acks, ids[i].record))
			role_drop_claim(&acks->caller->spool, ids[i].record);
	free(ids);
}

/* Takes the whole words from the input. The last may be unfinished, unless it is too long. */
static void take_words(struct acks *acks, struct list *words)
{
	struct buffer *input = &acks->input;
	size_t whole = input->length;

	while (!acks->ended && whole > 0 && !strchr(BLANKS, input->data[whole - 1]))
		whole--;
	if (input->length - whole > WORD_LIMIT)
		whole = input->length;

	char *text = xstrndup(buffer_text(input), whole);

	list_split(words, text, BLANKS);
	buffer_consume(input, whole);
	free(text);
}

int acks_read(struct acks *acks)
{
	struct list words = { 0 };

	if (acks->ended || poll(&(struct pollfd){ acks->fd, POLLIN, 0 }, 1, 0) <= 0)
		return 0;

	ssize_t got = read(acks->fd, buffer_reserve(&acks->input, CHUNK), CHUNK);

	if (got < 0 && errno != ECONNRESET)
		return errno == EINTR || errno == EAGAIN ? 0 : error_system("cannot read stdin");
	acks->ended = got <= 0;
	buffer_truncate(&acks->input, acks->input.length + (got > 0 ? (size_t)got : 0));
	take_words(acks, &words);
	acknowledge(acks, &words);
	list_free(&words);
	return 0;
}

void acks_free(struct acks *acks)
{
	for (struct index_item *at = index_from(&acks->awaited, 0); at; at = index_next(at))
		role_drop_claim(&acks->caller->spool, at->major);
	index_clear(&acks->awaited);
	buffer_free(&acks->input);
}
