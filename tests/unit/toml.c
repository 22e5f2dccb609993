#include <stdlib.h>

#include "base/error.h"
#include "base/toml.h"
#include "check.h"

/* `want` is the document as JSON, or a part of the error. */
static void check_toml(const char *text, const char *want, bool valid)
{
	struct buffer printed = { 0 };
	json_object *lines, *table = toml_parse(text, &lines);

	if (valid) {
		CHECK_TEXT(table ? NULL : error_message(), NULL);
		json_print(&printed, table);
		CHECK_TEXT(printed.data, want);
	} else {
		check_number(__FILE__, __LINE__, text, table != NULL, false);
		CHECK_HOLDS(error_message(), want);
	}
	json_object_put(table);
	json_object_put(lines);
	buffer_free(&printed);
}

TEST(toml_reads_strings_tables_and_arrays)
{
	static const char *const cases[][2] = {
		{ "", "{}" },
		{ " a\t= \"x#y\" # z\n\n'b c'=''", "{\"a\":\"x#y\",\"b c\":\"\"}" },
		{ "a = \"\\t\\\"\\\\\\u00e9\\U0001F600\"",
		  "{\"a\":\"\\t\\\"\\\\\xc3\xa9\xf0\x9f\x98\x80\"}" },
		{ "a = 'C:\\x'", "{\"a\":\"C:\\\\x\"}" },
		{ "a = \"\"\"\nx \\ \n\n  y\n\"\"\"", "{\"a\":\"x y\\n\"}" },
		{ "a = \"\"\"\"x\"\"y\"\"\"\"\"", "{\"a\":\"\\\"x\\\"\\\"y\\\"\\\"\"}" },
		{ "a = '''\n\\\n'x''''", "{\"a\":\"\\\\\\n'x'\"}" },
		{ "a = \"\"\"\"\"\"", "{\"a\":\"\"}" },
		{ "a = [ # c\n 1_0, -2.5e3,\n [true], {b.c = 'd'},\n]",
		  "{\"a\":[\"1_0\",\"-2.5e3\",[\"true\"],{\"b\":{\"c\":\"d\"}}]}" },
		{ "[a . \"b.c\"]\nd = 1\n[a]\ne = 2",
		  "{\"a\":{\"b.c\":{\"d\":\"1\"},\"e\":\"2\"}}" },
		{ "[[a]]\nb = 1\n[[a]]\n[a.c]", "{\"a\":[{\"b\":\"1\"},{\"c\":{}}]}" },
		{ "a = 1979-05-27 07:32:00Z\nb = 1979-05-27 # c",
		  "{\"a\":\"1979-05-27 07:32:00Z\",\"b\":\"1979-05-27\"}" },
		{ "a\xc2\xa0=\xc2\xa0'x'", "{\"a\":\"x\"}" },
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++)
		check_toml(cases[i][0], cases[i][1], true);
}

TEST(toml_errors_name_the_line_and_the_cause)
{
	static const char *const cases[][2] = {
		{ "a = 1\na = 2", "line 2: 'a' is given twice" },
		{ "a = 1\n[a]", "line 2: 'a' is given twice" },
		{ "a = 1\n[[a]]", "line 2: 'a' is given twice" },
		{ "a = '''\n\n'''\nb: 1", "line 4: no = follows 'b'" },
		{ "\na = \"\"\"x\ny\n", "line 2: a string is not closed" },
		{ "a = \"x\ny\"", "use \"\"\" for several lines" },
		{ "a = \"say \"hi\"\"", "more follows the value" },
		{ "a = read-only", "not quoted" },
		{ "a = \xe2\x80\x9cx\xe2\x80\x9d", "plain \" quotes" },
		{ "a =", "the value is missing" },
		{ "a = \"\\d+\"", "a backslash starts no escape" },
		{ "a = \"C:\\Users\"", "names no character" },
		{ "a = \"\\u0000\"", "names no character" },
		{ "a = \"\\ud800\"", "names no character" },
		{ "a = [1 2]", "a comma or a closing ]" },
		{ "[a", "not closed" },
		{ "= 1", "no key here" },
		{ "a = [[[[[[[[[[[[[[[[[", "nested over 16 deep" },
		{ "a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a = 1", "over 16 parts" },
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++)
		check_toml(cases[i][0], cases[i][1], false);
}
