/* Replays what the real CLIs printed, and feeds the reader what they might. */
#include "agent/driver/stream.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/memory.h"
#include "check.h"

/* One letter an event. Progress is in lower case or punctuation. */
static const char letters[] = {
	[STREAM_SESSION] = 'S',	 [STREAM_TAKEN] = 'K',	    [STREAM_TEXT] = 't',
	[STREAM_THINKING] = 'h', [STREAM_TOOL_START] = '(', [STREAM_TOOL_OUTPUT] = '.',
	[STREAM_TOOL_END] = ')', [STREAM_USAGE] = 'u',	    [STREAM_EMPTY] = '0',
	[STREAM_WARNING] = 'W',	 [STREAM_FINAL] = 'F',
};

/* The mock model charges 150 tokens a request. -1 is unknown. */
static const struct recording {
	const char *name;
	enum fault fault;
	bool cut;
	const char *answer;
	struct {
		int64_t requests, tool_calls, tokens, microdollars;
	} used;
	const char *events, *denied;
} recordings[] = {
	/* clang-format off */
	{ "claude/auto-background", FAULT_NONE, false, "tool finished", { 3, 1, 450, 3240 }, "Sh(u)tuFtuF", "" },
	{ "claude/cut", FAULT_NETWORK, false, "partial answer", { 11, 0, 1375, 6380 }, "StWtWtWtWtWtWtWtWtWtWtWuF", "" },
	{ "claude/default-perms", FAULT_NONE, false, "tool finished", { 2, 1, 300, 2160 }, "Sh(uW)tuF", "Bash" },
	{ "claude/empty", FAULT_NONE, false, "", { 2, 0, 300, 2160 }, "S00F", "" },
	{ "claude/http-401", FAULT_KEY, false, "", { -1, 0, -1, 0 }, "SWF", "" },
	{ "claude/http-429", FAULT_RATE_LIMIT, false, "", { -1, 0, -1, 0 }, "SWF", "" },
	{ "claude/length", FAULT_OTHER, true, "partial answer", { 4, 0, 600, 4320 }, "StutututuWF", "" },
	{ "claude/long-tool", FAULT_OTHER, false, "tool finished", { 2, 1, 300, 2160 }, "Sh(u)tuF", "" },
	{ "claude/no-partial", FAULT_NONE, false, "thought enough", { 1, 0, 150, 1080 }, "ShutuF", "" },
	{ "claude/plain", FAULT_NONE, false, "pong 1", { 1, 0, 150, 1080 }, "StuF", "" },
	{ "claude/read-only", FAULT_NONE, false, "tool finished", { 2, 1, 300, 2160 }, "Sh(W)utuF", "Write" },
	{ "claude/resume", FAULT_NONE, false, "pong 2", { 1, 0, 150, 1080 }, "StuF", "" },
	{ "claude/resume-after-kill", FAULT_NONE, false, "pong 2", { 1, 0, 150, 1080 }, "StuF", "" },
	{ "claude/schema", FAULT_NONE, false, "{\"answer\":42}", { 1, 1, 150, 1080 }, "Sh(u)F", "" },
	{ "claude/schema-ignored", FAULT_NONE, false, "pong 1", { 2, 0, 300, 2160 }, "StutuF", "" },
	{ "claude/sigint", FAULT_OTHER, false, "", { 1, 1, 150, 1080 }, "Sh(u)WF", "" },
	{ "claude/sigkill", FAULT_OTHER, false, "", { 1, 1, 150, -1 }, "Sh(u", "" },
	{ "claude/slash-prompt", FAULT_REFUSED, false, "", { -1, 0, -1, 0 }, "SWF", "" },
	{ "claude/stall", FAULT_OTHER, false, "", { 2, 1, 271, -1 }, "Sh(u)W", "" },
	{ "claude/stall-keepalive", FAULT_OTHER, false, "", { 3, 1, 392, -1 }, "Sh(u)", "" },
	{ "claude/steer", FAULT_NONE, false, "thought enough", { 4, 2, 600, 4320 }, "SKh(u)KtuFKh(u)WFKhtuF", "" },
	{ "claude/think", FAULT_NONE, false, "thought enough", { 1, 0, 150, 1080 }, "ShtuF", "" },
	{ "claude/too-long", FAULT_TOO_LONG, false, "", { -1, 0, -1, 0 }, "SWF", "" },
	{ "claude/tool", FAULT_NONE, false, "tool finished", { 2, 1, 300, 2160 }, "Sh(u)tuF", "" },
	{ "claude/unknown-agent", FAULT_OTHER, false, "", { -1, 0, -1, -1 }, "", "" },
	{ "claude/unknown-model", FAULT_MODEL, false, "", { -1, 0, -1, 0 }, "SWF", "" },
	{ "claude/unknown-session", FAULT_SESSION, false, "", { -1, 0, -1, 0 }, "WF", "" },
	{ "codex/cut", FAULT_NETWORK, false, "", { -1, 0, -1, -1 }, "SWKWF", "" },
	{ "codex/empty", FAULT_NONE, false, "", { -1, 0, 150, -1 }, "SW0KF", "" },
	{ "codex/http-401", FAULT_KEY, false, "", { -1, 0, -1, -1 }, "SWKWF", "" },
	{ "codex/http-429", FAULT_RATE_LIMIT, false, "", { -1, 0, -1, -1 }, "SWKWF", "" },
	{ "codex/length", FAULT_OTHER, true, "partial answer", { -1, 0, -1, -1 }, "SWKtWF", "" },
	{ "codex/long-tool", FAULT_NONE, false, "tool finished", { -1, 1, 300, -1 }, "SWK(tuF", "" },
	{ "codex/mcp-slow-call", FAULT_NONE, false, "tool finished", { -1, 1, 300, -1 }, "SWK()tuF", "" },
	{ "codex/plain", FAULT_NONE, false, "pong 1", { -1, 0, 150, -1 }, "SWKtuF", "" },
	{ "codex/read-only", FAULT_NONE, false, "tool finished", { -1, 0, 300, -1 }, "SWKtuF", "" },
	{ "codex/resume", FAULT_NONE, false, "pong 2", { -1, 0, 300, -1 }, "SWKtuF", "" },
	{ "codex/resume-after-kill", FAULT_NONE, false, "pong 2", { -1, 0, 150, -1 }, "SWKtuF", "" },
	{ "codex/resume-bad-flag", FAULT_OTHER, false, "", { -1, 0, -1, -1 }, "", "" },
	{ "codex/resume-unknown-name", FAULT_NONE, false, "pong 1", { -1, 0, 150, -1 }, "SWKtuF", "" },
	{ "codex/schema", FAULT_NONE, false, "{\"answer\": 42}", { -1, 0, 150, -1 }, "SWKtuF", "" },
	{ "codex/sigint", FAULT_OTHER, false, "", { -1, 1, -1, -1 }, "SWK(", "" },
	{ "codex/sigkill", FAULT_OTHER, false, "", { -1, 1, -1, -1 }, "SWK(", "" },
	{ "codex/sigterm", FAULT_OTHER, false, "", { -1, 1, -1, -1 }, "SWK(", "" },
	{ "codex/stall", FAULT_OTHER, false, "", { -1, 1, -1, -1 }, "SWK()W", "" },
	{ "codex/think", FAULT_NONE, false, "thought enough", { -1, 0, 150, -1 }, "SWKhtuF", "" },
	{ "codex/too-long", FAULT_TOO_LONG, false, "", { -1, 0, -1, -1 }, "SWKWF", "" },
	{ "codex/tool", FAULT_NONE, false, "tool finished", { -1, 1, 300, -1 }, "SWK()tuF", "" },
	{ "codex/tool-fails", FAULT_NONE, false, "tool finished", { -1, 1, 300, -1 }, "SWK()tuF", "" },
	{ "codex/unknown-model", FAULT_MODEL, false, "", { -1, 0, -1, -1 }, "SWKWF", "" },
	{ "codex/unknown-session", FAULT_SESSION, false, "", { -1, 0, -1, -1 }, "", "" },
	{ "opencode/ask-rejected", FAULT_OTHER, false, "", { 1, 1, 150, 810 }, "SKW()u", "bash" },
	{ "opencode/cut", FAULT_NETWORK, false, "", { 6, 0, -1, -1 }, "SKWF", "" },
	{ "opencode/empty", FAULT_NONE, false, "", { 1, 0, 150, 810 }, "SK0F", "" },
	{ "opencode/http-401", FAULT_KEY, false, "", { -1, 0, -1, -1 }, "SWF", "" },
	{ "opencode/http-429", FAULT_RATE_LIMIT, false, "", { -1, 0, -1, -1 }, "SWF", "" },
	{ "opencode/length", FAULT_NONE, true, "partial answer", { 1, 0, 150, 810 }, "SKtuF", "" },
	{ "opencode/plain", FAULT_NONE, false, "pong 1", { 1, 0, 150, 810 }, "SKtuF", "" },
	{ "opencode/read-only", FAULT_NONE, false, "tool finished", { 2, 1, 300, 1620 }, "SKW()utuF", "write" },
	{ "opencode/resume", FAULT_NONE, false, "pong 2", { 1, 0, 150, 810 }, "SKtuF", "" },
	{ "opencode/resume-after-kill", FAULT_NONE, false, "pong 2", { 1, 0, 150, 810 }, "SKtuF", "" },
	{ "opencode/sigint", FAULT_OTHER, false, "", { 1, 0, -1, -1 }, "SK", "" },
	{ "opencode/sigkill", FAULT_OTHER, false, "", { 1, 0, -1, -1 }, "SK", "" },
	{ "opencode/stall", FAULT_OTHER, false, "", { 3, 1, 150, 810 }, "SK()u", "" },
	{ "opencode/think", FAULT_NONE, false, "thought enough", { 1, 0, 150, 810 }, "SKhtuF", "" },
	{ "opencode/too-long", FAULT_TOO_LONG, false, "", { -1, 0, -1, -1 }, "SWFW", "" },
	{ "opencode/tool", FAULT_NONE, false, "tool finished", { 2, 1, 300, 1620 }, "SK()utuF", "" },
	{ "opencode/unknown-model", FAULT_MODEL, false, "", { -1, 0, -1, -1 }, "SWF", "" },
	{ "opencode/unknown-session", FAULT_SESSION, false, "", { -1, 0, -1, -1 }, "", "" },
	{ "gemini/cut", FAULT_NETWORK, false, "partial answer", { -1, 0, 0, -1 }, "StWF", "" },
	{ "gemini/empty", FAULT_OTHER, false, "", { -1, 0, 600, -1 }, "SW0F", "" },
	{ "gemini/http-401", FAULT_KEY, false, "", { -1, 0, 0, -1 }, "SWF", "" },
	{ "gemini/http-429", FAULT_RATE_LIMIT, false, "", { -1, 0, 0, -1 }, "SWF", "" },
	{ "gemini/length", FAULT_NONE, false, "partial answer", { -1, 0, 150, -1 }, "StKuF", "" },
	{ "gemini/plain", FAULT_NONE, false, "pong 1", { -1, 0, 150, -1 }, "StKuF", "" },
	{ "gemini/policy", FAULT_NONE, false, "tool finished", { -1, 1, 300, -1 }, "SK(W)tuF", "write_file" },
	{ "gemini/read-only", FAULT_NONE, false, "tool finished", { -1, 1, 300, -1 }, "SK(W)tuF", "write_file" },
	{ "gemini/resume", FAULT_NONE, false, "pong 2", { -1, 0, 150, -1 }, "StKuF", "" },
	{ "gemini/resume-after-kill", FAULT_NONE, false, "pong 2", { -1, 0, 150, -1 }, "StKuF", "" },
	{ "gemini/sigint", FAULT_OTHER, false, "", { -1, 1, -1, -1 }, "SK()", "" },
	{ "gemini/sigkill", FAULT_OTHER, false, "", { -1, 1, -1, -1 }, "SK(", "" },
	{ "gemini/stall", FAULT_OTHER, false, "", { -1, 1, -1, -1 }, "SK()", "" },
	{ "gemini/think", FAULT_NONE, false, "thought enough", { -1, 0, 150, -1 }, "StKuF", "" },
	{ "gemini/too-long", FAULT_TOO_LONG, false, "", { -1, 0, 0, -1 }, "SWF", "" },
	{ "gemini/tool", FAULT_NONE, false, "tool finished", { -1, 1, 300, -1 }, "SK()tuF", "" },
	{ "gemini/unknown-model", FAULT_MODEL, false, "", { -1, 0, 0, -1 }, "SWF", "" },
	{ "gemini/unknown-session", FAULT_SESSION, false, "", { -1, 0, -1, -1 }, "", "" },
	{ "gemini/untrusted", FAULT_OTHER, false, "", { -1, 0, -1, -1 }, "", "" },
	{ "pi/cut", FAULT_NETWORK, false, "partial answer", { 4, 0, 0, 0 }, "SKtWtWtWtWF", "" },
	{ "pi/empty", FAULT_NONE, false, "", { 1, 0, 150, 810 }, "SK0F", "" },
	{ "pi/http-401", FAULT_KEY, false, "", { 1, 0, 0, 0 }, "SKWF", "" },
	{ "pi/http-429", FAULT_RATE_LIMIT, false, "", { 4, 0, 0, 0 }, "SKWF", "" },
	{ "pi/length", FAULT_NONE, true, "partial answer", { 1, 0, 150, 810 }, "SKtuF", "" },
	{ "pi/plain", FAULT_NONE, false, "pong 1", { 1, 0, 150, 810 }, "SKtuF", "" },
	{ "pi/read-only", FAULT_NONE, false, "tool finished", { 2, 1, 300, 1620 }, "SKhu(W)tuF", "write" },
	{ "pi/resume", FAULT_NONE, false, "pong 2", { 1, 0, 150, 810 }, "SKtuF", "" },
	{ "pi/resume-after-kill", FAULT_NONE, false, "pong 2", { 1, 0, 150, 810 }, "SKtuF", "" },
	{ "pi/resume-other-dir", FAULT_SESSION, false, "", { -1, 0, -1, -1 }, "", "" },
	{ "pi/sigint", FAULT_OTHER, false, "", { 1, 1, 150, 810 }, "SKhu(", "" },
	{ "pi/sigkill", FAULT_OTHER, false, "", { 1, 1, 150, 810 }, "SKhu(", "" },
	{ "pi/stall", FAULT_NETWORK, false, "", { 4, 1, 150, 810 }, "SKhu(.)W", "" },
	{ "pi/stall-keepalive", FAULT_OTHER, false, "", { 2, 1, 150, 810 }, "SKhu(.)", "" },
	{ "pi/steer", FAULT_NONE, false, "thought enough", { 5, 2, 600, 3240 }, "SKhu()KtuFKhu()WFKhtuF", "" },
	{ "pi/think", FAULT_NONE, false, "thought enough", { 1, 0, 150, 810 }, "SKhtuF", "" },
	{ "pi/too-long", FAULT_TOO_LONG, false, "", { 1, 0, 0, 0 }, "SKWF", "" },
	{ "pi/tool", FAULT_NONE, false, "tool finished", { 2, 1, 300, 1620 }, "SKhu(.)tuF", "" },
	{ "pi/unknown-model", FAULT_MODEL, false, "", { 1, 0, 0, 0 }, "SKWF", "" },
	{ "pi/unknown-session", FAULT_SESSION, false, "", { -1, 0, -1, -1 }, "", "" },
	{ "omp/cut", FAULT_NETWORK, false, "partial answer", { 1, 0, 0, 0 }, "StWKF", "" },
	{ "omp/empty", FAULT_OTHER, false, "", { 4, 0, 600, 3240 }, "S0K000WF", "" },
	{ "omp/http-401", FAULT_KEY, false, "", { 1, 0, 0, 0 }, "SWKF", "" },
	{ "omp/http-429", FAULT_RATE_LIMIT, false, "", { 6, 0, 0, 0 }, "SWKW", "" },
	{ "omp/length", FAULT_NONE, true, "partial answer", { 1, 0, 150, 810 }, "StuKF", "" },
	{ "omp/long-tool", FAULT_NONE, false, "tool finished", { 2, 1, 300, 1620 }, "ShuK(.)tuF", "" },
	{ "omp/plain", FAULT_NONE, false, "pong 1", { 1, 0, 150, 810 }, "StuKF", "" },
	{ "omp/read-only", FAULT_NONE, false, "tool finished", { 2, 1, 300, 1620 }, "ShuK(W)tuF", "write" },
	{ "omp/resume", FAULT_NONE, false, "pong 2", { 1, 0, 150, 810 }, "StuKF", "" },
	{ "omp/resume-after-kill", FAULT_NONE, false, "pong 2", { 1, 0, 150, 810 }, "StuKF", "" },
	{ "omp/sigint", FAULT_OTHER, false, "", { 1, 1, 150, 810 }, "ShuK().", "" },
	{ "omp/sigkill", FAULT_OTHER, false, "", { 1, 1, 150, 810 }, "ShuK(", "" },
	{ "omp/stall", FAULT_OTHER, false, "", { 1, 1, 150, 810 }, "ShuK(.)", "" },
	{ "omp/think", FAULT_NONE, false, "thought enough", { 1, 0, 150, 810 }, "ShtuKF", "" },
	{ "omp/too-long", FAULT_TOO_LONG, false, "", { 1, 0, 0, 0 }, "SWKF", "" },
	{ "omp/tool", FAULT_NONE, false, "tool finished", { 2, 1, 300, 1620 }, "ShuK(.)tuF", "" },
	{ "omp/unknown-model", FAULT_MODEL, false, "", { -1, 0, -1, -1 }, "", "" },
	{ "omp/unknown-session", FAULT_SESSION, false, "", { -1, 0, -1, -1 }, "", "" },
	/* clang-format on */
};

struct run {
	struct driver *driver;
	struct stream *stream;
	const struct stream_state *state;
	struct buffer events, text, thinking, tools;
	const char *error;
};

static void note(void *context, const struct stream_event *event)
{
	struct run *run = context;
	char letter = letters[event->type];

	if (!run->events.length || run->events.data[run->events.length - 1] != letter ||
	    !strchr("th.W", letter))
		buffer_add_char(&run->events, letter);
	if (event->type == STREAM_TEXT)
		buffer_add(&run->text, event->text, event->length);
	if (event->type == STREAM_THINKING)
		buffer_add(&run->thinking, event->text, event->length);
	if (event->type == STREAM_TOOL_START || event->type == STREAM_TOOL_END)
		buffer_printf(&run->tools, "%s:%s;", event->name, event->text);
}

/* `name` is a driver's, or a recording's. */
static void start(struct run *run, const char *name, const struct usage *baseline)
{
	char *driver = xstrndup(name, strcspn(name, "/"));

	*run = (struct run){ .driver = driver_restore(driver, NULL) };
	CHECK(run->driver);
	run->stream = stream_new(run->driver, baseline, note, run);
	run->state = stream_state(run->stream);
	free(driver);
}

static void finish(struct run *run)
{
	stream_free(run->stream);
	driver_free(run->driver);
	buffer_free(&run->events);
	buffer_free(&run->text);
	buffer_free(&run->thinking);
	buffer_free(&run->tools);
}

static char *read_recording(const char *name, const char *suffix)
{
	CHECK(getenv("TESTS_DIR"));

	char *path = xasprintf("%s/agents/recordings/%s.%s", getenv("TESTS_DIR"), name, suffix);
	struct buffer text = { 0 };

	CHECK(file_read(AT_FDCWD, path, &text, 1 << 20) == 0 || !strcmp(suffix, "stderr"));
	free(path);
	return buffer_take(&text);
}

/* In random pieces of up to `piece` bytes, or whole if that is 0. */
static enum fault replay(struct run *run, const char *name, size_t piece)
{
	char *out = read_recording(name, "jsonl"), *err = read_recording(name, "stderr");
	char *code = read_recording(name, "exit");

	for (size_t at = 0, left = strlen(out); left;) {
		size_t size = piece ? check_random(piece + 1) : left;

		size = size < left ? size : left;
		stream_feed(run->stream, out + at, size);
		at += size;
		left -= size;
	}
	stream_flush(run->stream);

	enum fault fault = stream_fault(run->stream, (int)strtol(code, NULL, 10), err, &run->error);

	free(out);
	free(err);
	free(code);
	return fault;
}

/* Feeds one line, in which ' stands for ". */
static void feed(struct run *run, const char *line)
{
	char *json = xasprintf("%s\n", line);

	for (char *quote = json; (quote = strchr(quote, '\''));)
		*quote = '"';
	stream_feed(run->stream, json, strlen(json));
	free(json);
}

static enum fault verdict(struct run *run, int exit_code, const char *stderr_tail)
{
	return stream_fault(run->stream, exit_code, stderr_tail, &run->error);
}

static void check_recording(const struct recording *want, size_t piece)
{
	struct run run;

	start(&run, want->name, NULL);

	enum fault fault = replay(&run, want->name, piece);
	const struct usage *usage = &run.state->usage;
	char *denied = list_join(&run.state->denied, ",");
	char *seen = xasprintf("%s %s", want->name, buffer_text(&run.events));
	char *wanted = xasprintf("%s %s", want->name, want->events);

	CHECK_TEXT(seen, wanted);
	CHECK_TEXT(fault_names[fault], fault_names[want->fault]);
	CHECK(!fault || (*run.error && !strpbrk(run.error, "\n\033")));
	CHECK_TEXT(buffer_text(&run.state->answer), want->answer);
	CHECK_NUMBER(usage->requests, want->used.requests);
	CHECK_NUMBER(usage->tool_calls, want->used.tool_calls);
	CHECK_NUMBER(usage->tokens, want->used.tokens);
	CHECK_NUMBER(usage->cost,
		     want->used.microdollars < 0 ? UNKNOWN : want->used.microdollars * 1000);
	CHECK_TEXT(denied, want->denied);
	CHECK_NUMBER(run.state->cut, want->cut);
	free(denied);
	free(seen);
	free(wanted);
	finish(&run);
}

TEST(stream_recordings)
{
	for (size_t i = 0; i < COUNT_OF(recordings); i++) {
		check_recording(&recordings[i], 0);
		check_recording(&recordings[i], 7);
		check_recording(&recordings[i], 900);
	}
}

TEST(stream_tells_text_once)
{
	static const char *const names[] = { "claude/think",   "claude/no-partial", "codex/think",
					     "opencode/think", "pi/think",	    "omp/think" };
	struct run run;

	for (size_t i = 0; i < COUNT_OF(names); i++) {
		start(&run, names[i], NULL);
		replay(&run, names[i], 0);
		CHECK_TEXT(buffer_text(&run.text), "thought enough");
		CHECK_HOLDS(buffer_text(&run.thinking), "step 0. step 1. ");
		CHECK(!strstr(run.thinking.data + 1, "step 0."));
		finish(&run);
	}
}

TEST(stream_details)
{
	struct run run;

	start(&run, "claude", NULL);
	replay(&run, "claude/tool", 0);
	CHECK_TEXT(run.tools.data, "Bash:{\"command\":\"echo hello\"};Bash:hello;");
	CHECK_TEXT(run.state->model, "claude-opus-5-6");
	CHECK_NUMBER(run.state->usage.context_tokens, 150);
	CHECK_NUMBER(run.state->usage.context_window, 1000000);
	CHECK_TEXT(run.state->structured, NULL);
	replay(&run, "claude/schema", 0);
	CHECK_TEXT(run.state->structured, "{\"answer\":42}");
	replay(&run, "claude/sigkill", 0);
	CHECK_NUMBER(run.state->open_tools, 1);
	CHECK_NUMBER(verdict(&run, 0, ""), FAULT_OTHER);
	finish(&run);

	start(&run, "pi", NULL);
	replay(&run, "pi/steer", 0);
	CHECK_TEXT(run.state->session, "01a2ad0a-983a-77eb-91bd-63275dc500f6");
	CHECK_NUMBER(run.state->usage.context_window, 200000);
	CHECK_NUMBER(verdict(&run, 1, "429 from an earlier retry"), FAULT_OTHER);
	finish(&run);
}

TEST(stream_recovered_error_is_none)
{
	struct run run;

	start(&run, "pi", NULL);
	feed(&run,
	     "{'type':'message_end','message':{'role':'assistant','stopReason':'error','errorMessage':'429'}}");
	CHECK_NUMBER(replay(&run, "pi/plain", 0), FAULT_NONE);
	feed(&run, "{'type':'agent_start'}");
	CHECK_NUMBER(verdict(&run, 0, ""), FAULT_OTHER);
	CHECK_TEXT(run.error, "pi exited with 0 before it finished");
	finish(&run);
}

TEST(stream_subagent_is_not_the_answer)
{
	struct run run;

	start(&run, "claude", NULL);
	feed(&run, "{'type':'assistant','message':{'id':'a','content':[{'text':'mine'}]}}");
	feed(&run,
	     "{'type':'assistant','parent_tool_use_id':'t','message':{'id':'b','content':[{'text':'theirs'}]}}");
	feed(&run,
	     "{'type':'user','isReplay':true,'message':{'content':'<local-command-stdout>'}}");
	CHECK_TEXT(run.state->answer.data, "mine");
	CHECK_TEXT(run.events.data, "th");
	finish(&run);
}

/* Replays one run of a session, checks its tokens, and moves the baseline on. */
static void check_resumed(struct usage *baseline, const char *name, int64_t tokens, int64_t cost)
{
	struct run run;

	start(&run, name, baseline);
	replay(&run, name, 0);
	CHECK_NUMBER(run.state->usage.tokens, tokens);
	CHECK_NUMBER(run.state->usage.cost, cost);
	*baseline = run.state->baseline;
	finish(&run);
}

TEST(stream_usage_across_resumes)
{
	struct usage baseline = USAGE_UNKNOWN;

	check_resumed(&baseline, "claude/plain", 150, 1080000);
	check_resumed(&baseline, "claude/unknown-session", UNKNOWN, 0);
	check_resumed(&baseline, "claude/resume", 150, 1080000);

	/* The counter restarts: below the baseline, then at it, then above it. */
	check_resumed(&baseline, "claude/sigkill", 150, UNKNOWN);
	check_resumed(&baseline, "claude/resume-after-kill", 150, 1080000);
	check_resumed(&baseline, "claude/plain", 150, 1080000);
	check_resumed(&baseline, "claude/tool", 300, 2160000);

	/* The counter kept the killed run, whose tokens were seen and whose cost was not. */
	baseline = USAGE_UNKNOWN;
	check_resumed(&baseline, "claude/sigkill", 150, UNKNOWN);
	check_resumed(&baseline, "claude/resume", 150, 2160000);

	baseline = USAGE_UNKNOWN;
	check_resumed(&baseline, "codex/plain", 150, UNKNOWN);
	check_resumed(&baseline, "codex/sigkill", UNKNOWN, UNKNOWN);
	check_resumed(&baseline, "codex/resume", 150, UNKNOWN);
	check_resumed(&baseline, "codex/resume-after-kill", 150, UNKNOWN);
}

TEST(stream_classes_stderr)
{
	static const struct {
		const char *text;
		enum fault fault;
	} cases[] = {
		{ "cannot open http://127.0.0.1:429/v1", FAULT_OTHER },
		{ "error at http://localhost:50321, request req_401, job 404", FAULT_OTHER },
		{ "error: 4290 items; status 5000", FAULT_OTHER },
		{ "429e8400-e29b is gone", FAULT_OTHER },
		{ "failed\n    at rateLimit (a.js:429:1)", FAULT_OTHER },
		{ "connect ECONNREFUSED 127.0.0.1:401", FAULT_NETWORK },
		{ "starting\n\033[31mHTTP 503\033[0m\nbye\n", FAULT_OVERLOAD },
		{ "API Error: 529 {\"type\":\"overloaded_error\"}", FAULT_OVERLOAD },
		{ "unexpected status 429.", FAULT_RATE_LIMIT },
		{ "status 429: You exceeded your current quota", FAULT_QUOTA },
		{ "Credit balance is too low", FAULT_QUOTA },
		{ "Not logged in", FAULT_KEY },
		{ "The model `x` does not exist", FAULT_MODEL },
		{ "400 maximum context length is 8192 tokens", FAULT_TOO_LONG },
		{ "", FAULT_OTHER },
	};
	struct run run;

	start(&run, "codex", NULL);
	for (size_t i = 0; i < COUNT_OF(cases); i++)
		CHECK_TEXT(fault_names[verdict(&run, 1, cases[i].text)],
			   fault_names[cases[i].fault]);
	CHECK_NUMBER(verdict(&run, 0, NULL), FAULT_OTHER);
	finish(&run);
}

TEST(stream_hostile_lines)
{
	static const char *const lines[] = {
		"",
		"not JSON",
		"\xff\xfe{",
		"null",
		"[1]",
		"{",
		"{'type':'result'} and more",
		"{'type':7}",
		"{'type':['result']}",
		"{'type':'new','message':null}",
		"{'type':'assistant','message':{'content':7,'usage':{'input_tokens':1e999,'output_tokens':-5}}}",
		"{'type':'user','message':{'content':[null,7,'x',[]]}}",
	};
	struct run run;

	start(&run, "claude", NULL);
	for (size_t i = 0; i < COUNT_OF(lines); i++)
		feed(&run, lines[i]);
	stream_feed(run.stream, "\0\0{\0\n{'a':", 10);
	for (int i = 0; i < 100000; i++)
		stream_feed(run.stream, "[", 1);
	feed(&run, "");
	CHECK_TEXT(buffer_text(&run.events), "");
	CHECK_NUMBER(run.state->usage.tokens, UNKNOWN);
	feed(&run, "\xef\xbb\xbf{'type':'result','result':'a\\ud83d b\xff\\u0000c'}\r");
	CHECK_NUMBER(verdict(&run, 0, ""), FAULT_NONE);
	CHECK_NUMBER(run.state->answer.length, 9);
	CHECK(!memcmp(run.state->answer.data, "a\xef\xbf\xbd b\xff\0c", 9));
	finish(&run);
}

static void feed_result(struct run *run, size_t mebibytes)
{
	static const char opening[] = "{\"type\":\"result\",\"result\":\"";
	static char filler[1 << 20];

	memset(filler, 'x', sizeof(filler));
	stream_feed(run->stream, opening, strlen(opening));
	for (size_t i = 0; i < mebibytes; i++)
		stream_feed(run->stream, filler, sizeof(filler));
	stream_feed(run->stream, "\"}", 2);
}

TEST(stream_long_lines)
{
	struct run run;

	start(&run, "claude", NULL);
	feed_result(&run, 130);
	feed(&run, "");
	CHECK_TEXT(run.events.data, "W");
	feed_result(&run, 50);
	stream_flush(run.stream);
	CHECK_NUMBER(verdict(&run, 0, ""), FAULT_NONE);
	CHECK_NUMBER(run.state->answer.length, 50 << 20);
	finish(&run);
}
