#include "job/ids.h"

#include <stdlib.h>

#include "base/memory.h"

job_id id_parse(const char *text)
{
	job_id id = 0;

	for (; *text >= '0' && *text <= '9' && id <= JOB_ID_MAX; text++)
		id = id * 10 + (*text - '0');
	return *text || id > JOB_ID_MAX ? 0 : id;
}

void ids_add(struct ids *ids, job_id id)
{
	*APPEND(ids->items, ids->count) = id;
}

void ids_add_all(struct ids *ids, const struct ids *more)
{
	for (size_t i = 0; i < more->count; i++)
		ids_add(ids, more->items[i]);
}

bool ids_has(const struct ids *ids, job_id id)
{
	for (size_t i = 0; i < ids->count; i++)
		if (ids->items[i] == id)
			return true;
	return false;
}

static int compare(const void *a, const void *b)
{
	job_id first = *(const job_id *)a, second = *(const job_id *)b;

	return (first > second) - (first < second);
}

void ids_sort(struct ids *ids)
{
	size_t kept = 0;

	if (ids->count > 1)
		qsort(ids->items, ids->count, sizeof(job_id), compare);
	for (size_t i = 0; i < ids->count; i++)
		if (kept == 0 || ids->items[i] != ids->items[kept - 1])
			ids->items[kept++] = ids->items[i];
	ids->count = kept;
}

void ids_free(struct ids *ids)
{
	free(ids->items);
	*ids = (struct ids){ 0 };
}
