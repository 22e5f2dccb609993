#include "base/memory.h"
#include "check.h"
#include "view/transcript.h"

static struct buffer events, out;

/* `json` is the inside of a JSON string. */
static void add_delta(const char *kind, const char *json)
{
	buffer_printf(&events,
		      "{\"type\":\"stream_event\",\"event\":{\"type\":\"content_block_delta\","
		      "\"delta\":{\"%s\":\"%s\"}}}\n",
		      kind, json);
}

static const char *rendered(const char *name, struct style style)
{
	struct driver *driver = driver_restore(name, NULL);

	CHECK(driver);
	buffer_truncate(&out, 0);

	struct transcript *transcript = transcript_new(driver, &style, &out);

	transcript_feed(transcript, events.data, events.length);
	transcript_finish(transcript);
	driver_free(driver);
	buffer_free(&events);
	return buffer_text(&out);
}

TEST(view_transcript_tells_what_was_said_and_done)
{
	add_delta("thinking", "hm");
	add_delta("text", "I will look.");
	buffer_add_text(
		&events,
		"{\"type\":\"assistant\",\"message\":{\"content\":[{\"type\":\"tool_use\","
		"\"id\":\"t\",\"name\":\"Bash\",\"input\":{\"command\":\"seq 7\"}}]}}\n"
		"{\"type\":\"user\",\"message\":{\"content\":[{\"type\":\"tool_result\","
		"\"tool_use_id\":\"t\",\"content\":\"\\u001b[2J1\\n2\\n3\\n4\\n5\\n6\\n7\\n\"}]}}\n");
	add_delta("text", "Seven.");
	CHECK_TEXT(rendered("claude", (struct style){ .columns = 20 }),
		   "(thinking) hm\n"
		   "I will look.\n"
		   "> Bash {\"command\"...\n"
		   "  | 1\n  | 2\n  | 3\n  | 4\n  | 5\n"
		   "  (7 lines in all)\n"
		   "Seven.\n");
}

TEST(view_transcript_keeps_replies_and_thoughts_apart)
{
	static const char *const items[][2] = {
		{ "reasoning", "One." },      { "reasoning", "Two.\\n" },
		{ "reasoning", "Three." },    { "agent_message", "Four." },
		{ "agent_message", "Five." },
	};

	for (size_t i = 0; i < COUNT_OF(items); i++)
		buffer_printf(
			&events,
			"{\"type\":\"item.completed\",\"item\":{\"type\":\"%s\",\"text\":\"%s\"}}\n",
			items[i][0], items[i][1]);
	CHECK_TEXT(rendered("codex", (struct style){ 0 }),
		   "(thinking) One.\nTwo.\nThree.\nFour.\nFive.\n");

	add_delta("text", "One");
	add_delta("text", " reply.");
	buffer_add_text(&events,
			"{\"type\":\"stream_event\",\"event\":{\"type\":\"message_start\"}}\n");
	add_delta("text", "Another.");
	CHECK_TEXT(rendered("claude", (struct style){ 0 }), "One reply.\nAnother.\n");
}

TEST(view_transcript_is_the_same_however_deltas_are_split)
{
	static const char text[] = "é日😀 \033[31;1mred\033[m \a\xc2\x9b\xe2\x80\xae.\xe6";

	for (int round = 0; round < 20; round++) {
		struct buffer piece = { 0 };

		for (const char *at = text; *at; at++) {
			if ((unsigned char)*at < ' ')
				buffer_printf(&piece, "\\u%04x", (unsigned)*at);
			else
				buffer_add_char(&piece, *at);
			if (round == 0 || !at[1] || check_random(3) == 0) {
				add_delta("text", piece.data);
				buffer_free(&piece);
			}
		}
		CHECK_TEXT(rendered("claude", (struct style){ 0 }), "é日😀 red .\xef\xbf\xbd\n");
	}
}
