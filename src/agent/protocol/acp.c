/*
 * The Agent Client Protocol, version 1. Each step sends a request, and names the step that takes
 * its response: initialize, open the session, set its mode, model and effort, and prompt.
 */
#include <stdlib.h>
#include <string.h>

#include "agent/protocol/acp_calls.h"
#include "agent/protocol/form.h"
#include "agent/protocol/rpc.h"
#include "base/text.h"

enum {
	ACP_VERSION = 1,
	AUTH_REQUIRED = -32000,
	FOLLOW_UP_LIMIT = 20,
	LAST_TEXT_LIMIT = 2000,
	REFUSALS_LIMIT = 64 * 1024
};

/* In the order in which they are set: which efforts there are depends on the model. */
enum setting {
	SETTING_MODE,
	SETTING_MODEL,
	SETTING_EFFORT,
	SETTING_COUNT
};

/* An agent offers a setting as the configOption of that category, or else by an older method. */
static const struct {
	const char *category, *method, *member, *fault;
} settings[SETTING_COUNT] = {
	[SETTING_MODE] = { "mode", "session/set_mode", "modeId", "other" },
	[SETTING_MODEL] = { "model", "session/set_model", "modelId", "model" },
	[SETTING_EFFORT] = { "thought_level", NULL, NULL, "other" },
};

struct acp {
	struct rpc rpc;
	struct buffer prompt;
	char *session;
	json_object *options; /* the session's configOptions, or NULL */
	enum setting setting; /* the next to set */
	bool prompting, cancelled;
	struct acp_calls calls;
	char *last_text; /* of the latest message chunk, where some agents put their errors */

	/* What was refused during this prompt and why, in words for the model. */
	struct buffer refusals;
	bool owner_explained; /* one of those reasons is from the job's owner */
	int follow_ups;
};

static const char *setting_value(const struct acp *acp, enum setting setting)
{
	const struct protocol_setup *setup = &acp->rpc.protocol.setup;

	if (setting == SETTING_MODE)
		return driver_traits(setup->driver)->protocol.modes[setup->access];
	return setting == SETTING_MODEL ? setup->model : setup->effort;
}

/* The first element of an array whose member `key` is `text`, or NULL. */
static json_object *find_by(json_object *array, const char *key, const char *text)
{
	for (size_t i = 0; text && i < json_length(array); i++)
		if (text_equal(json_get_text(json_object_array_get_idx(array, i), key), text))
			return json_object_array_get_idx(array, i);
	return NULL;
}

static json_object *new_params(const struct acp *acp)
{
	json_object *params = json_new_object();

	json_set_text(params, "sessionId", acp->session);
	return params;
}

static void keep_options(struct acp *acp, json_object *result)
{
	if (!json_get(result, "configOptions"))
		return;
	json_object_put(acp->options);
	acp->options = json_object_get(json_get(result, "configOptions"));
}

static void prompt(struct acp *acp);

/*
 * ACP cannot say why a tool is refused, and most agents then end their turn before the model has
 * heard of it. So another prompt tells the model, if it said no more or if the owner gave a reason.
 */
static bool needs_follow_up(const struct acp *acp, json_object *result)
{
	const char *reason = json_get_text(result, "stopReason");

	return acp->refusals.length && (!acp->rpc.has_text || acp->owner_explained) &&
	       !acp->cancelled &&
	       (text_equal(reason, "end_turn") || text_equal(reason, "cancelled"));
}

static void note_usage(struct acp *acp, json_object *result, bool is_last)
{
	if (!json_get(result, "usage"))
		return;

	json_object *note = protocol_new_note("usage");

	json_set(note, "usage", json_object_get(json_get(result, "usage")));
	json_set_bool(note, "is_last", is_last);
	protocol_note(&acp->rpc.protocol, note);
}

static void prompted(struct rpc *rpc, json_object *response)
{
	struct acp *acp = (struct acp *)rpc;
	json_object *result = json_get(response, "result");

	acp->prompting = false;
	if (rpc_failed(rpc, response, NULL))
		return;

	bool goes_on = needs_follow_up(acp, result);

	if (goes_on && acp->follow_ups++ == FOLLOW_UP_LIMIT) {
		protocol_fail(&rpc->protocol, "other", "stopped at a refused tool %d times",
			      acp->follow_ups);
		return;
	}

	note_usage(acp, result, !goes_on);

	json_object *note = protocol_new_note(goes_on ? "follow_up" : "end");

	json_set(note, "result", json_object_get(result));
	json_set_text(note, "last", acp->last_text);
	if (!goes_on) {
		protocol_end(&rpc->protocol, note);
		return;
	}
	protocol_note(&rpc->protocol, note);
	buffer_printf(&acp->prompt, "%sGo on with the task without that.", acp->refusals.data);
	buffer_free(&acp->refusals);
	acp->owner_explained = false;
	prompt(acp);
}

static void prompt(struct acp *acp)
{
	json_object *params = new_params(acp), *block = json_new_object();

	json_set_text(block, "type", "text");
	json_set(block, "text", json_new_bytes(buffer_text(&acp->prompt), acp->prompt.length));
	json_append(json_set(params, "prompt", json_new_array()), block);
	buffer_free(&acp->prompt);
	free(acp->last_text);
	acp->last_text = NULL;
	acp->prompting = true;
	rpc_call(&acp->rpc, "session/prompt", params, prompted);
}

static void configure(struct acp *acp);

static void configured(struct rpc *rpc, json_object *response)
{
	struct acp *acp = (struct acp *)rpc;
	json_object *error = json_get(response, "error");
	const char *details = json_get_text(json_get(error, "data"), "details");
	const char *why = details ? details : json_get_text(error, "message");

	if (error) {
		protocol_fail(
			&rpc->protocol, settings[acp->setting].fault, "refused the %s '%s': %s",
			acp->setting == SETTING_EFFORT ? "effort" : settings[acp->setting].category,
			setting_value(acp, acp->setting), why ? why : "it gave no reason");
		return;
	}
	keep_options(acp, json_get(response, "result"));
	acp->setting++;
	configure(acp);
}

/* The mode is set on every resume too, since half of the agents forget it. */
static void configure(struct acp *acp)
{
	while (acp->setting < SETTING_COUNT && !setting_value(acp, acp->setting))
		acp->setting++;
	if (acp->setting == SETTING_COUNT) {
		prompt(acp);
		return;
	}

	json_object *option = find_by(acp->options, "category", settings[acp->setting].category);
	const char *method = option ? "session/set_config_option" : settings[acp->setting].method;

	if (!method) {
		protocol_fail(&acp->rpc.protocol, "other",
			      "has no choice of effort for this model; leave out --effort");
		return;
	}

	json_object *params = new_params(acp);

	if (option)
		json_set_text(params, "configId", json_get_text(option, "id"));
	json_set_text(params, option ? "value" : settings[acp->setting].member,
		      setting_value(acp, acp->setting));
	rpc_call(&acp->rpc, method, params, configured);
}

static void note_session(struct acp *acp, json_object *result)
{
	json_object *note = protocol_new_note("session");
	json_object *option = find_by(acp->options, "category", "model");
	const char *model = option ? json_get_text(option, "currentValue")
				   : json_get_text(json_get(result, "models"), "currentModelId");
	json_object *choice = find_by(json_get(option, "options"), "value", model);

	json_set_text(note, "session", acp->session);
	json_set_text(note, "model", model);
	json_set_text(note, "model_name", json_get_text(choice, "name"));
	protocol_note(&acp->rpc.protocol, note);
}

static void opened(struct rpc *rpc, json_object *response)
{
	struct acp *acp = (struct acp *)rpc;
	json_object *result = json_get(response, "result");
	int code = json_object_get_int(json_get(json_get(response, "error"), "code"));

	if (rpc_failed(rpc, response, acp->session && code != AUTH_REQUIRED ? "session" : NULL))
		return;
	if (!acp->session)
		acp->session = xstrdup(jsonrpc_text(result, "sessionId"));
	if (!acp->session || !*acp->session) {
		protocol_fail(&rpc->protocol, "other", "answered session/new with no sessionId");
		return;
	}
	keep_options(acp, result);
	note_session(acp, result);
	configure(acp);
}

/* NULL if the agent cannot go on with an old session. */
static const char *opening_method(const struct acp *acp, json_object *capabilities)
{
	if (!acp->session)
		return "session/new";
	if (json_get(json_get(capabilities, "sessionCapabilities"), "resume"))
		return "session/resume";
	return json_object_get_boolean(json_get(capabilities, "loadSession")) ? "session/load"
									      : NULL;
}

static void initialized(struct rpc *rpc, json_object *response)
{
	struct acp *acp = (struct acp *)rpc;
	json_object *result = json_get(response, "result");
	json_object *version = json_get(result, "protocolVersion");
	const char *method = opening_method(acp, json_get(result, "agentCapabilities"));

	if (rpc_failed(rpc, response, NULL))
		return;
	if (json_object_get_int(version) != ACP_VERSION) {
		protocol_fail(&rpc->protocol, "other",
			      "speaks version %.20s of ACP, and errand speaks version %d",
			      json_object_to_json_string(version), ACP_VERSION);
	} else if (!method) {
		protocol_fail(&rpc->protocol, "session",
			      "cannot resume a session; start a new job");
	} else {
		json_object *params = acp->session ? new_params(acp) : json_new_object();

		json_set_text(params, "cwd", rpc->protocol.setup.directory);
		json_set(params, "mcpServers", json_new_array());
		rpc_call(rpc, method, params, opened);
	}
}

/* Below full access, only its mode keeps the agent from writing unasked. */
static void check_mode(struct acp *acp, const char *mode)
{
	const char *kept = setting_value(acp, SETTING_MODE);

	if (mode && kept && strcmp(mode, kept) != 0 &&
	    acp->rpc.protocol.setup.access != ACCESS_FULL)
		protocol_fail(&acp->rpc.protocol, "other",
			      "left the mode '%s' for '%.100s', which needs --access full", kept,
			      mode);
}

/* Updates that come before the prompt replay the session's history. */
static bool is_wanted(struct rpc *rpc, const struct jsonrpc_message *notification)
{
	(void)notification;
	return ((struct acp *)rpc)->prompting;
}

static void notified(struct rpc *rpc, const char *method, json_object *params)
{
	struct acp *acp = (struct acp *)rpc;
	json_object *update = json_get(params, "update");
	const char *kind = json_get_text(update, "sessionUpdate");
	const char *text = json_get_text(json_get(update, "content"), "text");

	if (strcmp(method, "session/update") != 0 || !kind)
		return;
	if (text_after(kind, "tool_call")) {
		acp_calls_update(&acp->calls, &rpc->protocol, update);
	} else if (strcmp(kind, "current_mode_update") == 0) {
		check_mode(acp, json_get_text(update, "currentModeId"));
	} else if (strcmp(kind, "config_option_update") == 0) {
		json_object *option =
			find_by(json_get(update, "configOptions"), "category", "mode");

		check_mode(acp, json_get_text(option, "currentValue"));
	} else if (strcmp(kind, "agent_message_chunk") == 0 && text && *text) {
		free(acp->last_text);
		acp->last_text =
			xasprintf("%.*s", (int)text_cut(text, strlen(text), LAST_TEXT_LIMIT), text);
	}
}

/* The result of a request for permission. With no `option`, it says "cancelled". */
static json_object *new_choice(json_object *option)
{
	json_object *result = json_new_object();
	json_object *outcome = json_set(result, "outcome", json_new_object());

	json_set_text(outcome, "outcome", option ? "selected" : "cancelled");
	if (option)
		json_set(outcome, "optionId", json_object_get(json_get(option, "optionId")));
	return result;
}

static bool is_form(json_object *request)
{
	return text_equal(json_get_text(request, "method"), "elicitation/create");
}

static void answer_cancelled(struct acp *acp, json_object *request)
{
	rpc_respond(&acp->rpc, request, is_form(request) ? form_cancelled() : new_choice(NULL));
}

/* qwen sends its model's questions as a request for permission, whose result has `answers`. */
static void ask_permission(struct acp *acp, json_object *request)
{
	struct protocol *protocol = &acp->rpc.protocol;
	json_object *call = json_get(json_get(request, "params"), "toolCall");
	json_object *questions = json_get(json_get(call, "_meta"), "qwenQuestions");
	struct inquiry *inquiry;

	if (json_length(questions))
		protocol_add_questions(protocol, request, questions, NULL);
	else if ((inquiry = protocol_add_inquiry(protocol, request)))
		acp_calls_describe(&acp->calls, protocol, call, inquiry);
}

static bool asked(struct rpc *rpc, const char *method, json_object *request)
{
	struct acp *acp = (struct acp *)rpc;

	if (is_form(request) ? !rpc->protocol.setup.ask
			     : strcmp(method, "session/request_permission") != 0)
		return false;
	if (acp->cancelled)
		answer_cancelled(acp, request);
	else if (is_form(request))
		form_ask(&rpc->protocol, request, "form");
	else
		ask_permission(acp, request);
	return true;
}

static void keep_refusal(struct acp *acp, const struct inquiry *inquiry, const char *why)
{
	if (acp->refusals.length < REFUSALS_LIMIT)
		inquiry_describe_refusal(inquiry, why, &acp->refusals);
	acp->rpc.has_text = false;
}

/*
 * Returns whether the request is allowed. The options that end in "always" are never chosen, as
 * they would change the person's settings.
 */
static bool answer_permission(struct acp *acp, const struct inquiry *inquiry, bool allowed)
{
	json_object *options = json_get(json_get(inquiry->request, "params"), "options");
	json_object *allow = allowed ? find_by(options, "kind", "allow_once") : NULL;
	json_object *result = new_choice(allow ? allow : find_by(options, "kind", "reject_once"));

	if (allow && !inquiry->tool)
		json_set(result, "answers", json_object_get(inquiry->answers));
	rpc_respond(&acp->rpc, inquiry->request, result);
	return allow != NULL;
}

static void acp_answer(struct protocol *protocol, const struct inquiry *inquiry,
		       const struct inquiry_answer *answer)
{
	struct acp *acp = (struct acp *)protocol;
	bool allowed = answer->allowed;

	if (is_form(inquiry->request))
		rpc_respond(&acp->rpc, inquiry->request, form_result(inquiry, answer));
	else
		allowed = answer_permission(acp, inquiry, allowed);
	if (allowed)
		return;
	protocol_note_denial(protocol, inquiry, answer);
	keep_refusal(acp, inquiry,
		     answer->allowed ? "it could not be allowed just once" : answer->text);
	acp->owner_explained |= answer->explained;
}

static void acp_send(struct protocol *protocol, const char *text, size_t length, bool first)
{
	static const struct rpc_handlers handlers = { is_wanted, notified, asked };
	struct acp *acp = (struct acp *)protocol;
	json_object *params = json_new_object();

	driver_encode(protocol->setup.driver, text, length, first, &acp->prompt);
	acp->session = xstrdup(protocol->setup.session);
	acp->rpc.handlers = &handlers;
	json_set_count(params, "protocolVersion", ACP_VERSION);
	json_set(params, "clientInfo", rpc_new_client_info());

	json_object *offered = json_set(params, "clientCapabilities", json_new_object());

	if (protocol->setup.ask)
		json_set(json_set(offered, "elicitation", json_new_object()), "form",
			 json_new_object());
	rpc_call(&acp->rpc, "initialize", params, initialized);
}

static bool acp_cancel(struct protocol *protocol)
{
	struct acp *acp = (struct acp *)protocol;

	acp->cancelled = true;
	if (!acp->prompting) {
		acp->rpc.then = NULL; /* so that no response leads on to the prompt */
		return false;
	}
	rpc_notify(&acp->rpc, "session/cancel", new_params(acp));
	for (const struct inquiry *open = protocol->inquiries; open; open = open->next)
		if (!open->next || open->next->request != open->request)
			answer_cancelled(acp, open->request);
	return true;
}

static void acp_release(struct protocol *protocol)
{
	struct acp *acp = (struct acp *)protocol;

	rpc_release(&acp->rpc);
	buffer_free(&acp->prompt);
	free(acp->session);
	json_object_put(acp->options);
	acp_calls_free(&acp->calls);
	free(acp->last_text);
	buffer_free(&acp->refusals);
}

const struct protocol_type acp_protocol = {
	.size = sizeof(struct acp),
	.send = acp_send,
	.take = rpc_take,
	.answer = acp_answer,
	.cancel = acp_cancel,
	.explain = rpc_explain,
	.release = acp_release,
};
