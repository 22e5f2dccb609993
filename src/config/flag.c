#include "config/flag.h"

#include "base/error.h"
#include "base/list.h"
#include "base/text.h"
#include "base/units.h"

#define COUNT_LIMIT INT64_C(1000000000)

static int parse_choice(const struct flag *flag, const char *text, int64_t *number)
{
	struct list choices = { 0 };

	list_split(&choices, flag->placeholder, "|");
	*number = text_find((const char *const *)choices.items, choices.count, text);
	list_free(&choices);
	return *number < 0 ? error_set("'%s' is not a choice; use %s", text, flag->placeholder) : 0;
}

static int parse_integer(const char *text, int64_t *number)
{
	bool negative = text[0] == '-';

	if (units_parse_count(text + negative, COUNT_LIMIT, number) < 0)
		return error_set("'%s' is not a whole number within a billion of 0; write 10 or -5",
				 text);
	*number = negative ? -*number : *number;
	return 0;
}

int flag_parse(const struct flag *flag, const char *text, int64_t *number)
{
	switch (flag->value) {
	case VALUE_COUNT:
		return units_parse_count(text, COUNT_LIMIT, number);
	case VALUE_INTEGER:
		return parse_integer(text, number);
	case VALUE_DURATION:
		return units_parse_duration(text, number);
	case VALUE_SIZE:
		return units_parse_size(text, number);
	case VALUE_COST:
		return units_parse_cost(text, number);
	case VALUE_CHOICE:
		return parse_choice(flag, text, number);
	default:
		return 0;
	}
}
