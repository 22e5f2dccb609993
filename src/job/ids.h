/* Job ids, and lists of them. */
#ifndef JOB_IDS_H
#define JOB_IDS_H

#include <inttypes.h>
#include <stdbool.h>
#include <stddef.h>

typedef int64_t job_id;

#define JOB_ID "%" PRId64
#define JOB_ID_MAX ((job_id)999999999999)

struct ids {
	job_id *items;
	size_t count;
};

/* The id that `text` spells in plain digits, or 0. */
job_id id_parse(const char *text);

void ids_add(struct ids *ids, job_id id);
void ids_add_all(struct ids *ids, const struct ids *more);
bool ids_has(const struct ids *ids, job_id id);
void ids_sort(struct ids *ids); /* also removes duplicates */
void ids_free(struct ids *ids);

#endif
