#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "agent/schema/schema.h"
#include "base/error.h"
#include "base/file.h"
#include "base/json_strict.h"
#include "base/memory.h"
#include "check.h"

#define SUITE "/usr/share/json-schema-test-suite/tests"

static struct buffer data, error;

/* Examples are written with ' for ", to be readable. */
static char *requote(const char *text)
{
	char *copy = xstrdup(text);

	for (char *at = copy; (at = strchr(at, '\''));)
		*at = '"';
	return copy;
}

static struct schema *parse(const char *text)
{
	char *json = requote(text);
	struct schema *schema = schema_parse(json, strlen(json));

	free(json);
	return schema;
}

static enum structured check(const char *schema_json, const char *answer)
{
	struct schema *schema = parse(schema_json);
	char *json = requote(answer);

	CHECK_TEXT(schema ? NULL : error_message(), NULL);
	buffer_free(&data);
	buffer_free(&error);

	enum structured status = schema_check(schema, json, strlen(json), &data, &error);

	CHECK((status == STRUCTURED_VALID) == (error.length == 0));
	CHECK((status == STRUCTURED_MISSING) == (data.length == 0));
	schema_free(schema);
	free(json);
	return status;
}

TEST(schema_refuses_what_it_would_not_enforce)
{
	static const char *const cases[][2] = {
		{ "{'properties':{'a/b':{'uniqueItems':true}}}",
		  "at /properties/a~1b: the keyword 'uniqueItems' is not supported" },
		{ "{'$defs':{'unused':{'not':{}}}}", "at /$defs/unused: the keyword 'not'" },
		{ "{'requried':['a']}", "did you mean 'required'?" },
		{ "{'oneOf':[{}]}", "did you mean 'anyOf'?" },
		{ "{'anyOf':[{},{'type':'int'}]}", "at /anyOf/1/type: \"int\" is not a type" },
		{ "{'items':[{}]}", "at /items: a list of schemas" },
		{ "{'required':true}", "not a list of names" },
		{ "{'minimum':'1'}", "not a number" },
		{ "{'minItems':-1}", "not a count" },
		{ "{'properties':{'a':'string'}}", "at /properties/a: it is not a schema" },
		{ "{'pattern':'('}", "at /pattern: missing closing parenthesis" },
		{ "{'pattern':'a\\\\Z'}", "not part of ECMA-262" },
		{ "{'$ref':'other.json'}", "only a place in this file" },
		{ "{'items':{'$ref':'#/$defs/a'}}",
		  "at /items: the $ref '#/$defs/a' leads to no schema" },
		{ "{'$ref':'#'}", "leads back to itself" },
		{ "{'anyOf':[{'type':'null'},{'$ref':'#'}]}",
		  "at /anyOf/1: the $ref '#' leads back" },
		{ "{'items':{'$ref':'#','minItems':1}}", "drafts differ on 'minItems'" },
		{ "{'type':'string','type':'number'}", "same key twice" },
		{ "{\n// note\n}", "line 2" },
		{ "{\n'type':'null',\n}", "line 2, where a comma follows" },
		{ "{'maximum':NaN}", "not JSON" },
		{ "{'title':'caf\xe9'}", "save it as UTF-8" },
		{ "", "not JSON" },
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		CHECK(!parse(cases[i][0]));
		CHECK_HOLDS(error_message(), cases[i][1]);
	}
}

TEST(schema_text_is_one_line)
{
	struct schema *schema =
		parse("\xef\xbb\xbf{\r\n 'format': 'uri',\r\n 'x-a': 1.50\r\n}\r\n");

	CHECK(schema);
	CHECK_TEXT(schema_text(schema), "{\"format\":\"uri\",\"x-a\":1.50}");
	schema_free(schema);
}

TEST(schema_finds_the_json_in_an_answer)
{
	static const char *const cases[][2] = {
		{ " {'n': 1}\n", "{'n':1}" },
		{ "Here it is:\n```json\n{'n': 1}\n```\nSee [1].", "{'n':1}" },
		{ "```json {'n': '```'}```", "{'n':'```'}" },
		{ "As [the {docs} say, it is {'n': '}'} here.", "{'n':'}'}" },
		{ "Draft:\n{'n': 100}\nFinal:\n{'n': 2}\n", "{'n':2}" },
		{ "Not {'n': 0} but\n```\n{'m': 1}\n```", "{'m':1}" },
		{ "```\n42\n```", "42" },
		{ "{'n': 123456789012345678901234567890}",
		  "{'n':123456789012345678901234567890.0}" },
		{ "{'n': 18446744073709551615}", "{'n':18446744073709551615}" },
		{ "{'n': '\xff'}", "{'n':'\xef\xbf\xbd'}" },
		{ "{'list': [{'n': 1}, {'n'", "" },
		{ "Draft:\n{'n': 1}\nFinal:\n{'n': 2, 'm", "" },
		{ "{list: [{'n': 1}]}", "" },
		{ "{'n': NaN}", "" },
		{ "{'n': 1.}", "" },
		{ "{'n\\u0000x': 1}", "" },
		{ "I found 3 faults.", "" },
		{ "", "" },
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		char *want = requote(cases[i][1]);

		check("{'type':'object','required':['n']}", cases[i][0]);
		CHECK_TEXT(buffer_text(&data), want);
		free(want);
	}
}

TEST(schema_says_what_is_wrong_and_where)
{
	CHECK_NUMBER(check("{'required':['id'],'additionalProperties':false,'properties':{"
			   "'tags':{'items':{'enum':['a','b']}},'n':{'exclusiveMaximum':5},"
			   "'o':{'anyOf':[{'type':'null'},{'minLength':2}]}}}",
			   "{'tags':['a','c'],'n':5,'o':'\xc3\xa9','x\\ny':0}"),
		     STRUCTURED_INVALID);
	CHECK_TEXT(error.data,
		   "the value lacks the required property \"id\"; "
		   "/tags/1 must be one of [\"a\",\"b\"]; /n must be less than 5; "
		   "/o fits no alternative of anyOf (/o must be of type null, not string) or "
		   "(/o must have a length of at least 2); /x y is not allowed");
	CHECK_NUMBER(check("{'$schema':'https://json-schema.org/draft/2020-12/schema',"
			   "'items':{'$ref':'#','maxItems':0}}",
			   "[[1]]"),
		     STRUCTURED_INVALID);
}

TEST(schema_patterns_are_those_of_javascript)
{
	static const struct {
		const char *pattern, *text;
		bool matches;
	} cases[] = {
		{ "^a$", "a\\n", false },
		{ "^.$", "\\r", false },
		{ "^.$", "\\ud83d\\ude00", true },
		{ "^\\\\s$", "\\u00a0", true },
		{ "^[\\\\S]$", "\\u00a0", false },
		{ "^[\\\\s-]+$", "- ", true },
		{ "^[\\\\w-.]+$", "a-.", true },
		{ "^\\\\d$", "\\u0663", false },
		{ "^\\\\u00e9[^]$", "\\u00e9\\n", true },
		{ "^\\\\p{Lu}", "\\u00c9", true },
		{ "b", "a\\u0000b", true },
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		char *schema = xasprintf("{'pattern':'%s'}", cases[i].pattern);
		char *answer = xasprintf("'%s'", cases[i].text);

		check_number(__FILE__, __LINE__, schema, check(schema, answer) == STRUCTURED_VALID,
			     cases[i].matches);
		free(schema);
		free(answer);
	}
}

TEST(schema_checks_always_end)
{
	struct buffer text = { 0 };

	buffer_add_text(&text, "{'$ref':'#/$defs/0','$defs':{");
	for (int i = 0; i < 100; i++)
		buffer_printf(&text,
			      "'%d':{'anyOf':[{'$ref':'#/$defs/%d'},{'$ref':'#/$defs/%d'}]},", i,
			      i + 1, i + 1);
	buffer_add_text(&text, "'100':{'type':'string'}}}");
	CHECK_NUMBER(check(text.data, "1"), STRUCTURED_INVALID);
	CHECK_HOLDS(error.data, "fits no alternative");
	CHECK_NUMBER(check(text.data, "'a'"), STRUCTURED_VALID);
	CHECK_NUMBER(check("{'pattern':'^(a+)+$'}", "'aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa!'"),
		     STRUCTURED_INVALID);
	CHECK_HOLDS(error.data, "too much work");
	buffer_truncate(&text, 0);
	for (int i = 0; i < 100000; i++)
		buffer_add_text(&text, "[ {");
	CHECK(!parse(text.data));
	CHECK_HOLDS(error_message(), "over the limit of 96 KiB");
	CHECK_NUMBER(check("true", text.data), STRUCTURED_MISSING);
	buffer_free(&text);
}

static size_t run_group(const char *path, json_object *group)
{
	const char *text = json_object_to_json_string(json_get(group, "schema"));
	struct schema *schema = schema_parse(text, strlen(text));
	json_object *tests = json_get(group, "tests");
	size_t count = schema ? json_object_array_length(tests) : 0;

	for (size_t i = 0; i < count; i++) {
		json_object *test = json_object_array_get_idx(tests, i);
		char *name = xasprintf("%s: %s", path, json_get_text(test, "description"));
		bool valid = json_object_get_boolean(json_get(test, "valid"));

		text = json_object_to_json_string(json_get(test, "data"));
		check_number(__FILE__, __LINE__, name,
			     schema_check(schema, text, strlen(text), &data, &error),
			     valid ? STRUCTURED_VALID : STRUCTURED_INVALID);
		free(name);
	}
	schema_free(schema);
	return count;
}

static size_t run_file(const char *path)
{
	struct buffer text = { 0 };
	json_object *groups;
	size_t count = 0;

	CHECK(file_read(AT_FDCWD, path, &text, 1 << 20) == 0);
	CHECK(json_strict_parse(text.data, text.length, &groups) == 0);
	for (size_t i = 0; i < json_object_array_length(groups); i++)
		count += run_group(path, json_object_array_get_idx(groups, i));
	json_object_put(groups);
	buffer_free(&text);
	return count;
}

TEST(schema_agrees_with_the_official_suite)
{
	glob_t files;
	size_t count = 0;

	if (glob(SUITE "/draft[467]/*.json", 0, NULL, &files) != 0) {
		puts("skipped: json-schema-test-suite is not installed");
		return;
	}
	glob(SUITE "/draft[67]/optional/[bz]*.json", GLOB_APPEND, NULL, &files);
	for (size_t i = 0; i < files.gl_pathc; i++)
		count += run_file(files.gl_pathv[i]);
	globfree(&files);
	printf("%zu cases agree\n", count);
	CHECK(count >= 550);
}
