#include "agent/protocol/rpc.h"

#include <stdlib.h>

#include "base/text.h"

void rpc_call(struct rpc *rpc, const char *method, json_object *params, rpc_continuation *then)
{
	rpc->method = method;
	rpc->then = then;
	jsonrpc_request(rpc->protocol.setup.to_agent, ++rpc->id, method, params);
	buffer_add_char(rpc->protocol.setup.to_agent, '\n');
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

	rpc->unoffered = xasprintf("%.*s", PROTOCOL_QUOTE_LIMIT, request->method);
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

void rpc_take(struct protocol *protocol, json_object *value, const char *line, size_t length)
{
	struct rpc *rpc = (struct rpc *)protocol;
	struct jsonrpc_message message = jsonrpc_classify(value, false);

	/* An object that does not try to be JSON-RPC is a log, or a line from errand's plugin. */
	if (!json_get(value, "jsonrpc") && !json_get(value, "method") && !json_get(value, "id") &&
	    message.kind == MESSAGE_INVALID) {
		protocol_output(protocol, line, length);
		return;
	}
	if (message.kind == MESSAGE_NOTIFICATION && !rpc->handlers->wanted(rpc, &message))
		return;
	free(rpc->unoffered);
	rpc->unoffered = NULL;
	rpc->has_text |= protocol_output(protocol, line, length);
	switch (message.kind) {
	case MESSAGE_INVALID:
		protocol_fail(protocol, "other", "sent a line that is not JSON-RPC (%s): %.*s",
			      message.complaint,
			      (int)text_cut(line, length - 1, PROTOCOL_QUOTE_LIMIT), line);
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

json_object *rpc_new_client_info(void)
{
	json_object *client = json_new_object();

	json_set_text(client, "name", PACKAGE_NAME);
	json_set_text(client, "version", PACKAGE_VERSION);
	return client;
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
	free(rpc->unoffered);
}
