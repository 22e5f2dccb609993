/* The client's side of JSON-RPC with an agent, which is sent one request at a time. */
#ifndef AGENT_PROTOCOL_RPC_H
#define AGENT_PROTOCOL_RPC_H

#include "agent/protocol/type.h"
#include "base/jsonrpc.h"

struct rpc;

struct rpc_handlers {
	/* Returns false for a notification that is no part of this turn, and is to be dropped. */
	bool (*wanted)(struct rpc *rpc, const struct jsonrpc_message *notification);
	void (*notified)(struct rpc *rpc, const char *method, json_object *params);

	/* Returns false for a method that errand does not offer. */
	bool (*asked)(struct rpc *rpc, const char *method, json_object *request);
};

/* Is given the response to a request, which has `result` or `error`. */
typedef void rpc_continuation(struct rpc *rpc, json_object *response);

struct rpc {
	struct protocol protocol;
	const struct rpc_handlers *handlers;

	int64_t id;	    /* of the last request */
	const char *method; /* of that request until it is answered; then NULL */
	rpc_continuation *then;

	bool has_text;	 /* the model has written text since this was last cleared */
	char *unoffered; /* the method of the agent's last message, if errand had to refuse it */
};

/* Each takes over `params` or `result`. `method` must be a constant. */
void rpc_call(struct rpc *rpc, const char *method, json_object *params, rpc_continuation *then);
void rpc_notify(struct rpc *rpc, const char *method, json_object *params);
void rpc_respond(struct rpc *rpc, json_object *request, json_object *result);

/* If the response has an error, ends the turn with it and returns true. `fault` may be NULL. */
bool rpc_failed(struct rpc *rpc, json_object *response, const char *fault);

json_object *rpc_new_client_info(void);

/* For a struct protocol_type. */
void rpc_take(struct protocol *protocol, json_object *value, const char *line, size_t length);
char *rpc_explain(const struct protocol *protocol);
void rpc_release(struct rpc *rpc);

#endif
