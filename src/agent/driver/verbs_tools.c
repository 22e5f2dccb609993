/* The verbs for tool calls and their refusals. */
#include <stdlib.h>
#include <string.h>

#include "agent/driver/verbs.h"
#include "agent/driver/withheld.h"

enum {
	LIST_LIMIT = 1024 /* of open tools, and of denied ones */
};

const char *const call_members[CALL_MEMBER_COUNT] = { "id", "name", "input", "output", "ignore" };

static struct open_tool *find_tool(struct stream *stream, const char *id)
{
	for (size_t i = 0; i < stream->state.open_tools; i++)
		if (strcmp(stream->tools[i].id, id) == 0)
			return &stream->tools[i];
	return NULL;
}

static void free_tool(struct open_tool *tool)
{
	free(tool->id);
	free(tool->name);
	free(tool->input);
}

/* Takes the tool off the list, for the caller to free. */
static struct open_tool close_tool(struct stream *stream, struct open_tool *tool)
{
	struct open_tool closed = *tool;

	*tool = stream->tools[--stream->state.open_tools];
	return closed;
}

void events_close_tools(struct stream *stream)
{
	for (size_t i = 0; i < stream->state.open_tools; i++)
		free_tool(&stream->tools[i]);
	stream->state.open_tools = 0;
	free(stream->tools);
	stream->tools = NULL;
}

static struct open_tool *open_tool(struct stream *stream, const struct argument *call,
				   json_object *event)
{
	char *id = verb_name(stream, rule_member(call, CALL_ID), event);
	struct open_tool *tool = find_tool(stream, id);

	if (tool) {
		free(id);
		return tool;
	}
	if (stream->state.open_tools == LIST_LIMIT) {
		free_tool(stream->tools);
		close_tool(stream, stream->tools);
	}
	stream->tools = xreallocarray(stream->tools, stream->state.open_tools + 1, sizeof(*tool));
	tool = &stream->tools[stream->state.open_tools++];
	*tool = (struct open_tool){ id, verb_name(stream, rule_member(call, CALL_NAME), event),
				    NULL };
	tool->input =
		xstrdup(buffer_text(verb_value(stream, rule_member(call, CALL_INPUT), event)));
	stream->reply.has_call = true;
	stream->unanswered = !stream->kept;
	stream->state.usage.tool_calls = usage_sum(stream->state.usage.tool_calls, 1);
	verb_note_content(stream);
	verb_emit(stream, STREAM_TOOL_START, tool->name, &stream->value);
	return tool;
}

VERB(tool_start)
{
	open_tool(stream, argument, event);
}

VERB(tool_output)
{
	if (verb_value(stream, argument->value, event)->length)
		verb_emit(stream, STREAM_TOOL_OUTPUT, NULL, NULL);
}

/* Removes the last line of `output` that begins with `start`. */
static void drop_line(struct buffer *output, const char *start)
{
	size_t length = strlen(start);

	for (size_t at = output->length; length && at-- > 0;) {
		if ((at == 0 || output->data[at - 1] == '\n') &&
		    !strncmp(output->data + at, start, length)) {
			const char *end = memchr(output->data + at, '\n', output->length - at);
			size_t rest = end ? output->length - (size_t)(end + 1 - output->data) : 0;

			memmove(output->data + at, output->data + output->length - rest, rest);
			buffer_truncate(output, at + rest);
			return;
		}
	}
}

VERB(tool_end)
{
	struct open_tool tool = close_tool(stream, open_tool(stream, argument, event));
	struct buffer ignored = { 0 };

	/* Where the CLI does not mark its requests, the end of a tool is the only sign of one. */
	if (stream->state.usage.requests == UNKNOWN)
		stream->reply = (struct reply){ 0 };

	template_expand(rule_member(argument, CALL_IGNORE), event, &ignored);
	verb_value(stream, rule_member(argument, CALL_OUTPUT), event);
	drop_line(&stream->value, buffer_text(&ignored));
	buffer_free(&ignored);
	withheld_scan(&stream->state, stream->driver, tool.name, &stream->value);
	if (stream->callback)
		stream->callback(stream->context,
				 &(struct stream_event){ STREAM_TOOL_END, tool.name,
							 buffer_text(&stream->value),
							 stream->value.length, tool.input });
	free_tool(&tool);
}

VERB(denied)
{
	struct list *denied = &stream->state.denied;
	char *given = verb_name(stream, argument->value, event);
	const struct open_tool *tool = find_tool(stream, given);
	const char *name = tool ? tool->name : given;

	if (*name && denied->count < LIST_LIMIT && !list_has(denied, name)) {
		char *warning = xasprintf("%s was denied", name);

		list_add(denied, name);
		events_warn(stream, warning, strlen(warning));
		free(warning);
	}
	free(given);
}

VERB(outside)
{
	char *path = verb_name(stream, argument->value, event);

	if (*path && stream->state.refused_paths.count < LIST_LIMIT)
		list_add_once(&stream->state.refused_paths, path);
	free(path);
}
