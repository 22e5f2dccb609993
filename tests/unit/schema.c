#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "agent/schema/provider.h"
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
		{ "{'properties':{'a/b':{'unevaluatedItems':false}}}",
		  "at /properties/a~1b: the keyword 'unevaluatedItems' is not supported" },
		{ "{'$defs':{'unused':{'$anchor':'a'}}}",
		  "at /$defs/unused: the keyword '$anchor'" },
		{ "{'requried':['a']}", "did you mean 'required'?" },
		{ "{'oneof':[{}]}", "did you mean 'oneOf'?" },
		{ "{'allOf':{}}", "at /allOf: it is not a list of schemas" },
		{ "{'uniqueItems':'yes'}", "neither true nor false" },
		{ "{'multipleOf':0}", "not a divisor" },
		{ "{'multipleOf':-2}", "not a divisor" },
		{ "{'multipleOf':0.1234567890123456789}", "of up to 18 digits" },
		{ "{'exclusiveMinimum':true}", "not a number" },
		{ "{'patternProperties':{'(':{}}}", "at /patternProperties: '(': missing closing" },
		{ "{'dependentRequired':{'a':[1]}}", "not a list of names" },
		{ "{'items':{'$id':'a','items':{'$ref':'#'}}}", "an $id below the top" },
		{ "{'not':{'$ref':'#'}}", "at /not: the $ref '#' leads back" },
		{ "{'if':{'allOf':[{'oneOf':[{'$ref':'#'}]}]}}", "leads back" },
		{ "{'dependencies':{'a':{'$ref':'#'}}}", "leads back" },
		{ "{'prefixItems':[],'additionalItems':false}", "no effect beside prefixItems" },
		{ "{'anyOf':[{},{'type':'int'}]}", "at /anyOf/1/type: \"int\" is not a type" },
		{ "{'prefixItems':[],'items':[{}]}", "at /items: a list of schemas" },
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

TEST(schema_checks_what_pydantic_and_zod_write)
{
	/* A schema, an answer that fits it, one that does not, and what is said of that one. */
	static const char *const cases[][4] = {
		{ "{'prefixItems':[{'type':'integer'}],'items':false}", "[1]", "[1,2]",
		  "/1 is not allowed" },
		{ "{'prefixItems':[{'type':'integer'}]}", "[1,'a']", "['a']",
		  "/0 must be of type integer" },
		{ "{'uniqueItems':true}", "[0,false,null,'0',[0],{'a':0}]",
		  "[{'a':1,'b':0},2,{'b':-0.0,'a':1.0}]", "unique items, but 0 and 2 are equal" },
		{ "{'oneOf':[{'minimum':1},{'maximum':2}]}", "3", "1", "but fits 0 and 1" },
		{ "{'oneOf':[{'const':1},{'const':2}]}", "2", "3",
		  "no alternative of oneOf (the value must be 1) or" },
		{ "{'allOf':[{'required':['a']},{'required':['b']}]}", "{'a':1,'b':2}", "{'a':1}",
		  "property \"b\"" },
		{ "{'not':{'type':'null'}}", "1", "null", "must not fit {\"type\":\"null\"}" },
		{ "{'items':{'anyOf':[]}}", "[]", "[1]", "/0 is not allowed" },
		{ "{'multipleOf':0.01}", "19.99", "19.991", "a multiple of 0.01" },
		{ "{'multipleOf':3}", "-3e400", "9007199254740992", "a multiple of 3" },
		{ "{'multipleOf':2.5e2}", "0.0", "25", "a multiple of" },
		{ "{'propertyNames':{'maxLength':1}}", "{'a':1}", "{'ab':1}",
		  "the name of /ab must have" },
		{ "{'$defs':{'n':{'const':'a'}},'propertyNames':{'anyOf':[{'$ref':'#/$defs/n'}]}}",
		  "{'a':1}", "{'a':1,'b':1}", "the name of /b" },
		{ "{'patternProperties':{'^a':{'const':1}},'additionalProperties':false}",
		  "{'ab':1}", "{'b':1}", "/b is not allowed" },
		{ "{'contains':{'const':1},'minContains':2}", "[1,1]", "[1,2]", "the least is 2" },
		{ "{'contains':{'const':1},'maxContains':1}", "[1,2]", "[1,1]", "the most is 1" },
		{ "{'dependentRequired':{'a':['b']}}", "{'b':1}", "{'a':1}", "property \"b\"" },
		{ "{'$defs':{'l':{'type':'array'}},'$ref':'#/$defs/l','minItems':1}", "[1]", "[]",
		  "at least 1" },
		{ "{'gt':0,'le':4,'multiple_of':2}", "4", "0", "more than 0" },
		{ "{'gt':'2020-01-01','type':'string','contentSchema':{'a':1}}", "'x'", "1",
		  "of type string" },
		{ "{'enum':['a'],'type':'string','nullable':true}", "null", "'b'", "one of" },
		{ "{'items':{'id':'A','$id':'a','const':1}}", "[1]", "[2]", "/0 must be 1" },
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		check_number(__FILE__, __LINE__, cases[i][0], check(cases[i][0], cases[i][1]),
			     STRUCTURED_VALID);
		check_number(__FILE__, __LINE__, cases[i][0], check(cases[i][0], cases[i][2]),
			     STRUCTURED_INVALID);
		CHECK_HOLDS(error.data, cases[i][3]);
	}
}

TEST(schema_multiples_agree_with_whole_numbers)
{
	for (int i = 0; i < 2000; i++) {
		int top = (int)check_random(3000), bottom = 1 + (int)check_random(40);
		char *schema = xasprintf("{'multipleOf':%de-2}", bottom);
		char *answer = xasprintf("%d.%02d", top / 100, top % 100);

		check_number(__FILE__, __LINE__, answer, check(schema, answer) == STRUCTURED_VALID,
			     top % bottom == 0);
		free(schema);
		free(answer);
	}
}

static void check_form(char *(*convert)(const char *), const char *schema, const char *want)
{
	char *text = requote(schema), *wanted = want ? requote(want) : NULL, *got = convert(text);

	check_text(__FILE__, __LINE__, text, got, wanted);
	free(text);
	free(wanted);
	free(got);
}

TEST(schema_is_cleaned_for_a_provider)
{
	const char *schema = "{'$schema':'x','type':'object','x-a':1,'properties':{"
			     "'id':{'$ref':'#/$defs/n','description':'d'},"
			     "'b':{'anyOf':[{'$ref':'#'},{'type':'null'}],'default':null}},"
			     "'required':['id'],'$defs':{'n':{'id':'n','type':'integer'}}}";

	check_form(schema_for_anthropic, schema,
		   "{'type':'object','properties':{'id':{'$ref':'#/$defs/n','description':'d'},"
		   "'b':{'anyOf':[{'$ref':'#'},{'type':'null'}],'default':null}},"
		   "'required':['id'],'$defs':{'n':{'type':'integer'}}}");
	check_form(
		schema_for_openai, schema,
		"{'type':'object','properties':{'id':{'description':'d','anyOf':[{'$ref':'#/$defs/n'}]},"
		"'b':{'anyOf':[{'$ref':'#'},{'type':'null'}]}},"
		"'required':['id','b'],'$defs':{'n':{'type':'integer'}},'additionalProperties':false}");
}

TEST(schema_that_a_provider_would_refuse_is_kept_from_it)
{
	static const struct {
		const char *property;
		bool anthropic, openai;
	} cases[] = {
		{ "{'type':'string','format':'uuid','pattern':'^[a-z\\\\d_-]{1,3}?(?:\\\\.x)*$'}",
		  true, true },
		{ "{'type':'array','items':{'type':'string','enum':['a']},'minItems':1}", true,
		  true },
		{ "{'type':'object','properties':{},'additionalProperties':false}", true, true },
		{ "{'type':'object','properties':{'a':{'type':['string','null']}}}", true, true },
		{ "{'type':'object','properties':{'a':{'type':'string'}}}", true, false },
		{ "{'type':'object','properties':{'a':{'type':['integer','null'],'default':1}}}",
		  true, false },
		{ "{'type':'object','properties':{'a':{'type':'null'}},'required':['b']}", true,
		  false },
		{ "{'type':'object','properties':{'a':{'type':'null'}},'additionalProperties':true}",
		  true, false },
		{ "{'type':'object'}", true, false },
		{ "{'type':'array'}", true, false },
		{ "{}", true, false },
		{ "true", true, false },
		{ "{'type':'string','format':'uri'}", true, false },
		{ "{'type':'string','enum':['a\\nb']}", true, false },
		{ "{'type':'string','pattern':'^(?!a)'}", true, false },
		{ "{'type':'array','items':{'type':'null'},'uniqueItems':true}", true, false },
		{ "{'oneOf':[{'type':'null'}],'discriminator':{}}", true, false },
		{ "{'type':'string','anyOf':[{'type':'string'}]}", true, false },
		{ "{'type':'number','multipleOf':0.01}", false, true },
		{ "{'type':'string','pattern':'[\\\\w-.]'}", false, false },
		{ "{'type':'string','pattern':'a\\\\-{'}", false, false },
		{ "{'type':'string','pattern':'(?i)a'}", false, false },
		{ "{'type':'array','prefixItems':[{}]}", false, false },
		{ "{'type':'array','items':[{}]}", false, false },
		{ "{'type':'integer','enum':[1,1]}", false, false },
		{ "{'type':'integer','gt':1}", false, false },
		{ "{'type':'integer','minimum':1,'exclusiveMinimum':true}", false, false },
		{ "{'type':'integer','title':3}", false, false },
	};
	struct buffer deep = { 0 };

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		char *quoted = xasprintf("{'type':'object','required':['v'],'properties':{'v':%s}}",
					 cases[i].property);
		char *text = requote(quoted);
		char *anthropic = schema_for_anthropic(text), *openai = schema_for_openai(text);

		check_number(__FILE__, __LINE__, text, anthropic != NULL, cases[i].anthropic);
		check_number(__FILE__, __LINE__, text, openai != NULL, cases[i].openai);
		free(quoted);
		free(text);
		free(anthropic);
		free(openai);
	}
	check_form(schema_for_anthropic, "{'type':'array'}", NULL);
	check_form(schema_for_anthropic, "{'type':'object','anyOf':[{}]}", NULL);
	for (int i = 0; i < 11; i++)
		buffer_add_text(&deep, "{'type':'object','required':['v'],'properties':{'v':");
	buffer_add_text(&deep, "{'type':'null'}}}}}}}}}}}}}}}}}}}}}}}");
	check_form(schema_for_openai, deep.data, NULL);
	buffer_free(&deep);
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
		{ "^\\\\ud83d\\\\ude00$", "\\ud83d\\ude00", true },
		{ "^\\\\p{Letter}\\\\x{41}$", "\\u00e9A", true },
		{ "(?i)\\\\A[[:alpha:]]+\\\\z", "aB", true },
		{ "^[[:alpha:]]$", ":", false },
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
	CHECK_NUMBER(check("{'not':{'pattern':'^(a+)+$'}}",
			   "'aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa!'"),
		     STRUCTURED_INVALID);
	buffer_truncate(&text, 0);
	for (int i = 0; i < 50000; i++)
		buffer_printf(&text, "%c%d", i ? ',' : '[', i);
	buffer_add_char(&text, ']');
	CHECK_NUMBER(check("{'uniqueItems':true}", text.data), STRUCTURED_VALID);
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
	CHECK(count >= 1000);
}
