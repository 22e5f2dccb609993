#include "base/memory.h"
#include "check.h"
#include "parent/setup/hookconfig.h"
#include "scratch.h"

#define HOOK(command) "{\"type\":\"command\",\"command\":\"" command " hook codex\"}"
#define STOP(groups) "{\"hooks\":{\"Stop\":[" groups "]}}"
#define GROUP(hooks) "{\"matcher\":\"x\",\"hooks\":[" hooks "]}"

static void load(struct jsonedit *document, const char *text)
{
	CHECK_NUMBER(jsonedit_load(document, scratch_write("settings.json", text)), 0);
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
