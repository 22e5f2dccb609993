/* Every way in which the built-in CLIs are known to end, and the class that each gets. */
#include <stdlib.h>
#include <string.h>

#include "agent/driver/reset_time.h"
#include "agent/driver/stream.h"
#include "base/memory.h"
#include "check.h"

/*
 * Each of these gives a CLI, its exit code, its stdout and its stderr.
 * In the events ' stands for ", and ` for an apostrophe.
 */
/* clang-format off */
#define STDERR(cli, code, text) cli, code, "", text

#define CLAUDE_END(code, fields) "claude", code, "{'type':'result'," fields "}", ""
#define CLAUDE(text) CLAUDE_END(1, "'is_error':true,'result':'" text "'")
#define CLAUDE_HTTP(status, text) CLAUDE_END(1, "'is_error':true,'api_error_status':" #status ",'result':'" text "'")
#define CLAUDE_REASON(reason) CLAUDE_END(0, "'is_error':false,'result':'so far','terminal_reason':'" reason "'")
#define CLAUDE_STARTUP(reason) CLAUDE_END(1, "'is_error':true,'errors':['no'],'startup_failure_reason':'" reason "'")
#define CLAUDE_TYPED(error) "claude", 1, \
	"{'type':'assistant','error':'" error "','message':{'model':'<synthetic>'}}\n" \
	"{'type':'result','is_error':true,'result':'no'}", ""
#define CLAUDE_CALL "{'type':'assistant','message':{'id':'1','content':[{'text':'Let me look.'},{'type':'tool_use','id':'t','name':'Read'}]}}\n"

#define CODEX(text) "codex", 1, "{'type':'turn.failed','error':{'message':'" text "'}}", ""
#define CODEX_ITEM(fields) "{'type':'item.completed','item':{" fields "}}\n"

#define GEMINI(code, text) "gemini", code, "{'type':'result','status':'error','error':{'message':'[API Error: " text "]'}}", ""
#define GEMINI_SAYS(text, status) "{'type':'error','message':'" text "'}\n{'type':'result','status':'" status "','stats':{'total_tokens':9}}"
#define GEMINI_CALL "{'type':'tool_use','tool_id':'t','tool_name':'glob'}\n{'type':'tool_result','tool_id':'t'}\n"

#define OPENCODE(name, data) "opencode", 1, "{'type':'error','error':{'name':'" name "','data':{" data "}}}", ""
#define OPENCODE_STEP(id, events, reason) \
	"{'type':'step_start','part':{'id':'" id "'}}\n" events "{'type':'step_finish','part':{'reason':'" reason "'}}\n"

#define PI_ERROR(text) "{'type':'message_end','message':{'role':'assistant','stopReason':'error','errorMessage':'" text "'}}\n"
#define PI(text) "pi", 0, PI_ERROR(text) "{'type':'agent_settled'}", ""
#define PI_CALL "{'type':'tool_execution_end','toolCallId':'t','toolName':'read'}\n"
#define OMP(text) "omp", 1, PI_ERROR(text) "{'type':'agent_end'}", ""
#define OMP_GIVES_UP(text) "{'type':'auto_retry_end','success':false,'finalError':'" text "'}\n{'type':'agent_end'}"

static const struct known_ending {
	enum fault fault;
	const char *cli;
	int exit_code;
	const char *out, *err;
} endings[] = {
	{ FAULT_KEY, CLAUDE_TYPED("authentication_failed") },
	{ FAULT_KEY, CLAUDE_TYPED("oauth_org_not_allowed") },
	{ FAULT_KEY, CLAUDE_TYPED("account_on_hold") },
	{ FAULT_KEY, CLAUDE_TYPED("verification_required") },
	{ FAULT_KEY, CLAUDE_TYPED("cloud_credential_error") },
	{ FAULT_QUOTA, CLAUDE_TYPED("billing_error") },
	{ FAULT_RATE_LIMIT, CLAUDE_TYPED("rate_limit") },
	{ FAULT_OVERLOAD, CLAUDE_TYPED("overloaded") },
	{ FAULT_OVERLOAD, CLAUDE_TYPED("server_error") },
	{ FAULT_MODEL, CLAUDE_TYPED("model_not_found") },
	{ FAULT_OTHER, CLAUDE_TYPED("invalid_request") },
	{ FAULT_OTHER, CLAUDE_TYPED("max_output_tokens") },
	{ FAULT_OTHER, CLAUDE_TYPED("unknown") },
	{ FAULT_NONE, CLAUDE_REASON("completed") },
	{ FAULT_NONE, CLAUDE_REASON("stop_hook_prevented") },
	{ FAULT_TOO_LONG, CLAUDE_REASON("prompt_too_long") },
	{ FAULT_TOO_LONG, CLAUDE_REASON("blocking_limit") },
	{ FAULT_TOO_LONG, CLAUDE_REASON("rapid_refill_breaker") },
	{ FAULT_QUOTA, CLAUDE_REASON("five_hour_line_reached") },
	{ FAULT_BUDGET, CLAUDE_REASON("budget_exhausted") },
	{ FAULT_REFUSED, CLAUDE_REASON("conversation_ended") },
	{ FAULT_OTHER, CLAUDE_REASON("aborted_streaming") },
	{ FAULT_OTHER, CLAUDE_REASON("aborted_tools") },
	{ FAULT_OTHER, CLAUDE_REASON("hook_stopped") },
	{ FAULT_OTHER, CLAUDE_REASON("tool_deferred") },
	{ FAULT_OTHER, CLAUDE_REASON("tool_deferred_unavailable") },
	{ FAULT_OTHER, CLAUDE_REASON("background_requested") },
	{ FAULT_OTHER, CLAUDE_REASON("max_turns") },
	{ FAULT_OTHER, CLAUDE_REASON("image_error") },
	{ FAULT_OTHER, CLAUDE_REASON("model_error") },
	{ FAULT_OTHER, CLAUDE_REASON("api_error") },
	{ FAULT_OTHER, CLAUDE_REASON("malformed_tool_use_exhausted") },
	{ FAULT_OTHER, CLAUDE_REASON("structured_output_retry_exhausted") },
	{ FAULT_OTHER, CLAUDE_REASON("turn_setup_failed") },
	{ FAULT_SESSION, CLAUDE_STARTUP("resume_target_not_found") },
	{ FAULT_KEY, CLAUDE_STARTUP("org_signin_ended") },
	{ FAULT_KEY, CLAUDE_STARTUP("org_pin_mismatch") },
	{ FAULT_KEY, CLAUDE_STARTUP("gateway_signin_required") },
	{ FAULT_NETWORK, CLAUDE_STARTUP("org_config_required_unavailable") },
	{ FAULT_OTHER, CLAUDE_STARTUP("config_file_invalid") },
	{ FAULT_OTHER, CLAUDE_STARTUP("sandbox_required_unavailable") },
	{ FAULT_BUDGET, CLAUDE_END(1, "'subtype':'error_max_budget_usd','is_error':true") },
	{ FAULT_OTHER, CLAUDE_END(1, "'subtype':'error_max_turns','is_error':true") },
	{ FAULT_REFUSED, CLAUDE_END(1, "'is_error':true,'stop_reason':'refusal','result':'no'") },
	{ FAULT_NETWORK, CLAUDE_END(1, "'is_error':true,'api_error':'connection_failed','result':'no'") },
	{ FAULT_QUOTA, CLAUDE_HTTP(429, "You`ve hit your weekly limit") },
	{ FAULT_QUOTA, CLAUDE_HTTP(429, "You`ve reached your Opus limit") },
	{ FAULT_QUOTA, CLAUDE_HTTP(429, "You`re out of usage credits.") },
	{ FAULT_QUOTA, CLAUDE_HTTP(429, "Your org is out of usage") },
	{ FAULT_QUOTA, CLAUDE_HTTP(429, "Your seat type doesn`t include usage") },
	{ FAULT_QUOTA, CLAUDE_HTTP(429, "Your usage allocation has been disabled") },
	{ FAULT_QUOTA, CLAUDE_HTTP(429, "This model requires usage credits") },
	{ FAULT_QUOTA, CLAUDE_HTTP(400, "API Error: 400 You`re out of extra usage.") },
	{ FAULT_QUOTA, CLAUDE_HTTP(400, "Credit balance is too low") },
	{ FAULT_RATE_LIMIT, CLAUDE_HTTP(429, "API Error: limiting requests (not your usage limit)") },
	{ FAULT_OVERLOAD, CLAUDE_HTTP(529, "API Error: no") },
	{ FAULT_TOO_LONG, CLAUDE_HTTP(413, "no") },
	{ FAULT_KEY, CLAUDE("OAuth token revoked. Please run /login") },
	{ FAULT_REFUSED, CLAUDE("API Error: this appears to violate our Usage Policy") },
	{ FAULT_NETWORK, CLAUDE("API Error: Connection lost mid-response.") },
	{ FAULT_NETWORK, CLAUDE("API Error: Connection closed before the response finished") },
	{ FAULT_NETWORK, CLAUDE("API Error: Your computer went to sleep mid-response.") },
	{ FAULT_NETWORK, CLAUDE("API Error: The response stalled before a response was produced.") },
	{ FAULT_NETWORK, CLAUDE("API Error: The response stopped arriving.") },
	{ FAULT_NETWORK, CLAUDE("API Error: Part of the response never arrived") },
	{ FAULT_OVERLOAD, CLAUDE("API Error: Server error mid-response.") },
	{ FAULT_EMPTY, "claude", 0, CLAUDE_CALL "{'type':'result','result':''}", "" },
	{ FAULT_EMPTY, "claude", 0, CLAUDE_CALL "{'type':'result','result':' '}", "" },
	{ FAULT_NONE, "claude", 0, CLAUDE_CALL "{'type':'result','result':'','structured_output':{}}", "" },

	{ FAULT_QUOTA, CODEX("You`ve hit your usage limit. Try again later.") },
	{ FAULT_QUOTA, CODEX("Quota exceeded. Check your plan and billing details.") },
	{ FAULT_QUOTA, CODEX("Your workspace is out of credits.") },
	{ FAULT_QUOTA, CODEX("You hit your spend cap set in your workspace.") },
	{ FAULT_QUOTA, CODEX("To use Codex with your ChatGPT plan, upgrade") },
	{ FAULT_RATE_LIMIT, CODEX("exceeded retry limit, last status: 429 Too Many Requests") },
	{ FAULT_RATE_LIMIT, CODEX("stream disconnected before completion: Rate limit reached on tokens per min") },
	{ FAULT_KEY, CODEX("Your access token could not be refreshed because you have since logged out") },
	{ FAULT_KEY, CODEX("Missing environment variable: KEY.") },
	{ FAULT_KEY, CODEX("Token data is not available.") },
	{ FAULT_KEY, CODEX("Account credential read failed.") },
	{ FAULT_KEY, CODEX("Access blocked by Cloudflare (status 403 Forbidden)") },
	{ FAULT_REFUSED, CODEX("stream disconnected before completion: Incomplete response returned, reason: content_filter") },
	{ FAULT_REFUSED, CODEX("This request has been flagged for possible cybersecurity risk.") },
	{ FAULT_REFUSED, CODEX("Invalid prompt: it was flagged as violating a policy") },
	{ FAULT_OVERLOAD, CODEX("Selected model is at capacity.") },
	{ FAULT_OVERLOAD, CODEX("We`re currently experiencing high demand") },
	{ FAULT_OVERLOAD, CODEX("Policy-restricted capacity is unavailable.") },
	{ FAULT_OVERLOAD, CODEX("Flex capacity unavailable.") },
	{ FAULT_OVERLOAD, CODEX("unexpected status 502 Bad Gateway") },
	{ FAULT_NETWORK, CODEX("stream disconnected before completion: closed") },
	{ FAULT_NETWORK, CODEX("Error while reading the server response: eof") },
	{ FAULT_NETWORK, CODEX("Connection failed: error sending request") },
	{ FAULT_NETWORK, CODEX("request timed out") },
	{ FAULT_MODEL, CODEX("The `m` model is not supported when using Codex with a ChatGPT account.") },
	{ FAULT_TOO_LONG, CODEX("Codex ran out of room in the model`s context window.") },
	{ FAULT_SESSION, CODEX("no thread with id: 7") },
	{ FAULT_BUDGET, CODEX("budget reached") },
	{ FAULT_OTHER, CODEX("stream disconnected before completion: Incomplete response returned, reason: max_output_tokens") },
	{ FAULT_OTHER, CODEX("turn aborted. Something went wrong?") },
	{ FAULT_OTHER, CODEX("Image poisoning") },
	{ FAULT_OTHER, CODEX("internal error; agent loop died unexpectedly") },
	{ FAULT_OTHER, CODEX("sandbox error: seccomp setup error") },
	{ FAULT_EMPTY, "codex", 0, CODEX_ITEM("'type':'agent_message','text':'Let me look.'")
		CODEX_ITEM("'type':'command_execution','id':'c'") "{'type':'turn.completed'}", "" },
	/* A command that was left running may end after the answer. */
	{ FAULT_NONE, "codex", 0, "{'type':'item.started','item':{'type':'command_execution','id':'c'}}\n"
		CODEX_ITEM("'type':'agent_message','text':'Done.'")
		CODEX_ITEM("'type':'command_execution','id':'c'") "{'type':'turn.completed'}", "" },

	{ FAULT_LOOP, "gemini", 0, GEMINI_SAYS("Loop detected, stopping execution", "success"), "" },
	{ FAULT_OTHER, "gemini", 0, GEMINI_SAYS("Maximum session turns exceeded", "success"), "" },
	{ FAULT_NONE, "gemini", 0, GEMINI_SAYS("Agent execution blocked: by a hook", "success"), "" },
	{ FAULT_TOO_LONG, "gemini", 0, "{'type':'result','status':'success','stats':{'total_tokens':0,'models':{}}}", "" },
	{ FAULT_TOO_LONG, "gemini", 0, "{'type':'init'}\n{'type':'message','role':'user','content':'many wo", "a note" },
	{ FAULT_OTHER, "gemini", 0, "{'type':'init'}", "" },
	{ FAULT_NONE, "gemini", 0, "{'type':'result','status':'success','stats':{'total_tokens':0,'models':{'m':{}}}}", "" },
	{ FAULT_REFUSED, "gemini", 0, GEMINI_SAYS("The model response was blocked due to safety settings.", "error"), "" },
	{ FAULT_REFUSED, "gemini", 0, GEMINI_SAYS("The model response was blocked due to recitation", "error"), "" },
	{ FAULT_NETWORK, "gemini", 0, GEMINI_SAYS("Model stream ended without a finish reason.", "error"), "" },
	{ FAULT_OVERLOAD, "gemini", 0, GEMINI_SAYS("Model stream ended with malformed function call.", "error"), "" },
	{ FAULT_OVERLOAD, "gemini", 0, GEMINI_SAYS("Model stream ended with unexpected tool call.", "error"), "" },
	{ FAULT_OTHER, "gemini", 0, GEMINI_SAYS("Model response was truncated because it exceeded the token limit.", "error"), "" },
	{ FAULT_OTHER, "gemini", 0, GEMINI_SAYS("The model returned an empty response", "error"), "" },
	{ FAULT_EMPTY, "gemini", 0, GEMINI_CALL GEMINI_SAYS("The model returned an empty response", "error"), "" },
	{ FAULT_EMPTY, "gemini", 0, GEMINI_CALL GEMINI_SAYS("The model returned reasoning thoughts but no final response text.", "error"), "" },
	{ FAULT_EMPTY, "gemini", 0, GEMINI_CALL "{'type':'result','status':'success'}", "" },
	{ FAULT_QUOTA, GEMINI(173, "You have exhausted your daily quota on this model.") },
	{ FAULT_QUOTA, GEMINI(173, "You have exhausted your capacity on this model.") },
	{ FAULT_QUOTA, GEMINI(173, "Quota exceeded for metric: requests, limit: 0, model: m") },
	{ FAULT_QUOTA, GEMINI(144, "Your project has exceeded its spending cap.") },
	{ FAULT_RATE_LIMIT, GEMINI(173, "You exceeded your current quota. Please retry in 34.5s.") },
	{ FAULT_KEY, GEMINI(144, "API key expired. Please renew the API key.") },
	{ FAULT_KEY, GEMINI(144, "API key not valid.") },
	{ FAULT_KEY, GEMINI(147, "Verify your account") },
	{ FAULT_KEY, GEMINI(1, "invalid_grant") },
	{ FAULT_MODEL, GEMINI(148, "Requested entity was not found.") },
	{ FAULT_OVERLOAD, GEMINI(247, "no") },
	{ FAULT_TOO_LONG, GEMINI(144, "The input token count (9) exceeds the maximum") },
	{ FAULT_NETWORK, GEMINI(1, "exception TypeError: fetch failed") },
	{ FAULT_NETWORK, GEMINI(1, "Incomplete JSON segment at the end") },
	{ FAULT_OTHER, GEMINI(53, "Reached max session turns for this session.") },
	{ FAULT_OTHER, GEMINI(54, "Error executing tool write_file: no space") },
	{ FAULT_KEY, STDERR("gemini", 41, "Please set an Auth method") },
	{ FAULT_SESSION, STDERR("gemini", 42, "Error resuming session: no") },
	{ FAULT_OTHER, STDERR("gemini", 52, "Error in settings.json") },

	{ FAULT_KEY, OPENCODE("ProviderAuthError", "'message':'no'") },
	{ FAULT_TOO_LONG, OPENCODE("ContextOverflowError", "'message':'no'") },
	{ FAULT_REFUSED, OPENCODE("ContentFilterError", "'message':'no'") },
	{ FAULT_OTHER, OPENCODE("MessageOutputLengthError", "") },
	{ FAULT_OTHER, OPENCODE("MessageAbortedError", "'message':'Aborted'") },
	{ FAULT_OTHER, OPENCODE("StructuredOutputError", "'message':'no'") },
	{ FAULT_QUOTA, OPENCODE("APIError", "'message':'no','statusCode':429,'responseBody':'insufficient_quota'") },
	{ FAULT_QUOTA, OPENCODE("APIError", "'message':'no','statusCode':429,'responseBody':'FreeUsageLimitError'") },
	{ FAULT_QUOTA, OPENCODE("APIError", "'message':'Insufficient balance','statusCode':401") },
	{ FAULT_RATE_LIMIT, OPENCODE("APIError", "'message':'no','statusCode':429") },
	{ FAULT_OVERLOAD, OPENCODE("APIError", "'message':'no','statusCode':503") },
	{ FAULT_NETWORK, OPENCODE("APIError", "'message':'Connection reset by server'") },
	{ FAULT_NETWORK, OPENCODE("UnknownError", "'message':'SSE read timed out'") },
	{ FAULT_KEY, OPENCODE("UnknownError", "'message':'Token refresh failed: 400'") },
	{ FAULT_MODEL, OPENCODE("UnknownError", "'message':'Model not found: a/b'") },
	{ FAULT_OVERLOAD, OPENCODE("UnknownError", "'message':'SQLiteError: database is locked'") },
	{ FAULT_OVERLOAD, STDERR("opencode", 1, "Error: Unexpected error\n\ndatabase is locked\n") },
	{ FAULT_REFUSED, "opencode", 0, OPENCODE_STEP("1", "", "content-filter"), "" },
	{ FAULT_OVERLOAD, "opencode", 0, OPENCODE_STEP("1", "", "error"), "" },
	/* It may print a step's text after the step's call. */
	{ FAULT_EMPTY, "opencode", 0,
	  OPENCODE_STEP("1", "{'type':'tool_use','part':{'callID':'c'}}\n{'type':'text','part':{'text':'Let me look.'}}\n", "tool-calls")
	  OPENCODE_STEP("2", "", "stop"), "" },

	{ FAULT_QUOTA, PI("You have hit your ChatGPT usage limit (plus plan).") },
	{ FAULT_QUOTA, PI("429 GoUsageLimitError") },
	{ FAULT_QUOTA, PI("429 subscription_sharing_usage_limit_exceeded") },
	{ FAULT_QUOTA, PI("429 Monthly Google AI Ultra allowance reached") },
	{ FAULT_QUOTA, PI("429 Rate limit exceeded: free-models-per-day") },
	{ FAULT_QUOTA, PI("402 This request requires more credits") },
	{ FAULT_RATE_LIMIT, PI("429 Quota exceeded for requests per minute") },
	{ FAULT_RATE_LIMIT, PI("Throttling error: Too many tokens, please wait") },
	{ FAULT_RATE_LIMIT, PI("Request rate increased too quickly") },
	{ FAULT_RATE_LIMIT, PI("Server requested 90s retry delay (max: 60s)") },
	{ FAULT_OVERLOAD, PI("The server had an error while processing your request.") },
	{ FAULT_OVERLOAD, PI("You can retry your request") },
	{ FAULT_OVERLOAD, PI("Provider returned error") },
	{ FAULT_OVERLOAD, PI("The provider is temporarily unavailable.") },
	{ FAULT_OVERLOAD, PI("Our servers are currently busy") },
	{ FAULT_OVERLOAD, PI("Provider finish_reason: error") },
	{ FAULT_OVERLOAD, PI("Provider stopped with: MALFORMED_RESPONSE") },
	{ FAULT_OVERLOAD, PI("upstream request failed") },
	{ FAULT_OVERLOAD, PI("OpenAI API error (520): no body") },
	{ FAULT_OVERLOAD, PI("The stream completed with an unfinished tool call: read") },
	{ FAULT_NETWORK, PI("terminated") },
	{ FAULT_NETWORK, PI("Connection error.") },
	{ FAULT_NETWORK, PI("WebSocket closed 1006") },
	{ FAULT_NETWORK, PI("Provider finish_reason: network_error") },
	{ FAULT_NETWORK, PI("Stream ended without finish_reason") },
	{ FAULT_NETWORK, PI("Anthropic stream ended before message_stop") },
	{ FAULT_NETWORK, PI("upstream connect error or reset before headers") },
	{ FAULT_NETWORK, PI("http2 request did not get a response") },
	{ FAULT_REFUSED, PI("Provider finish_reason: content_filter") },
	{ FAULT_REFUSED, PI("Provider stopped with: sensitive") },
	{ FAULT_REFUSED, PI("Provider stopped with: SAFETY") },
	{ FAULT_REFUSED, PI("The model refused to complete the request") },
	{ FAULT_TOO_LONG, PI("request_too_large") },
	{ FAULT_TOO_LONG, PI("400 This model`s maximum prompt length is 9") },
	{ FAULT_TOO_LONG, PI("400 Please reduce the length of the messages") },
	{ FAULT_TOO_LONG, PI("400 the request exceeds the available context size") },
	{ FAULT_TOO_LONG, PI("400 prompt token count of 9 exceeds the limit of 8") },
	{ FAULT_TOO_LONG, PI("400 context window exceeds limit") },
	{ FAULT_TOO_LONG, PI("400 Your request exceeded model token limit") },
	{ FAULT_TOO_LONG, PI("400 Range of input length should be [1, 9]") },
	{ FAULT_MODEL, PI("400 m is not a valid model ID") },
	{ FAULT_MODEL, PI("429 m is not available on the Google AI Ultra plan") },
	{ FAULT_KEY, PI("No API key for provider: p") },
	{ FAULT_KEY, PI("Could not load the default credentials.") },
	{ FAULT_OTHER, PI("400 tools.0.name: String should match pattern") },
	{ FAULT_OTHER, PI("Request was aborted") },
	{ FAULT_EMPTY, "pi", 0, PI_CALL "{'type':'agent_settled'}", "" },

	{ FAULT_LOOP, OMP("Thinking loop detected: the model repeated itself") },
	{ FAULT_QUOTA, OMP("429 Usage credits are required") },
	{ FAULT_QUOTA, OMP("403 You have run out of credits") },
	{ FAULT_QUOTA, OMP("429 Daily free limit reached on model m") },
	{ FAULT_NETWORK, OMP("The socket connection was closed unexpectedly") },
	{ FAULT_OVERLOAD, OMP("Retry budget exhausted after 10 retries: 503 no") },
	{ FAULT_RATE_LIMIT, "omp", 1, OMP_GIVES_UP("Provider requested 7200000ms wait, exceeds retry.maxDelayMs"), "" },
	{ FAULT_OTHER, "omp", 1, OMP_GIVES_UP("Assistant returned empty stop after retry cap"), "" },
	{ FAULT_EMPTY, "omp", 1, PI_CALL OMP_GIVES_UP("Assistant returned empty stop after retry cap"), "" },
	{ FAULT_EMPTY, "omp", 1, PI_CALL OMP_GIVES_UP("Assistant returned no final output after retry cap"), "" },
};
/* clang-format on */

static void feed(struct stream *stream, const char *events)
{
	for (const char *at = events; *at; at++)
		stream_feed(stream, *at == '\'' ? "\"" : *at == '`' ? "'" : at, 1);
	stream_flush(stream);
}

TEST(endings_have_their_class)
{
	struct driver *driver = NULL;
	struct buffer wrong = { 0 };

	for (const struct known_ending *row = endings; row < endings + COUNT_OF(endings); row++) {
		if (row == endings || strcmp(row->cli, row[-1].cli) != 0) {
			driver_free(driver);
			CHECK(driver = driver_restore(row->cli, NULL));
		}

		struct stream *stream = stream_new(driver, NULL, NULL, NULL);
		const char *error;

		feed(stream, row->out);

		enum fault fault = stream_fault(stream, row->exit_code, row->err, &error);

		if (fault != row->fault)
			buffer_printf(&wrong, "\n%s gave %s for %s%s", row->cli,
				      fault ? fault_names[fault] : "none", row->out, row->err);
		CHECK(!fault || *error);
		stream_free(stream);
	}
	driver_free(driver);
	CHECK_TEXT(buffer_text(&wrong), "");
}

/* 2026-12-25 20:00:00 UTC, when it is 21:00 in Berlin and 05:00 the next day in Tokyo. */
#define NOW ((msec)1798228800 * SECOND)
#define END_OF_MINUTE (MINUTE - 1)

TEST(endings_name_their_reset_time)
{
	static const struct {
		const char *text, *zone;
		msec wait; /* 0 for none */
	} rows[] = {
		{ "limit · resets 10:35pm (UTC)", "JST-9", 2 * HOUR + 35 * MINUTE + END_OF_MINUTE },
		{ "resets 11pm (Europe/Berlin)", "UTC0", 2 * HOUR + END_OF_MINUTE },
		{ "resets 1am (Europe/Berlin)", "UTC0", 4 * HOUR + END_OF_MINUTE },
		{ "resets 6am (No/Such_Zone)", "JST-9", HOUR + END_OF_MINUTE },
		{ "resets 12am (UTC)", NULL, 4 * HOUR + END_OF_MINUTE },
		{ "resets Dec 27, 8pm (UTC)", NULL, 2 * DAY + END_OF_MINUTE },
		{ "resets Jan 2 at 8pm (UTC)", NULL, 8 * DAY + END_OF_MINUTE },
		{ "resets Jul 1, 10pm (Europe/Berlin)", NULL, 188 * DAY + END_OF_MINUTE },
		{ "or try again at 10:34 PM.", "UTC0", 2 * HOUR + 34 * MINUTE + END_OF_MINUTE },
		{ "Try again at 6:00 AM.", "JST-9", HOUR + END_OF_MINUTE },
		{ "Try again at 8:00 PM.", "UTC0", END_OF_MINUTE },
		{ "Try again at 7:58 PM.", "UTC0", 0 },
		{ "Try again at Jan 1st, 2027 3:00 PM.", "EST5", 7 * DAY + END_OF_MINUTE },
		{ "regain access on 2027-01-01 at 00:00 UTC.", "EST5",
		  6 * DAY + 4 * HOUR + END_OF_MINUTE },
		{ "reset at 2026-12-25T21:00:00.000Z", "EST5", HOUR },
		{ "reset at 2026-12-26 05:30:00 +08:00", NULL, 90 * MINUTE },
		{ "reset at 2026-12-26 05:30:00 (UTC+8)", NULL, 90 * MINUTE },
		{ "reset at 2026-12-26 05:30:00", "UTC0", 0 },
		{ "Your quota will reset after 14h32m.", NULL, 14 * HOUR + 32 * MINUTE },
		{ "It will reset in 2 days 3 hours. To go on", NULL, 2 * DAY + 3 * HOUR },
		{ "Try again in ~158 min.", NULL, 158 * MINUTE },
		{ "Please retry in 34.5s.", NULL, 34500 },
		{ "try again in 820ms", NULL, 820 },
		{ "Server requested 7200s retry delay (max: 60s)", NULL, 2 * HOUR },
		{ "429 slow down retry-after-ms=7200000", NULL, 2 * HOUR },
		{ "Retry-After: 7200", NULL, 2 * HOUR },
		{ "{\"resets_at\": 1798232400}", NULL, HOUR },
		{ "{\"resets_at\": 1, \"resets_in_seconds\": 60}", NULL, MINUTE },
		{ "Used 9, Requested 500. Try again later.", NULL, 0 },
		{ "connection reset by peer; retry 3 of 5", NULL, 0 },
		{ "reset after 99999999999999999999999h", NULL, 0 },
		{ "resets 25:61pm (UTC)", NULL, 0 },
		{ "resets ", NULL, 0 },
	};
	char *own_zone = xstrdup(getenv("TZ"));

	for (size_t i = 0; i < COUNT_OF(rows); i++) {
		msec at = reset_time_find(rows[i].text, NOW, rows[i].zone);

		check_number(__FILE__, __LINE__, rows[i].text, at ? at - NOW : 0, rows[i].wait);
	}
	CHECK_TEXT(getenv("TZ"), own_zone);
	free(own_zone);
}

TEST(endings_prefer_a_typed_reset_time)
{
	struct driver *driver = driver_restore("claude", NULL);
	struct stream *stream = stream_new(driver, NULL, NULL, NULL);
	const char *error;

	feed(stream,
	     "{'type':'result','is_error':true,'result':'You`ve hit your limit, resets 9pm (UTC)'}");
	CHECK_NUMBER(stream_fault(stream, 1, "", &error), FAULT_QUOTA);
	CHECK_NUMBER(stream_resets_at(stream, NOW, NULL), NOW + HOUR + END_OF_MINUTE);
	feed(stream,
	     "{'type':'rate_limit_event','rate_limit_info':{'status':'allowed_warning','resetsAt':7}}");
	CHECK_NUMBER(stream_resets_at(stream, NOW, NULL), NOW + HOUR + END_OF_MINUTE);
	feed(stream,
	     "{'type':'rate_limit_event','rate_limit_info':{'status':'rejected','resetsAt':1798232410}}");
	CHECK_NUMBER(stream_resets_at(stream, NOW, NULL), NOW + HOUR + 10 * SECOND);
	stream_free(stream);
	driver_free(driver);
}
