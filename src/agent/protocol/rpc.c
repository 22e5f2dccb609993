#include "agent/protocol/rpc.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"

enum {
	QUOTE_LIMIT = 100,
	BACKLOG_LIMIT = 1024 * 1024 /* of answers that the agent has not read */
};

void rpc_call(struct rpc *rpc, const char *method, json_object *params, rpc_continuation *then)
{
	struct buffer *out = rpc->protocol.setup.to_agent;
	size_t before = out->length;

	rpc->method = method;
	rpc->then = then;
	jsonrpc_request(out, ++rpc->id, method, params);
	buffer_add_char(out, '\n');
	if (out->length - before > rpc->largest_request)
		rpc->largest_request = out->length - before;
}

void rpc_notify(struct rpc *rpc, const char *method, json_object *params)
{
	jsonrpc_notification(rpc->protocol.setup.to_agent, method, params);
	buffer_add_char(rpc->protocol.setup.to_agent, '\n');
}

void rpc_respond(struct rpc *rpc, json_object *request, json_object *result)
{
	jsonrpc_result(rpc->protocol.setup.to_agent, json_get(request, "id"), result);
	buffer_add_char(rpc->protocol.setup.to_agent, '\n');
}

bool rpc_failed(struct rpc *rpc, json_object *response, const char *fault)
{
	if (!json_get(response, "error"))
		return false;

	json_object *note = protocol_new_note("end");

	json_set(note, "error", json_object_get(json_get(response, "error")));
	json_set_text(note, "fault", fault);
	protocol_end(&rpc->protocol, note);
	return true;
}

static void refuse(struct rpc *rpc, const struct jsonrpc_message *request)
{
	struct buffer *out = rpc->protocol.setup.to_agent;

	rpc->unoffered = xasprintf("%.*s", QUOTE_LIMIT, request->method);
	jsonrpc_error(out, request->id, RPC_METHOD_NOT_FOUND, "Method not found", NULL);
	buffer_add_char(out, '\n');
}

static void take_response(struct rpc *rpc, json_object *id, json_object *response)
{
	/* An error with no id says that the agent could not read the request. */
	bool ours =
		id ? json_object_is_type(id, json_type_int) && json_object_get_int64(id) == rpc->id
		   : json_get(response, "error") != NULL;

	if (!ours || !rpc->method || !rpc->then)
		return;
	rpc->method = NULL;
	rpc->then(rpc, response);
}

static void take_message(struct rpc *rpc, json_object *value, const char *line, size_t length)
{
	struct jsonrpc_message message = jsonrpc_classify(value, false);

	if (message.kind == MESSAGE_NOTIFICATION && rpc->muted)
		return;
	free(rpc->unoffered);
	rpc->unoffered = NULL;
	rpc->has_text |= protocol_output(&rpc->protocol, line, length + 1);
	switch (message.kind) {
	case MESSAGE_INVALID:
		protocol_fail(&rpc->protocol, "other",
			      "sent a line that is not JSON-RPC (%s): %.*s", message.complaint,
			      (int)text_cut(line, length, QUOTE_LIMIT), line);
		break;
	case MESSAGE_RESPONSE:
		take_response(rpc, message.id, value);
		break;
	case MESSAGE_NOTIFICATION:
		rpc->handlers->notified(rpc, message.method, message.params);
		break;
	case MESSAGE_REQUEST:
		if (!rpc->handlers->asked(rpc, message.method, value))
			refuse(rpc, &message);
		break;
	}
}

/* A line that does not start as an object is a banner or a log, which many CLIs let slip. */
static void take_line(struct rpc *rpc, const char *line, size_t length)
{
	struct protocol *protocol = &rpc->protocol;
	json_object *value = NULL;

	if (length > RPC_LINE_LIMIT)
		protocol_fail(protocol, "other", "sent a line of more than %d MiB",
			      RPC_LINE_LIMIT >> 20);
	else if (line[strspn(line, " \t")] != '{')
		protocol_output(protocol, line, length + 1);
	else if (json_parse(line, length, &value) < 0)
		protocol_fail(protocol, "other", "sent broken JSON: %.*s",
			      (int)text_cut(line, length, QUOTE_LIMIT), line);
	else
		take_message(rpc, value, line, length);
	json_object_put(value);
	if (!protocol->finished &&
	    protocol->setup.to_agent->length > rpc->largest_request + BACKLOG_LIMIT)
		protocol_fail(protocol, "other", "keeps asking, and does not read the answers");
}

void rpc_receive(struct protocol *protocol, const char *bytes, size_t length)
{
	struct rpc *rpc = (struct rpc *)protocol;
	const char *line;

	if (protocol->finished)
		return;
	if (length)
		jsonrpc_reader_add(&rpc->reader, bytes, length);
	else if (rpc->reader.start < rpc->reader.bytes.length)
		jsonrpc_reader_add(&rpc->reader, "\n", 1);
	while (!protocol->finished && jsonrpc_reader_next(&rpc->reader, &line, &length))
		take_line(rpc, line, length);
}

char *rpc_explain(const struct protocol *protocol)
{
	const struct rpc *rpc = (const struct rpc *)protocol;

	if (rpc->unoffered)
		return xasprintf("it had asked for %s, which errand does not offer",
				 rpc->unoffered);
	if (text_equal(rpc->method, "initialize"))
		return xstrdup("it never answered 'initialize': check the arguments in its driver");
	return NULL;
}

void rpc_release(struct rpc *rpc)
{
	jsonrpc_reader_free(&rpc->reader);
	free(rpc->unoffered);
}
