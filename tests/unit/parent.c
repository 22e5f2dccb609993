#include <string.h>

#include "base/memory.h"
#include "check.h"
#include "parent/setup/hookconfig.h"
#include "scratch.h"

#define HOOK(command) "{\"type\":\"command\",\"command\":\"" command " hook codex\"}"
#define STOP(groups) "{\"hooks\":{\"Stop\":[" groups "]}}"
#define GROUP(hooks) "{\"matcher\":\"x\",\"hooks\":[" hooks "]}"

static void load(struct jsonedit *document, const char *text)
{
	CHECK_NUMBER(jsonedit_load(document, scratch_write("settings.json", text), true), 0);
}

TEST(parent_takes_no_name_for_a_place_in_an_array)
{
	struct jsonedit document;

	scratch_start();
	load(&document, "{\"servers\":[1,2]}");
	jsonedit_remove(&document, PATH("servers", "errand"));
	CHECK_NUMBER(jsonedit_add(&document, PATH("servers", "errand"), json_new_object()), -1);
	jsonedit_remove(&document, PATH("servers", "1"));
	CHECK_TEXT(document.text.data, "{\"servers\":[1]}");
	jsonedit_free(&document);
	scratch_end();
}

TEST(parent_removes_its_own_hooks_and_leaves_no_empty_group)
{
	static const char *const cases[][2] = {
		{ STOP(GROUP(HOOK("/old/errand"))), "{}" },
		{ STOP(GROUP(HOOK("/old/errand") "," HOOK("/bin/job"))), "{}" },
		{ STOP(GROUP(HOOK("/bin/job")) "," GROUP(HOOK("mine"))),
		  STOP(GROUP(HOOK("mine"))) },
		{ STOP(GROUP(HOOK("mine") "," HOOK("'/a b/errand'"))), STOP(GROUP(HOOK("mine"))) },
		{ STOP(GROUP(HOOK("nice errand"))), STOP(GROUP(HOOK("nice errand"))) },
	};

	scratch_start();
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct jsonedit document;

		load(&document, cases[i][0]);
		CHECK_NUMBER(hookconfig_apply(&document, &codex_cli, "/bin/job", true), 0);
		CHECK_TEXT(document.text.data, cases[i][1]);
		jsonedit_free(&document);
	}
	scratch_end();
}

TEST(parent_hooks_go_in_once_and_come_out_without_a_trace)
{
	static const char *const programs[] = { "/bin/job", "/it's $here/errand",
						"/caf\303\251/e" };
	static const char text[] = "\357\273\277{\r\n\t\"z\": [1.50, \"\\\"}\"]\r\n}\r\n";

	scratch_start();
	for (size_t i = 0; i < COUNT_OF(programs); i++) {
		struct jsonedit document;

		load(&document, text);
		for (int round = 0; round < 2; round++)
			CHECK_NUMBER(hookconfig_apply(&document, &claude_cli, programs[i], false),
				     0);
		CHECK_NUMBER(
			json_object_array_length(jsonedit_get(&document, PATH("hooks", "Stop"))),
			2);
		CHECK_NUMBER(hookconfig_apply(&document, &claude_cli, programs[i], true), 0);
		CHECK_TEXT(document.text.data, text);
		jsonedit_free(&document);
	}
	scratch_end();
}

TEST(parent_edits_around_comments)
{
	static const char *const cases[][2] = {
		{ "{\n\t\"a\": 1 // one\n}", "{\n\t\"a\": 1, // one\n\t\"e\": true\n}" },
		{ "{\n  \"a\": 1,\n  // \"b\": 2,\n}",
		  "{\n  \"a\": 1,\n  // \"b\": 2,\n  \"e\": true,\n}" },
		{ "// top\r\n{ // none\r\n}", "// top\r\n{ // none\r\n  \"e\": true\r\n}" },
		{ "{\"a\": \"//x/*\" /* } */}", "{\"a\": \"//x/*\", /* } */\n  \"e\": true}" },
	};

	scratch_start();
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct jsonedit document;

		load(&document, cases[i][0]);
		CHECK_NUMBER(jsonedit_add(&document, PATH("e"), json_object_new_boolean(1)), 0);
		CHECK_TEXT(document.text.data, cases[i][1]);
		jsonedit_remove(&document, PATH("e"));
		CHECK_TEXT(document.text.data, cases[i][0]);
		jsonedit_free(&document);
	}
	scratch_end();
}

TEST(parent_refuses_what_is_no_json_even_with_comments)
{
	static const char *const texts[] = { "{/* open",    "{,}",	 "{\"a\":[,]}",
					     "{\"a\":1,,}", "{\"a\":\"", "{\"a\":\"\\",
					     "{} /",	    ",",	 "{\"a\":,}" };

	scratch_start();
	for (size_t i = 0; i < COUNT_OF(texts); i++) {
		struct jsonedit document;

		CHECK_NUMBER(
			jsonedit_load(&document, scratch_write("settings.json", texts[i]), true),
			-1);
		jsonedit_free(&document);
	}
	scratch_end();
}

static unsigned pick(unsigned *seed, unsigned choices)
{
	*seed = *seed * 1103515245 + 12345;
	return (*seed >> 16) % choices;
}

static void add_gap(struct buffer *text, unsigned *seed)
{
	static const char *const gaps[] = {
		"", "", " ", "\n\t", "/*#,\"*/", " //#]\" */\n", "\n  /*#//\n*/ "
	};

	buffer_add_text(text, gaps[pick(seed, COUNT_OF(gaps))]);
}

/* An object with some of the keys a, b and c. Each comment in it has one #. */
static void add_object(struct buffer *text, unsigned *seed, int depth)
{
	unsigned count = 1 + pick(seed, 3);

	buffer_add_char(text, '{');
	for (unsigned i = 0; i < count; i++) {
		add_gap(text, seed);
		buffer_printf(text, "\"%c\":", 'a' + i);
		if (depth && i == 0)
			add_object(text, seed, depth - 1);
		else
			buffer_add_text(text, pick(seed, 2) ? "1" : "\"//,}\\\"\"");
		add_gap(text, seed);
		if (i + 1 < count || pick(seed, 3) == 0)
			buffer_add_char(text, ',');
	}
	add_gap(text, seed);
	buffer_add_char(text, '}');
}

static size_t count_comments(const char *text)
{
	size_t count = 0;

	while ((text = strchr(text, '#'))) {
		count++;
		text++;
	}
	return count;
}

TEST(parent_keeps_every_comment_wherever_it_stands)
{
	scratch_start();
	for (unsigned round = 1; round <= 400; round++) {
		struct buffer text = { 0 };
		struct jsonedit document;
		unsigned seed = round;

		add_object(&text, &seed, 1);
		load(&document, text.data);
		CHECK_NUMBER(
			jsonedit_append(&document, PATH("a", "new", "list"), json_new_text("x")),
			0);
		CHECK_NUMBER(
			json_object_array_length(jsonedit_get(&document, PATH("a", "new", "list"))),
			1);
		jsonedit_remove(&document, PATH("a", "new", "list", "0"));
		CHECK_TEXT(document.text.data, text.data);

		json_object *expected = json_object_get(document.root);
		const char *key = pick(&seed, 2) ? "b" : "c";

		jsonedit_remove(&document, PATH("a", key));
		json_object_object_del(json_get(expected, "a"), key);
		CHECK_NUMBER(json_object_equal(document.root, expected), 1);
		CHECK_NUMBER(count_comments(document.text.data), count_comments(text.data));
		json_object_put(expected);
		jsonedit_free(&document);
		buffer_free(&text);
	}
	scratch_end();
}
