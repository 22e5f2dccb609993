/*
 * The JSON-RPC of `codex app-server`. Each step sends a request, and names the step that takes its
 * response: initialize, start or resume the thread, and start the turn. A notification ends it.
 */
#include <stdlib.h>
#include <string.h>

#include "agent/protocol/form.h"
#include "agent/protocol/rpc.h"
#include "base/text.h"

#define ASK_COMMAND "item/commandExecution/requestApproval"
#define ASK_PATCH "item/fileChange/requestApproval"
#define ASK_QUESTIONS "item/tool/requestUserInput"
#define ASK_FORM "mcpServer/elicitation/request"

enum {
	PATCH_LIMIT = 64
};

struct codex {
	struct rpc rpc;
	struct buffer prompt;
	char *thread, *turn;

	/* The changes of each open patch, by its id: the request to approve one leaves them out. */
	json_object *patches;
};

static json_object *new_params(const struct codex *codex)
{
	json_object *params = json_new_object();

	json_set_text(params, "threadId", codex->thread);
	return params;
}

static json_object *new_message(const struct codex *codex, const struct buffer *text)
{
	json_object *params = new_params(codex), *block = json_new_object();

	json_set_text(block, "type", "text");
	json_set(block, "text", json_new_bytes(buffer_text(text), text->length));
	json_append(json_set(params, "input", json_new_array()), block);
	return params;
}

static void keep_turn(struct codex *codex, json_object *holder)
{
	if (!codex->turn)
		codex->turn = xstrdup(json_get_text(json_get(holder, "turn"), "id"));
}

static void turn_started(struct rpc *rpc, json_object *response)
{
	if (!rpc_failed(rpc, response, NULL))
		keep_turn((struct codex *)rpc, json_get(response, "result"));
}

static void opened(struct rpc *rpc, json_object *response)
{
	struct codex *codex = (struct codex *)rpc;
	json_object *result = json_get(response, "result");

	if (rpc_failed(rpc, response, NULL))
		return;
	free(codex->thread);
	codex->thread = xstrdup(jsonrpc_text(json_get(result, "thread"), "id"));
	if (!codex->thread) {
		protocol_fail(&rpc->protocol, "other", "gave no id for its thread");
		return;
	}

	json_object *note = protocol_new_note("session");

	json_set_text(note, "session", codex->thread);
	json_set_text(note, "model", json_get_text(result, "model"));
	protocol_note(&rpc->protocol, note);
	rpc_call(rpc, "turn/start", new_message(codex, &codex->prompt), turn_started);
	buffer_free(&codex->prompt);
}

/*
 * No directory is given, since codex would then mark it as trusted in the person's settings. The
 * policy is given each time, since a thread remembers the one that it last had.
 */
static void initialized(struct rpc *rpc, json_object *response)
{
	struct codex *codex = (struct codex *)rpc;

	if (rpc_failed(rpc, response, NULL))
		return;

	json_object *params = codex->thread ? new_params(codex) : json_new_object();

	json_set_text(params, "model", rpc->protocol.setup.model);
	json_set_text(params, "approvalPolicy", "on-request");
	json_set_text(params, "approvalsReviewer", "user");
	if (codex->thread)
		json_set_bool(params, "excludeTurns", true);
	rpc_notify(rpc, "initialized", json_new_object());
	rpc_call(rpc, codex->thread ? "thread/resume" : "thread/start", params, opened);
}

static void track_patch(struct codex *codex, const char *method, json_object *item)
{
	const char *id = json_get_text(item, "id");

	if (!id || !text_equal(json_get_text(item, "type"), "fileChange"))
		return;
	if (strcmp(method, "item/started") != 0)
		json_object_object_del(codex->patches, id);
	else if (json_object_object_length(codex->patches) < PATCH_LIMIT)
		json_set(codex->patches, id, json_object_get(json_get(item, "changes")));
}

/* Each subagent has a thread of its own, whose text is not the job's but whose requests are. */
static bool is_wanted(struct rpc *rpc, const struct jsonrpc_message *notification)
{
	struct codex *codex = (struct codex *)rpc;
	json_object *params = notification->params;
	const char *thread = json_get_text(params, "threadId");
	const char *turn = json_get_text(params, "turnId");

	track_patch(codex, notification->method, json_get(params, "item"));
	return !thread || strcmp(notification->method, "serverRequest/resolved") == 0 ||
	       (text_equal(thread, codex->thread) && (!turn || text_equal(turn, codex->turn)));
}

static void notified(struct rpc *rpc, const char *method, json_object *params)
{
	if (strcmp(method, "turn/started") == 0)
		keep_turn((struct codex *)rpc, params);
	else if (strcmp(method, "turn/completed") == 0)
		protocol_end(&rpc->protocol, protocol_new_note("end"));
	else if (strcmp(method, "serverRequest/resolved") == 0)
		protocol_withdraw(&rpc->protocol, "id", json_get(params, "requestId"));
}

static void describe_command(struct inquiry *inquiry, json_object *params)
{
	static const char *const keys[] = { "command", "cwd", "reason", "networkApprovalContext",
					    "additionalPermissions" };
	const char *command = json_get_text(params, "command");

	inquiry->tool = xstrdup("shell");
	inquiry->text = xstrdup(command ? command : "a command");
	inquiry->kind = TOOL_EXECUTES;
	inquiry->input = json_new_object();
	for (size_t i = 0; i < COUNT_OF(keys); i++)
		if (json_get(params, keys[i]))
			json_set(inquiry->input, keys[i],
				 json_object_get(json_get(params, keys[i])));
}

static void describe_patch(struct inquiry *inquiry, json_object *changes)
{
	for (size_t i = 0; i < json_length(changes); i++) {
		json_object *change = json_object_array_get_idx(changes, i);
		const char *path = jsonrpc_text(change, "path");
		const char *target = jsonrpc_text(json_get(change, "kind"), "move_path");

		list_add(&inquiry->paths, path ? path : "");
		if (target)
			list_add(&inquiry->paths, target);
	}
	inquiry->tool = xstrdup("apply_patch");
	inquiry->text =
		inquiry->paths.count ? list_join(&inquiry->paths, ", ") : xstrdup("a patch");
	inquiry->kind = TOOL_WRITES;
	inquiry->input = json_new_object();
	json_set(inquiry->input, "changes", json_object_get(changes));
}

static bool asked(struct rpc *rpc, const char *method, json_object *request)
{
	struct codex *codex = (struct codex *)rpc;
	json_object *params = json_get(request, "params");
	const char *item = json_get_text(params, "itemId");
	const char *server = json_get_text(params, "serverName");
	struct inquiry *inquiry;

	if (strcmp(method, ASK_COMMAND) == 0) {
		if ((inquiry = protocol_add_inquiry(&rpc->protocol, request)))
			describe_command(inquiry, params);
	} else if (strcmp(method, ASK_PATCH) == 0) {
		if ((inquiry = protocol_add_inquiry(&rpc->protocol, request)))
			describe_patch(inquiry, json_get(codex->patches, item ? item : ""));
	} else if (strcmp(method, ASK_QUESTIONS) == 0 &&
		   json_length(json_get(params, "questions"))) {
		protocol_add_questions(&rpc->protocol, request, json_get(params, "questions"),
				       "id");
	} else if (strcmp(method, ASK_FORM) == 0) {
		form_ask(&rpc->protocol, request, server ? server : "mcp");
	} else {
		return false;
	}
	return true;
}

static json_object *new_answers(const struct inquiry *inquiry)
{
	json_object *result = json_new_object();
	json_object *answers = json_set(result, "answers", json_new_object());
	json_object_iter given;

	json_object_object_foreachC(inquiry->answers, given)
	{
		json_object *one = json_set(answers, given.key, json_new_object());

		json_append(json_set(one, "answers", json_new_array()), json_object_get(given.val));
	}
	return result;
}

/* A refusal has no room for a reason, so a steer carries it into the model's next request. */
static void send_reason(struct codex *codex, const struct inquiry *inquiry, const char *why)
{
	struct buffer text = { 0 };

	inquiry_describe_refusal(inquiry, why, &text);

	json_object *params = new_message(codex, &text);

	json_set_text(params, "expectedTurnId", codex->turn);
	rpc_call(&codex->rpc, "turn/steer", params, NULL);
	buffer_free(&text);
}

static void codex_answer(struct protocol *protocol, const struct inquiry *inquiry,
			 const struct inquiry_answer *answer)
{
	struct codex *codex = (struct codex *)protocol;
	const char *method = json_get_text(inquiry->request, "method");
	json_object *result;

	if (strcmp(method, ASK_FORM) == 0) {
		result = form_result(inquiry, answer);
	} else if (strcmp(method, ASK_QUESTIONS) == 0) {
		result = new_answers(inquiry);
	} else {
		result = json_new_object();
		json_set_text(result, "decision", answer->allowed ? "accept" : "decline");
	}
	if (!answer->allowed) {
		protocol_note_denial(protocol, inquiry, answer);
		send_reason(codex, inquiry, answer->text);
	}
	rpc_respond(&codex->rpc, inquiry->request, result);
}

static void codex_send(struct protocol *protocol, const char *text, size_t length, bool first)
{
	static const struct rpc_handlers handlers = { is_wanted, notified, asked };
	struct codex *codex = (struct codex *)protocol;
	json_object *params = json_new_object();

	driver_encode(protocol->setup.driver, text, length, first, &codex->prompt);
	codex->thread = xstrdup(protocol->setup.session);
	codex->patches = json_new_object();
	codex->rpc.handlers = &handlers;
	json_set(params, "clientInfo", rpc_new_client_info());
	rpc_call(&codex->rpc, "initialize", params, initialized);
}

static bool codex_cancel(struct protocol *protocol)
{
	struct codex *codex = (struct codex *)protocol;

	codex->rpc.then = NULL; /* so that no response leads on to the turn */
	if (!codex->turn)
		return false;

	json_object *params = new_params(codex);

	json_set_text(params, "turnId", codex->turn);
	rpc_call(&codex->rpc, "turn/interrupt", params, NULL);
	return true;
}

static void codex_release(struct protocol *protocol)
{
	struct codex *codex = (struct codex *)protocol;

	rpc_release(&codex->rpc);
	buffer_free(&codex->prompt);
	free(codex->thread);
	free(codex->turn);
	json_object_put(codex->patches);
}

const struct protocol_type codex_protocol = {
	.size = sizeof(struct codex),
	.send = codex_send,
	.take = rpc_take,
	.answer = codex_answer,
	.cancel = codex_cancel,
	.explain = rpc_explain,
	.release = codex_release,
};
