#include "base/json_filter.h"

#include <string.h>

#include "agent/driver/engine.h"
#include "base/json.h"
#include "check.h"

static struct driver *load(void)
{
	return driver_restore("test", "program: test\n"
				      "events:\n"
				      "  - {when: a.b, text: $whole, final: yes}\n"
				      "  - {each: list.*, rules: [{text: $x}]}\n"
				      "  - {each: items.*, rules: [{text: $item}]}\n"
				      "  - {when: both.*.x, text: $both.one.y}\n");
}

/* ' stands for " in both. */
static void check_filtered(const struct driver *driver, const char *text, const char *want)
{
	struct buffer in = { 0 }, out = { 0 };

	for (; *text; text++)
		buffer_add_char(&in, (char)(*text == '\'' ? '"' : *text));

	json_object *value = json_filter_parse(&driver->filter, in.data, in.length);

	json_print(&out, value);
	for (char *quote = out.data; (quote = strchr(quote, '"'));)
		*quote = '\'';
	CHECK_TEXT(value ? out.data : NULL, want);
	json_object_put(value);
	buffer_free(&in);
	buffer_free(&out);
}

TEST(json_filter_keeps_what_rules_can_see)
{
	static const char *const cases[][2] = {
		{ "{'z':[1,{'a':'}\\''}],'a':{'c':1,'b':{'d':2}},'y':null}", "{'a':{'b':{}}}" },
		{ "{'a':{'b':[{'c':1},0]}}", "{'a':{'b':[{},0]}}" },
		{ "{'whole':{'p':[1, 2]},'z':-0.5e+3} \r", "{'whole':{'p':[1,2]}}" },
		{ "{'whole':[0,-1,1.50,1e2,999999999999999999,9223372036854775808,true,false,null]}",
		  "{'whole':[0,-1,1.50,1e2,999999999999999999,9223372036854775808,true,false,null]}" },
		{ "{'whole':['','\\u00e9\\n','\\ud83d']}",
		  "{'whole':['','\xc3\xa9\\n','\xef\xbf\xbd']}" },
		{ "{'whole':1,'whole':{'p':1,'p':2}}", "{'whole':{'p':2}}" },
		{ "{'list':[{'x':1,'y':2},'s',{}]}", "{'list':[{'x':1},'s',{}]}" },
		{ "{'list':{'k':{'x':1,'y':2}}}", "{'list':{'k':{'x':1}}}" },
		{ "{'items':[[{'p':1}]]}", "{'items':[[{'p':1}]]}" },
		{ "{'both':{'one':{'x':1,'y':2}}}", "{'both':{'one':{'x':1,'y':2}}}" },
		{ "{'\\u0061':1,'z':2}", "{'a':1,'z':2}" },
		{ "{'whole':12", NULL },
		{ "{'z':[1,]}", NULL },
		{ "{'z':'\\u12'}", NULL },
		{ "{'z':1}x", NULL },
		{ "{'z':'open", NULL },
		{ "{'z':'open\\'", NULL },
		{ "{'z':'", NULL },
	};
	struct driver *driver = load();

	for (size_t i = 0; i < COUNT_OF(cases); i++)
		check_filtered(driver, cases[i][0], cases[i][1]);
	driver_free(driver);
}

/* It reads the texts that json-c reads, and finds the same in what was wanted. */
TEST(json_filter_agrees_with_json_c)
{
	static const char sample[] =
		"{\"z\":[1.5e3,-0,true,null,{\"k\":\"\\ud83d\\n\xff\"}], "
		"\"whole\":{\"p\":[false,10,-2.5,null],\"q\":\"a\\tb\",\"r\":\"\xff text\"}}";
	static const char bytes[] = "{}[]\",:\\ \t01-+.eEu\0x";
	struct driver *driver = load();
	int filtered = 0;

	for (int round = 0; round < 20000; round++) {
		char text[sizeof(sample) - 1];
		json_object *all;

		memcpy(text, sample, sizeof(text));
		for (uint64_t changes = check_random(3); changes > 0; changes--)
			text[1 + check_random(sizeof(text) - 1)] =
				bytes[check_random(sizeof(bytes))];

		json_object *part = json_filter_parse(&driver->filter, text, sizeof(text));

		CHECK((json_parse(text, sizeof(text), &all) == 0) == (part != NULL));
		CHECK(json_object_equal(json_get(all, "whole"), json_get(part, "whole")));
		filtered += json_get(all, "z") && !json_get(part, "z");
		json_object_put(all);
		json_object_put(part);
	}
	CHECK(filtered > 5000 && filtered < 15000);
	driver_free(driver);
}
