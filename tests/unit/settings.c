#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/error.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"
#include "check.h"
#include "config/settings.h"
#include "scratch.h"

static struct settings settings;

static int load(const char *path)
{
	settings_free(&settings);
	setenv("ERRAND_CONFIG", path, 1);
	return settings_load(&settings);
}

static int load_text(const char *text)
{
	return load(scratch_write("config", text));
}

static char *listing(void)
{
	struct list lines = { 0 };

	settings_list(&settings, &lines);

	char *text = list_join(&lines, "\n");

	list_free(&lines);
	return text;
}

static void end(void)
{
	settings_free(&settings);
	scratch_end();
}

TEST(settings_default_without_a_file)
{
	scratch_start();
	CHECK(settings_load(&settings) == 0);
	CHECK_TEXT(settings.path, scratch_path(".config/errand/config"));
	CHECK(load(scratch_path("missing")) == 0);
	CHECK(load("/dev/null") == 0);
	CHECK(settings.spool.sync && !settings.owner.keep_jobs && !settings.agent.driver);
	CHECK_NUMBER(settings.limits.global, 16);
	CHECK_NUMBER(settings.limits.output, 1 << 30);
	CHECK_NUMBER(settings.delivery.backoff.first, 500);
	CHECK_NUMBER(settings.watchdog.agent.retry, 8 * MINUTE);
	CHECK_NUMBER(settings.mcp.access, ACCESS_EDIT);
	CHECK(load("no-such-config") == 0 && settings.path[0] == '/');
	end();
}

TEST(settings_read_files_as_people_save_them)
{
	scratch_start();
	CHECK(load(scratch_fixture("inputs/config/windows.ini")) == 0);
	CHECK_NUMBER(settings.limits.depth, 2);
	CHECK(load(scratch_fixture("inputs/config/indented.ini")) == 0);
	CHECK_NUMBER(settings.delivery.timeout, 10 * SECOND);
	CHECK_NUMBER(settings.delivery.give_up, 2 * HOUR);
	CHECK(load(scratch_fixture("inputs/config/long-lines.ini")) == 0);
	CHECK_NUMBER(settings.limits.depth, 3);
	CHECK_NUMBER(settings.launchers[0].command.count, 3);
	CHECK_NUMBER(strlen(settings.launchers[0].command.items[2]), strlen("--comment=") + 300);
	CHECK(load(scratch_fixture("inputs/config/typo.ini")) < 0);
	CHECK_HOLDS(error_message(), "typo.ini:2: unknown key 'deepth'; did you mean 'depth'?");
	CHECK(load_text("[spool] sync = Off # scratch\r[limits] ; few\r\tglobal: \"4\"") == 0);
	CHECK(!settings.spool.sync && settings.limits.global == 4);
	CHECK(load_text("[launcher\xc2\xa0x]\ncommand\xc2\xa0= srun\xc2\xa0'\xc2\xa0'") == 0);
	CHECK_TEXT(settings.launchers[0].command.items[0], "srun");
	CHECK_TEXT(settings.launchers[0].command.items[1], "\xc2\xa0");
	end();
}

TEST(settings_keep_names_and_commands_whole)
{
	scratch_start();
	CHECK(load_text(
		      "[model openrouter/some-laboratory/a-rather-long-model-name-2025-preview[1m]]\n"
		      "limit = 2\n[pool \"gpu\"]\nlimit = 1\n[provider Acme]\nlimit = 0\n"
		      "[launcher box]\n"
		      "command = sh -c 'a ; b # c' \"\\\"$x\\\" ;\" '' a\\ b x#y ; note\n") == 0);
	CHECK_TEXT(settings.named_limits[0].name,
		   "model:openrouter/some-laboratory/a-rather-long-model-name-2025-preview[1m]");
	CHECK_NUMBER(settings.named_limits[0].slots, 2);
	CHECK_TEXT(settings.named_limits[1].name, "gpu");
	CHECK_TEXT(settings.named_limits[2].name, "provider:Acme");

	char *words = list_join(&settings.launchers[0].command, "|");

	CHECK_TEXT(words, "sh|-c|a ; b # c|\"$x\" ;||a b|x#y");
	free(words);
	end();
}

TEST(settings_name_the_line_and_cause_of_a_fault)
{
	static const char *const faults[][2] = {
		{ "[limit]\n", ":1: unknown section 'limit'; did you mean 'limits'?" },
		{ "[colours]\n", "; use one of spool, limits," },
		{ "depth = 2\n", "did you mean it under [limits]?" },
		{ "[spool]\ndepth = 2\n", ":2: 'depth' is not a key of [spool]" },
		{ "[limits]\ndepth = 2\nglobal = -1\n", ":3: global: '-1' is not a count" },
		{ "[limits]\ndepth\nglobal = x\n", ":2: not a setting" },
		{ "[limits]\ndepth = 2\n[limits]\fglobal\n", ":3: not a setting" },
		{ "[limits]\ndepth =\n", ":2: depth: '' is not a count" },
		{ "[limits]\ndepth = 2\n[limits]\nDepth = 4\n", ":4: depth: it is set twice" },
		{ "[limits\n", ":1: the section's name has no ']'" },
		{ "[limits gpu]\n", "takes no name" },
		{ "[pool]\n", "write [pool NAME]" },
		{ "[delivery]\nbackoff = 0\n", "cannot be 0" },
		{ "[spool]\nsync = maybe\n", "neither yes nor no" },
		{ "[launcher a]\ncommand = sh -c 'x\n", ":2: a quote is not closed" },
		{ "[launcher a]\ncommand = srun \\\n  -u\n", ":2: the line ends in a backslash" },
		{ "[launcher a]\ncommand = # none\n", "name a program" },
	};

	scratch_start();
	for (size_t i = 0; i < COUNT_OF(faults); i++) {
		CHECK(load_text(faults[i][0]) < 0);
		CHECK_HOLDS(error_message(), faults[i][1]);
		CHECK_HOLDS(error_message(), settings.path);
		CHECK(settings.limits.depth == 3 && settings.launcher_count == 0);
	}
	end();
}

TEST(settings_refuse_what_is_not_a_text_file)
{
	scratch_start();
	CHECK(load(scratch_path("")) < 0);
	CHECK_HOLDS(error_message(), "is a directory");
	CHECK(mkfifo(scratch_path("fifo"), 0600) == 0 && load(scratch_path("fifo")) < 0);
	CHECK_HOLDS(error_message(), "not a regular file");
	CHECK(load("/dev/zero") < 0);
	CHECK_HOLDS(error_message(), "over the limit of 256 KiB");
	CHECK(file_write(AT_FDCWD, scratch_path("wide"), "\xff\xfe#\0\n\0", 6, false) == 0);
	CHECK(load(scratch_path("wide")) < 0);
	CHECK_HOLDS(error_message(), "save it as UTF-8");
	end();
}

TEST(settings_read_stall_limits)
{
	static const char *const wrong[] = { "", "1m,2m", "1,2,3,4", "1,,3", "3m,2m,5m", "1,2,3," };
	struct stall stall;

	CHECK(settings_parse_stall("1s, 2s, 1m", &stall) == 0);
	CHECK(stall.warn == SECOND && stall.retry == 2 * SECOND && stall.fail == MINUTE);
	CHECK(settings_parse_stall("10m", &stall) == 0);
	CHECK(stall.warn == 5 * MINUTE && stall.retry == 0 && stall.fail == 10 * MINUTE);
	CHECK(settings_parse_stall("1m,0,5m", &stall) == 0 && stall.retry == 0);
	CHECK(settings_parse_stall("off", &stall) == 0 && !stall.warn && !stall.fail);
	for (size_t i = 0; i < COUNT_OF(wrong); i++)
		CHECK(settings_parse_stall(wrong[i], &stall) < 0);
}

TEST(settings_give_a_script_to_the_shell_as_written)
{
	scratch_start();
	CHECK(load_text("[worktree] setup = find . -name '*.o' -exec rm {} \\; # tidy") == 0);
	CHECK_TEXT(settings.worktree.setup, "find . -name '*.o' -exec rm {} \\;");
	CHECK(load_text("[worktree] setup = \"make ; echo 'a  b'\"") == 0);
	CHECK_TEXT(settings.worktree.setup, "make ; echo 'a  b'");
	end();
}

TEST(settings_listing_reads_back_the_same)
{
	scratch_start();
	CHECK(load_text("[limits]\noutput = 1000000\nqueue = 1h30m5s\n[agent]\ndriver = codex\n"
			"[model a/b]\nlimit = 1\n[launcher x]\ncommand = sh -c 'a \"b\" ;' ''\n") ==
	      0);

	char *first = listing();

	CHECK_HOLDS(first, "[limits] output = 1000000\n[limits] queue = 5405000ms\n");
	CHECK_HOLDS(first,
		    "[model a/b] limit = 1\n[launcher x] command = sh -c \"a \\\"b\\\" ;\" \"\"");
	CHECK(load_text(first) == 0);

	char *second = listing();

	CHECK_TEXT(second, first);
	free(first);
	free(second);
	end();
}

/* Each ".It Ic KEY No = Li VALUE" under ".Ss [SECTION]" is a setting with its default. */
TEST(settings_agree_with_the_manual)
{
	struct buffer page = { 0 }, documented = { 0 };
	struct list lines = { 0 };
	const char *section = "", *item;

	scratch_start();
	CHECK(file_read(AT_FDCWD, scratch_fixture("../man/errand-config.5"), &page, 1 << 20) == 0);
	list_split(&lines, buffer_text(&page), "\n");
	for (size_t i = 0; i < lines.count; i++) {
		if (text_after(lines.items[i], ".Ss "))
			section = text_after(lines.items[i], ".Ss ");
		if (!(item = text_after(lines.items[i], ".It Ic ")) || strchr(section, ' '))
			continue;

		const char *value = strstr(item, " Li ");

		buffer_printf(&documented, "%s%s %.*s =%s", documented.length ? "\n" : "", section,
			      (int)strcspn(item, " "), item, value ? value + strlen(" Li") : "");
	}
	CHECK(settings_load(&settings) == 0);

	char *defaults = listing();

	CHECK_TEXT(buffer_text(&documented), defaults);
	free(defaults);
	list_free(&lines);
	buffer_free(&documented);
	buffer_free(&page);
	end();
}
