#include "parent/hook/hook_events.h"

#include "base/memory.h"
#include "base/text.h"

/* clang-format off */
static const struct dialect_event claude[] = {
	{ "SessionStart", MOMENT_START },
	{ "UserPromptSubmit", MOMENT_WORK },
	{ "PostToolUse", MOMENT_WORK },
	{ "PostToolUseFailure", MOMENT_WORK },
	{ "Notification", MOMENT_IDLE },
	{ "Stop", MOMENT_STOP },
	{ "StopFailure", MOMENT_IDLE },
	{ "SessionEnd", MOMENT_END },
	{ 0 },
};

static const struct dialect_event codex[] = {
	{ "SessionStart", MOMENT_START },
	{ "UserPromptSubmit", MOMENT_WORK },
	{ "PostToolUse", MOMENT_WORK },
	{ "PermissionRequest", MOMENT_IDLE },
	{ "Stop", MOMENT_STOP },
	{ "SessionEnd", MOMENT_END },
	{ 0 },
};

static const struct dialect_event gemini[] = {
	{ "SessionStart", MOMENT_START },
	{ "BeforeAgent", MOMENT_WORK },
	{ "AfterTool", MOMENT_WORK },
	{ "Notification", MOMENT_IDLE },
	{ "AfterAgent", MOMENT_STOP },
	{ "PreCompress", MOMENT_COMPACT },
	{ "SessionEnd", MOMENT_END },
	{ 0 },
};
/* clang-format on */

static const struct dialect dialects[] = {
	{ "claude", claude, true },
	{ "codex", codex, false },
	{ "gemini", gemini, false },
};

const struct dialect *dialect_find(const char *name)
{
	for (size_t i = 0; i < COUNT_OF(dialects); i++)
		if (text_equal(dialects[i].name, name))
			return &dialects[i];
	return NULL;
}

enum moment dialect_moment(const struct dialect *dialect, const char *event)
{
	for (const struct dialect_event *known = dialect->events; known->name; known++)
		if (text_equal(known->name, event))
			return known->moment;
	return MOMENT_OTHER;
}
