/* Checks the items of an array. */
#include <stdlib.h>

#include "agent/schema/checker.h"
#include "base/json_strict.h"

struct hashed_item {
	uint64_t hash;
	size_t index;
};

static bool check_items(struct checker *checker, const struct constraint *constraint,
			json_object *array)
{
	bool valid = true;

	for (size_t i = 0; i < json_object_array_length(array); i++) {
		const struct constraint *inner = i < constraint->prefix.count
							 ? constraint->prefix.items[i]
							 : constraint->items;

		if (!inner || (!valid && !checker_is_reporting(checker)))
			break;
		valid &= checker_descend(checker, inner, json_object_array_get_idx(array, i),
					 (struct step){ .index = i });
	}
	return valid;
}

static bool check_contains(struct checker *checker, const struct constraint *constraint,
			   json_object *array)
{
	json_object *least = constraint->min_contains, *most = constraint->max_contains;
	long double count = 0;

	for (size_t i = 0; i < json_object_array_length(array) && checker->budget >= 0; i++)
		count += checker_try(checker, constraint->contains,
				     json_object_array_get_idx(array, i));
	if (most && count > json_strict_number(most))
		return checker_fault(checker, most,
				     "has too many items that fit \"contains\": the most is ");
	if (count < (least ? json_strict_number(least) : 1))
		return checker_fault(checker, least,
				     "has too few items that fit \"contains\": the least is %s",
				     least ? "" : "1");
	return true;
}

static int compare_items(const void *left, const void *right)
{
	const struct hashed_item *a = left, *b = right;

	if (a->hash != b->hash)
		return a->hash < b->hash ? -1 : 1;
	return (a->index > b->index) - (a->index < b->index);
}

/* Sorts the items by hash, so that only neighbours need to be compared. */
static bool check_unique(struct checker *checker, json_object *array)
{
	size_t count = json_object_array_length(array);
	struct hashed_item *items = xcalloc(count + 1, sizeof(*items));
	bool valid = true;

	for (size_t i = 0; i < count; i++) {
		items[i].hash =
			json_strict_hash(json_object_array_get_idx(array, i), &checker->budget);
		items[i].index = i;
	}
	qsort(items, count, sizeof(*items), compare_items);
	for (size_t i = 0; i < count && valid && checker->budget >= 0; i++) {
		json_object *item = json_object_array_get_idx(array, items[i].index);

		for (size_t j = i + 1; j < count && valid && items[j].hash == items[i].hash; j++) {
			checker->budget--;
			if (json_strict_equal(item,
					      json_object_array_get_idx(array, items[j].index)))
				valid = checker_fault(
					checker, NULL,
					"must have unique items, but %zu and %zu are equal",
					items[i].index, items[j].index);
		}
	}
	free(items);
	return valid;
}

bool arrays_check(struct checker *checker, const struct constraint *constraint, json_object *value)
{
	if (!json_object_is_type(value, json_type_array))
		return true;

	bool valid = check_items(checker, constraint, value);

	if (constraint->contains)
		valid &= check_contains(checker, constraint, value);
	if (constraint->unique)
		valid &= check_unique(checker, value);
	return valid;
}
