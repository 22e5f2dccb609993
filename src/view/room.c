#include "view/room.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

size_t room_budget(struct room room)
{
	return room.bytes ? room.bytes : ROOM_DEFAULT;
}

size_t room_blank_cost(struct room room)
{
	return room.lines ? (room_budget(room) + room.lines - 1) / room.lines : 1;
}

size_t room_cost(struct room room, const struct buffer *text)
{
	size_t least = room_blank_cost(room), cost = 0;

	if (least == 1)
		return text->length;
	for (size_t at = 0, length; at < text->length; at += length) {
		const char *newline = memchr(text->data + at, '\n', text->length - at);

		length = newline ? (size_t)(newline - text->data) + 1 - at : text->length - at;
		cost += length > least ? length : least;
	}
	return cost;
}

struct room room_after(struct room room, const struct buffer *text)
{
	size_t budget = room_budget(room), cost = room_cost(room, text);
	size_t left = budget > cost + ROOM_LEAST ? budget - cost : ROOM_LEAST;

	return (struct room){ .bytes = left,
			      .lines = room.lines ? left / room_blank_cost(room) : 0 };
}

bool room_spend(size_t *budget, size_t cost)
{
	if (cost > *budget)
		return false;
	*budget -= cost;
	return true;
}

static int compare_sizes(const void *first, const void *second)
{
	size_t a = *(const size_t *)first, b = *(const size_t *)second;

	return (a > b) - (a < b);
}

size_t room_share(size_t *needs, size_t count, size_t budget)
{
	if (count > 1)
		qsort(needs, count, sizeof(*needs), compare_sizes);
	for (size_t i = 0; i < count; i++) {
		if (needs[i] > budget / (count - i))
			return budget / (count - i);
		budget -= needs[i];
	}
	return SIZE_MAX;
}
