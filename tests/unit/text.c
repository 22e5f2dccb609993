#include <stdlib.h>
#include <string.h>

#include "base/json.h"
#include "base/text.h"
#include "check.h"

static void check_clean(const char *text, const char *want)
{
	char *got = text_clean(text);

	CHECK_TEXT(got, want);
	free(got);
}

TEST(text_clean_leaves_nothing_that_acts_on_a_terminal)
{
	check_clean("caf\xc3\xa9 \xf0\x9f\x98\x80", "caf\xc3\xa9 \xf0\x9f\x98\x80");
	check_clean("\033[1;31mred\033[0m\a\r\b", "red");
	check_clean("\033]0;title\a", "]0;title");
	check_clean("a\nb\tc\xc2\x9b", "a b c");
	check_clean("\xff\xed\xa0\x80", "\xef\xbf\xbd\xef\xbf\xbd\xef\xbf\xbd\xef\xbf\xbd");
}

TEST(text_is_cut_between_characters)
{
	CHECK_NUMBER(text_cut("a\xe2\x82\xac!", 5, 3), 1);
	CHECK_NUMBER(text_cut("a\xe2\x82\xac!", 5, 4), 4);
	CHECK_NUMBER(text_cut("ab", 2, 9), 2);
}

TEST(text_suggests_only_the_nearest_names)
{
	static const char *const cases[][2] = {
		{ "wiat", "; did you mean 'wait'?" },
		{ "review", "; did you mean 'code-reviewer'?" },
		{ "zebra", "" },
	};
	struct list known = { 0 };

	list_split(&known, "wait, watch,, code-reviewer ", ",");
	CHECK_NUMBER(known.count, 3);
	for (size_t i = 0; i < 3; i++) {
		char *got = text_suggest(cases[i][0], &known);

		CHECK_TEXT(got, cases[i][1]);
		free(got);
	}
	list_free(&known);
}

static bool parses(const char *text)
{
	json_object *value;
	bool good = json_parse(text, strlen(text), &value) == 0;

	json_object_put(value);
	return good;
}

TEST(text_parses_as_json_only_if_it_is_one_whole_value)
{
	CHECK(parses("42") && parses("null") && parses(" {\"a\": [1]}\r\n") && parses("true\n"));
	CHECK(!parses("") && !parses("{} x") && !parses("{\"a\":") && !parses("[1,]"));
}
