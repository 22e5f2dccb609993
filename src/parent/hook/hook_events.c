#include "parent/hook/hook_events.h"

#include "base/memory.h"
#include "base/text.h"

/* clang-format off */
static const struct hook_event claude[] = {
	{ "SessionStart", HOOK_START },
	{ "UserPromptSubmit", HOOK_WORK },
	{ "PostToolUse", HOOK_WORK },
	{ "PostToolUseFailure", HOOK_WORK },
	{ "Notification", HOOK_IDLE },
	{ "Stop", HOOK_STOP },
	{ "StopFailure", HOOK_IDLE },
	{ "SessionEnd", HOOK_END },
	{ 0 },
};

static const struct hook_event codex[] = {
	{ "SessionStart", HOOK_START },
	{ "UserPromptSubmit", HOOK_WORK },
	{ "PostToolUse", HOOK_WORK },
	{ "PermissionRequest", HOOK_IDLE },
	{ "Stop", HOOK_STOP },
	{ "SessionEnd", HOOK_END },
	{ 0 },
};

static const struct hook_event gemini[] = {
	{ "SessionStart", HOOK_START },
	{ "BeforeAgent", HOOK_WORK },
	{ "AfterTool", HOOK_WORK },
	{ "Notification", HOOK_IDLE },
	{ "AfterAgent", HOOK_STOP },
	{ "PreCompress", HOOK_COMPACT },
	{ "SessionEnd", HOOK_END },
	{ 0 },
};
/* clang-format on */

static const struct hook_events all_hooks[] = {
	{ "claude", claude, true },
	{ "codex", codex, false },
	{ "gemini", gemini, false },
};

const struct hook_events *hook_events_find(const char *name)
{
	for (size_t i = 0; i < COUNT_OF(all_hooks); i++)
		if (text_equal(all_hooks[i].name, name))
			return &all_hooks[i];
	return NULL;
}

enum hook_kind hook_events_kind(const struct hook_events *hooks, const char *event)
{
	for (const struct hook_event *known = hooks->events; known->name; known++)
		if (text_equal(known->name, event))
			return known->kind;
	return HOOK_OTHER;
}
