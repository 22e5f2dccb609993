/* OpenAI's Codex CLI. */
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "agent/cli/agent_cli.h"
#include "base/file.h"
#include "base/text.h"
#include "os/process.h"
#include "os/spawn.h"

#define TURN_CONTEXT "\"type\":\"turn_context\""

enum {
	TYPE_WITHIN = 128 /* bytes from the start of a transcript's line */
};

static json_object *find_last_context(const char *text, size_t length)
{
	json_object *record = NULL;

	while (length && !record) {
		const char *newline = memrchr(text, '\n', length - 1),
			   *line = newline ? newline + 1 : text;
		size_t size = length - (size_t)(line - text);

		if (memmem(line, size < TYPE_WITHIN ? size : TYPE_WITHIN, TURN_CONTEXT,
			   strlen(TURN_CONTEXT)))
			json_parse(line, size, &record);
		length -= size;
	}
	return record;
}

/* The transcript's record of the present turn's settings, or NULL. */
static json_object *read_turn_context(const char *transcript)
{
	int fd = transcript ? open(transcript, O_RDONLY | O_NONBLOCK | O_CLOEXEC) : -1;
	json_object *record = NULL;
	struct stat status;

	if (fd >= 0 && fstat(fd, &status) == 0) {
		size_t length = (size_t)status.st_size;
		char *text = mmap(NULL, length, PROT_READ, MAP_PRIVATE, fd, 0);

		if (text != MAP_FAILED) {
			record = find_last_context(text, length);
			munmap(text, length);
		}
	}
	file_close(&fd);
	return record;
}

/* An event's permission_mode shows neither plan mode nor the sandbox. The transcript has both. */
static bool is_read_only(json_object *event)
{
	json_object *record = read_turn_context(json_get_text(event, "transcript_path"));
	json_object *turn = json_get(record, "payload");
	bool read_only =
		text_equal(json_get_text(json_get(turn, "collaboration_mode"), "mode"), "plan") ||
		text_equal(json_get_text(json_get(turn, "sandbox_policy"), "type"), "read-only");

	json_object_put(record);
	return read_only;
}

static bool is_headless(pid_t pid)
{
	static const char *const subcommands[] = { "exec", "e", "review" };

	/* The word after one of these is a name of the person's choice, which could be "review". */
	static const char *const take_a_name[] = { "-p",	"--profile", "-C",  "--cd",
						   "--add-dir", "resume",    "fork" };
	struct list arguments = { 0 };
	bool headless = false;

	process_arguments(pid, &arguments);
	for (size_t i = 1; i < arguments.count && !headless; i++) {
		const char *word = arguments.items[i];

		headless = text_find(subcommands, COUNT_OF(subcommands), word) >= 0;
		if (text_find(take_a_name, COUNT_OF(take_a_name), word) >= 0)
			i++;
	}
	list_free(&arguments);
	return headless;
}

/* An editor may run a codex that is not on the PATH, so the session's own program is used. */
static int send_prompt(pid_t pid, const char *session, const char *prompt)
{
	struct list running = { 0 }, argv = { 0 };
	struct buffer said = { 0 };

	process_arguments(pid, &running);

	bool has_path = running.count && running.items[0][0] == '/' &&
			text_equal(basename(running.items[0]), "codex");

	list_add(&argv, has_path ? running.items[0] : "codex");
	list_add(&argv, "queue");
	list_printf(&argv, "--thread=%s", session);
	list_printf(&argv, "--message=%s", prompt);

	int status = spawn_run(&(struct spawn){ .argv = argv.items }, &said, MINUTE);

	buffer_free(&said);
	list_free(&argv);
	list_free(&running);
	return status;
}

static const struct hook_event events[] = {
	{ .name = "SessionStart", .kind = HOOK_START },
	{ .name = "UserPromptSubmit", .kind = HOOK_WORK },
	{ .name = "PreToolUse", .kind = HOOK_TOOL, .matcher = "^(Bash$|mcp__errand__)" },
	{ .name = "PostToolUse", .kind = HOOK_WORK },
	{ .name = "PermissionRequest", .kind = HOOK_IDLE },
	{ .name = "Stop", .kind = HOOK_STOP },
	{ .name = "Interrupt", .kind = HOOK_INTERRUPT },
	{ .name = "SessionEnd", .kind = HOOK_END },
	{ 0 },
};

static const struct cli_folder folders[] = {
	{ .path = ".codex/agents", .bases = FOLDER_PROJECT, .suffix = ".toml" },
	{ .path = "agents", .bases = FOLDER_SETTINGS, .suffix = ".toml" },
	{ 0 },
};

const struct agent_cli codex_cli = {
	.name = "codex",
	.client_name = "codex",
	.session_variable = "CODEX_THREAD_ID",
	.home = { .variable = "CODEX_HOME", .below_variable = "", .below_home = "/.codex" },
	.server = {
		.file = "config.toml",
		.entry = "command = " CLI_PROGRAM "\nargs = [\"mcp\"]\n",
		.add = CLI_ARGV("codex", "mcp", "add", "errand", "--", CLI_PROGRAM, "mcp"),
		.remove = CLI_ARGV("codex", "mcp", "remove", "errand"),
	},
	.hooks = {
		.file = "hooks.json",
		.events = events,
		.is_read_only = is_read_only,
		.is_headless = is_headless,
		.send_prompt = send_prompt,
	},
	.advice = "codex skips hooks until you trust them: start it, and trust errand's in /hooks.",
	.folders = folders,
	/* codex allows a hook 2,500 tokens, and counts four bytes as a token. */
	.limits = { .hook_bytes = 9500, .tool_bytes = 11500, .tool_time = 285 * SECOND },
};
