#include "agent/protocol/acp_calls.h"

#include <stdlib.h>
#include <string.h>

#include "base/jsonrpc.h"
#include "base/text.h"

enum {
	CALL_LIMIT = 256,
	ID_LIMIT = 1024
};

struct acp_call {
	char *id;
	json_object *known; /* the latest value of each member of the patches */
	bool started;	    /* its tool_start has been noted */
};

/* The names are those that definitions use, for an agent that does not give its own. */
static const struct kind {
	const char *word, *name;
	enum tool_kind kind;
} kinds[] = {
	{ "read", "read", TOOL_READS },	     { "search", "grep", TOOL_READS },
	{ "fetch", "webfetch", TOOL_READS }, { "think", "think", TOOL_READS },
	{ "edit", "edit", TOOL_WRITES },     { "delete", "delete", TOOL_WRITES },
	{ "move", "move", TOOL_WRITES },     { "execute", "bash", TOOL_EXECUTES },
};

static const struct kind *kind_of(json_object *call)
{
	for (size_t i = 0; i < COUNT_OF(kinds); i++)
		if (text_equal(kinds[i].word, json_get_text(call, "kind")))
			return &kinds[i];
	return NULL;
}

static const char *name_of(json_object *call)
{
	const char *name = json_get_text(call, "name");

	if (!name)
		name = json_get_text(json_get(call, "_meta"), "toolName");
	if (!name)
		name = kind_of(call) ? kind_of(call)->name : json_get_text(call, "title");
	return name ? name : "tool";
}

static char *id_of(json_object *patch)
{
	const char *id = json_get_text(patch, "toolCallId");

	return xasprintf("%.*s", ID_LIMIT, id ? id : "");
}

static void forget(struct acp_calls *calls, struct acp_call *call)
{
	if (calls->ended.count == CALL_LIMIT)
		list_free(&calls->ended);
	list_add_owned(&calls->ended, call->id);
	json_object_put(call->known);
	*call = calls->open[--calls->count];
}

static struct acp_call *find(const struct acp_calls *calls, const char *id)
{
	for (size_t i = 0; i < calls->count; i++)
		if (strcmp(calls->open[i].id, id) == 0)
			return &calls->open[i];
	return NULL;
}

static struct acp_call *merge(struct acp_calls *calls, const char *id, json_object *patch)
{
	static const char *const members[] = { "name",	   "title", "kind",
					       "rawInput", "_meta", "locations" };
	struct acp_call *call = find(calls, id);

	if (!call) {
		if (calls->count == CALL_LIMIT)
			forget(calls, calls->open);
		calls->open = xreallocarray(calls->open, calls->count + 1, sizeof(*call));
		call = &calls->open[calls->count++];
		*call = (struct acp_call){ .id = xstrdup(id), .known = json_new_object() };
	}
	for (size_t i = 0; i < COUNT_OF(members); i++)
		if (json_get(patch, members[i]))
			json_set(call->known, members[i],
				 json_object_get(json_get(patch, members[i])));
	return call;
}

static void count_announced(const struct acp_calls *calls, struct protocol *protocol)
{
	protocol->announced_tools = 0;
	for (size_t i = 0; i < calls->count; i++)
		protocol->announced_tools += !calls->open[i].started;
}

/* The watchdog compares inputs, so the title stands in for arguments that were never given. */
static void start(struct acp_call *call, struct protocol *protocol)
{
	if (call->started)
		return;

	json_object *note = protocol_new_note("tool_start");
	json_object *input = json_get(call->known, "rawInput");

	call->started = true;
	json_set_text(note, "id", call->id);
	json_set_text(note, "name", name_of(call->known));
	json_set(note, "input", json_object_get(input ? input : json_get(call->known, "title")));
	protocol_note(protocol, note);
}

static void end(const struct acp_call *call, struct protocol *protocol, json_object *patch)
{
	json_object *note = protocol_new_note("tool_end"), *content = json_get(patch, "content");
	struct buffer output = { 0 };

	for (size_t i = 0; i < json_length(content); i++) {
		json_object *block = json_get(json_object_array_get_idx(content, i), "content");

		if (json_get_text(block, "text"))
			buffer_printf(&output, "%s%s", output.length ? "\n" : "",
				      json_get_text(block, "text"));
	}
	if (!output.length && json_get_text(json_get(patch, "rawOutput"), "message"))
		buffer_add_text(&output, json_get_text(json_get(patch, "rawOutput"), "message"));
	json_set_text(note, "id", call->id);
	json_set_text(note, "name", name_of(call->known));
	json_set(note, "input", json_object_get(json_get(call->known, "rawInput")));
	json_set_text(note, "status", json_get_text(patch, "status"));
	json_set_text(note, "output", buffer_text(&output));
	protocol_note(protocol, note);
	buffer_free(&output);
}

void acp_calls_update(struct acp_calls *calls, struct protocol *protocol, json_object *patch)
{
	const char *status = json_get_text(patch, "status");
	bool ends = text_equal(status, "completed") || text_equal(status, "failed");
	bool is_new = text_equal(json_get_text(patch, "sessionUpdate"), "tool_call");
	char *id = id_of(patch);

	if (is_new || find(calls, id) || !list_has(&calls->ended, id)) {
		struct acp_call *call = merge(calls, id, patch);

		if (ends || text_equal(status, "in_progress"))
			start(call, protocol);
		if (ends) {
			end(call, protocol, patch);
			forget(calls, call);
		}
		count_announced(calls, protocol);
	}
	free(id);
}

static void add_paths(struct list *paths, json_object *array)
{
	for (size_t i = 0; i < json_length(array); i++) {
		json_object *item = json_object_array_get_idx(array, i);

		/* A path that cannot be read as one is empty, which no access level includes. */
		if (json_get(item, "path"))
			list_add(paths,
				 jsonrpc_text(item, "path") ? jsonrpc_text(item, "path") : "");
	}
}

void acp_calls_describe(struct acp_calls *calls, struct protocol *protocol, json_object *patch,
			struct inquiry *inquiry)
{
	char *id = id_of(patch);
	struct acp_call *call = merge(calls, id, patch);
	const char *title = json_get_text(call->known, "title");
	json_object *input = json_get(call->known, "rawInput");

	start(call, protocol);
	count_announced(calls, protocol);
	inquiry->tool = xstrdup(name_of(call->known));
	inquiry->text = xstrdup(title ? title : inquiry->tool);
	inquiry->input = json_object_get(input ? input : json_get(patch, "content"));
	inquiry->kind = kind_of(call->known) ? kind_of(call->known)->kind : TOOL_OTHER;
	add_paths(&inquiry->paths, json_get(call->known, "locations"));
	add_paths(&inquiry->paths, json_get(patch, "content"));
	free(id);
}

void acp_calls_free(struct acp_calls *calls)
{
	while (calls->count)
		forget(calls, calls->open);
	free(calls->open);
	list_free(&calls->ended);
	*calls = (struct acp_calls){ 0 };
}
