#include "agent/protocol/settings.h"

#include <string.h>

static int read_kind(enum protocol_kind *kind, const struct yaml *node)
{
	static const char *const names[PROTOCOL_COUNT] = {
		[PROTOCOL_STREAM] = "stream",
		[PROTOCOL_ACP] = "acp",
	};

	if (yaml_expect(node, YAML_TEXT) < 0)
		return -1;

	int chosen = yaml_choose(node, "protocol", node->text, names, PROTOCOL_COUNT);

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
