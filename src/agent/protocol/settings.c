#include "agent/protocol/settings.h"

#include <string.h>

const char *const protocol_names[PROTOCOL_COUNT] = {
	[PROTOCOL_STREAM] = "stream",
	[PROTOCOL_ACP] = "acp",
	[PROTOCOL_CLAUDE] = "claude-control",
	[PROTOCOL_CODEX] = "codex-app-server",
};

bool protocol_is_rpc(enum protocol_kind kind)
{
	return kind == PROTOCOL_ACP || kind == PROTOCOL_CODEX;
}

static int read_kind(enum protocol_kind *kind, const struct yaml *node)
{
	if (yaml_expect(node, YAML_TEXT) < 0)
		return -1;

	int chosen = yaml_choose(node, "protocol", node->text, protocol_names, PROTOCOL_COUNT);

	if (chosen < 0)
		return -1;
	*kind = chosen;
	return 0;
}

static int read_modes(struct protocol_settings *settings, const struct yaml *node)
{
	if (yaml_expect(node, YAML_MAP) < 0)
		return -1;
	for (const struct yaml *mode = node->first; mode; mode = mode->next) {
		int access = yaml_choose(mode, "access", mode->key, access_names, ACCESS_COUNT);

		if (access < 0 || yaml_expect(mode, YAML_TEXT) < 0)
			return -1;
		if (!*mode->text)
			return yaml_error(mode, "'%s' is empty; name a mode", mode->key);
		settings->modes[access] = mode->text;
	}
	settings->modes_node = node;
	return 0;
}

static int read_approve(struct protocol_settings *settings, const struct yaml *node)
{
	const struct yaml *level;

	if (yaml_texts(node, &level) < 0)
		return -1;
	for (; level; level = yaml_next(node, level)) {
		int access = yaml_choose(level, "access", level->text, access_names, ACCESS_COUNT);

		if (access < 0)
			return -1;
		settings->approves[access] = true;
	}
	settings->approve_node = node;
	return 0;
}

int protocol_settings_read(struct protocol_settings *settings, const struct yaml *node)
{
	if (strcmp(node->key, "modes") == 0)
		return read_modes(settings, node);
	if (strcmp(node->key, "approve") == 0)
		return read_approve(settings, node);
	return read_kind(&settings->kind, node);
}

int protocol_settings_finish(struct protocol_settings *settings)
{
	const struct yaml *stray =
		settings->modes_node ? settings->modes_node : settings->approve_node;

	if (stray && settings->kind != PROTOCOL_ACP)
		return yaml_error(stray, "'%s' has no effect here; add 'protocol: acp'",
				  stray->key);
	if (settings->kind == PROTOCOL_ACP && !settings->approve_node)
		for (size_t access = 0; access < ACCESS_COUNT; access++)
			settings->approves[access] = true;
	return 0;
}

int protocol_settings_read_ask(struct protocol_settings *settings, const struct yaml *node)
{
	static const char *const keys[] = { "protocol", "modes", "approve" };

	if (yaml_expect(node, YAML_MAP) < 0)
		return -1;
	for (const struct yaml *member = node->first; member; member = member->next)
		if (yaml_choose(member, "key", member->key, keys, COUNT_OF(keys)) < 0 ||
		    protocol_settings_read(settings, member) < 0)
			return -1;
	if (settings->kind == PROTOCOL_STREAM)
		return yaml_error(node, "'ask' needs a 'protocol' in which the CLI can ask");

	/* Here `approve` is empty by default: the CLI asks only what its command line left open. */
	if (!settings->approve_node && settings->kind == PROTOCOL_ACP)
		return 0;
	return protocol_settings_finish(settings);
}
