#include <string.h>

#include "base/error.h"
#include "base/memory.h"
#include "check.h"
#include "parent/mcp/method.h"

#define HEAD "{\"jsonrpc\":\"2.0\","

TEST(mcp_classifies_messages)
{
	static const struct {
		const char *line;
		enum message_kind kind;
		int code;
		const char *id;
	} cases[] = {
		{ HEAD "\"id\":0,\"method\":\"m\"}", MESSAGE_REQUEST, 0, "0" },
		{ HEAD "\"id\":\"\",\"method\":\"m\"}", MESSAGE_REQUEST, 0, "" },
		{ HEAD "\"id\":-9007199254740993,\"method\":\"m\"}", MESSAGE_REQUEST, 0,
		  "-9007199254740993" },
		{ HEAD "\"method\":\"m\",\"params\":[]}", MESSAGE_NOTIFICATION, 0, NULL },
		{ HEAD "\"id\":null,\"error\":{}}", MESSAGE_RESPONSE, 0, NULL },
		{ HEAD "\"id\":null,\"method\":\"m\"}", MESSAGE_INVALID, -32600, NULL },
		{ HEAD "\"id\":1.5,\"method\":\"m\"}", MESSAGE_INVALID, -32600, NULL },
		{ HEAD "\"id\":99999999999999999999,\"method\":\"m\"}", MESSAGE_INVALID, -32600,
		  NULL },
		{ HEAD "\"id\":1,\"method\":\"ping\\u0000\"}", MESSAGE_INVALID, -32600, "1" },
		{ HEAD "\"id\":1,\"method\":\"m\",\"params\":3}", MESSAGE_INVALID, -32602, "1" },
		{ HEAD "\"id\":1,\"method\":\"m\"} {}", MESSAGE_INVALID, -32700, NULL },
		{ "[]", MESSAGE_INVALID, -32600, NULL },
		{ "null", MESSAGE_INVALID, -32600, NULL },
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct message_line parsed;

		message_parse(&parsed, cases[i].line, strlen(cases[i].line));
		CHECK(parsed.count == 1 && !parsed.batch);
		CHECK_NUMBER(parsed.messages[0].kind, cases[i].kind);
		CHECK_NUMBER(parsed.messages[0].code, cases[i].code);
		CHECK_TEXT(json_object_get_string(parsed.messages[0].id), cases[i].id);
		message_line_free(&parsed);
	}
}

static void check_answer(const struct message *message)
{
	struct buffer line = { 0 };
	json_object *response;
	const struct tool *tool = method_answer(&(struct client){ 0 }, message, &line);

	if (tool) {
		bool failed = tool_check(tool, json_get(message->params, "arguments")) < 0;

		message_result(&line, message->id, message->stateless,
			       message_tool_result(failed ? error_message() : "", failed));
	}
	CHECK(!memchr(line.data, '\n', line.length));
	CHECK_NUMBER(json_parse(line.data, line.length, &response), 0);
	CHECK(!json_get(response, "result") != !json_get(response, "error"));
	json_object_put(response);
	buffer_free(&line);
}

TEST(mcp_answers_any_damaged_request_with_one_line)
{
	static const char sound[] =
		"[" HEAD "\"id\":1,\"method\":\"tools/call\",\"params\":{\"name\":\"run\","
		"\"arguments\":{\"agent\":\"a\",\"prompt\":\"p\",\"after\":[1,\"b\"]}}}," HEAD
		"\"id\":\"i\",\"method\":\"initialize\",\"params\":{\"protocolVersion\":\"v\"}}]";
	static const char damage[] = "\"\\{}[],:0-. \n\377";

	for (int round = 0; round < 3000; round++) {
		char line[sizeof(sound)];
		struct message_line parsed;

		memcpy(line, sound, sizeof(sound));
		for (uint64_t left = check_random(3); left; left--)
			line[check_random(sizeof(sound) - 1)] =
				damage[check_random(sizeof(damage))];
		message_parse(&parsed, line, sizeof(sound) - 1);
		CHECK(parsed.count > 0);
		for (size_t i = 0; i < parsed.count; i++)
			if (parsed.messages[i].kind == MESSAGE_REQUEST ||
			    parsed.messages[i].kind == MESSAGE_INVALID)
				check_answer(&parsed.messages[i]);
		message_line_free(&parsed);
	}
}
