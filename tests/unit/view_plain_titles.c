#include <string.h>

#include "base/list.h"
#include "check.h"
#include "view/table.h"
#include "view/width.h"

static struct list lines;

/* Frees the titles. `lines` gets the heading and then the rows. */
static void draw(struct list *titles, int columns)
{
	static const struct column column = { .heading = "TITLE", .elastic = true, .title = true };
	struct table *table = table_new(&column, 1);
	struct buffer out = { 0 };

	for (size_t i = 0; i < titles->count; i++)
		table_add(table, COLOUR_NONE, titles->items[i]);
	table_finish(table, &out, &(struct style){ .columns = columns });
	list_free(&lines);
	list_split(&lines, out.data, "\n");
	buffer_free(&out);
	list_free(titles);
}

static const char *drawn(const char *titles, int columns)
{
	static struct buffer out;
	struct list list = { 0 };

	list_split(&list, titles, "|");
	draw(&list, columns);
	buffer_truncate(&out, 0);
	for (size_t i = 1; i < lines.count; i++)
		buffer_printf(&out, "%s%s", i > 1 ? "|" : "", lines.items[i]);
	return out.data;
}

TEST(view_titles_keep_the_word_that_differs)
{
	CHECK_TEXT(drawn("Translate all of the file a.md|Translate all of the file bb.md", 20),
		   "Translate...a.md|Translate...bb.md");
	CHECK_TEXT(
		drawn("Go through all of a.md with care|make|Go through all of b.md with care", 16),
		"Go...a.md wit...|make|Go...b.md wit...");
	CHECK_TEXT(drawn("0123456789012345678901-a|0123456789012345678901-b", 12), "...1-a|...1-b");
}

TEST(view_titles_are_cut_at_the_end_if_that_is_enough)
{
	CHECK_TEXT(drawn("fix a.c and all its callers|fix b.c and all its callers", 16),
		   "fix a.c and a...|fix b.c and a...");
	CHECK_TEXT(drawn("one task for two agents|one task for two agents", 16),
		   "one task for ...|one task for ...");
}

/* Several batches, whose prompts may begin alike. No two jobs of a batch may look the same. */
TEST(view_titles_of_random_batches_fit_and_differ)
{
	static const char *const words[] = { "fix ",	"the ", "src/",
					     "日本語 ", "é",	"averyveryverylongword " };

	for (int round = 0; round < 500; round++) {
		size_t batches = 1 + check_random(3), size = 2 + check_random(12);
		size_t columns = 20 + check_random(40);
		struct buffer start = { 0 };
		struct list titles = { 0 };

		for (size_t batch = 0; batch < batches; batch++) {
			for (size_t i = check_random(12); i > 0; i--)
				buffer_add_text(&start, words[check_random(COUNT_OF(words))]);
			buffer_add_char(&start, (char)('A' + batch));
			for (size_t i = 0; i < size; i++)
				list_printf(&titles, "%s %zu and then much more", start.data, i);
		}
		buffer_free(&start);
		draw(&titles, (int)columns);
		for (size_t i = 0; i < batches * size; i++) {
			const char *line = lines.items[1 + i];

			CHECK(width_of(line, strlen(line)) <= columns);
			for (size_t j = i - i % size; j < i; j++)
				CHECK(strcmp(line, lines.items[1 + j]) != 0);
		}
	}
}
