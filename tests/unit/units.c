#include "base/units.h"
#include "base/error.h"
#include "base/memory.h"
#include "check.h"

struct example {
	const char *text;
	int64_t value; /* -1 if it is refused */
};

static void check_examples(int (*parse)(const char *, int64_t *), const struct example *examples,
			   size_t count)
{
	for (size_t i = 0; i < count; i++) {
		int64_t value = -1;
		int status = parse(examples[i].text, &value);

		check_number(__FILE__, __LINE__, examples[i].text, value, examples[i].value);
		CHECK_NUMBER(status, value < 0 ? -1 : 0);
		if (status < 0)
			CHECK_HOLDS(error_message(), examples[i].text);
	}
}

TEST(units_read_durations)
{
	static const struct example examples[] = {
		{ "250ms", 250 },
		{ "90s", 90 * SECOND },
		{ "1.5h", 90 * MINUTE },
		{ "1h30m", 90 * MINUTE },
		{ "1h 30 min", 90 * MINUTE },
		{ "7 Days", 7 * DAY },
		{ "12", 12 * SECOND },
		{ ".5", 500 },
		{ "0", 0 },
		{ "0.0001", 1 },
		{ "", -1 },
		{ "s", -1 },
		{ "-1", -1 },
		{ "1h30", -1 },
		{ "30m1h", -1 },
		{ "1,5h", -1 },
		{ "1e3", -1 },
		{ "1 2", -1 },
		{ "5x", -1 },
		{ "99999999999999999999d", -1 },
	};

	check_examples(units_parse_duration, examples, COUNT_OF(examples));
}

TEST(units_read_sizes)
{
	static const struct example examples[] = {
		{ "100", 100 },
		{ "100B", 100 },
		{ "512K", 524288 },
		{ "512 kb", 524288 },
		{ "1.5G", 1610612736 },
		{ "2MiB", 2097152 },
		{ "2MIB", 2097152 },
		{ "0", 0 },
		{ "", -1 },
		{ "-1", -1 },
		{ "K", -1 },
		{ "1,000", -1 },
		{ "1KK", -1 },
		{ "1.000", -1 },
		{ "1.5", -1 },
		{ "99999999999T", -1 },
	};

	check_examples(units_parse_size, examples, COUNT_OF(examples));
}

TEST(units_read_costs)
{
	static const struct example examples[] = {
		{ "0.50", DOLLAR / 2 }, { "$2", 2 * DOLLAR }, { "0.07", 70000000 }, { "$", -1 },
		{ "-1", -1 },		{ "0,50", -1 },	      { "2 EUR", -1 },
	};

	check_examples(units_parse_cost, examples, COUNT_OF(examples));
}

static int parse_percent(const char *text, int64_t *value)
{
	return units_parse_count(text, 100, value);
}

TEST(units_read_counts)
{
	static const struct example examples[] = {
		{ "0", 0 },    { " 010 ", 10 }, { "100", 100 }, { "101", -1 },
		{ "1.0", -1 }, { "-1", -1 },	{ "0x10", -1 }, { "", -1 },
	};

	check_examples(parse_percent, examples, COUNT_OF(examples));
}

#define CHECK_SHOWN(call, want)                                                                    \
	do {                                                                                       \
		struct units_text shown = call;                                                    \
		CHECK_TEXT(shown.text, want);                                                      \
	} while (0)

TEST(units_are_shown_briefly)
{
	CHECK_SHOWN(units_duration(0), "0s");
	CHECK_SHOWN(units_duration(250), "250ms");
	CHECK_SHOWN(units_duration(1550), "1.5s");
	CHECK_SHOWN(units_duration(59999), "59s");
	CHECK_SHOWN(units_duration(90 * SECOND), "1m30s");
	CHECK_SHOWN(units_duration(2 * HOUR + SECOND), "2h");
	CHECK_SHOWN(units_duration(76 * HOUR), "3d4h");
	CHECK_SHOWN(units_size(100), "100");
	CHECK_SHOWN(units_size(524288), "512K");
	CHECK_SHOWN(units_size(1610612736), "1.5G");
	CHECK_SHOWN(units_cost(1100000), "$0.0011");
	CHECK_SHOWN(units_cost(DOLLAR * 25 / 2), "$12.50");
	CHECK_SHOWN(units_time(DAY + 7), "1970-01-02T00:00:00.007Z");
}
