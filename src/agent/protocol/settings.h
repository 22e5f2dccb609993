/* The keys of a driver that say how errand talks to its CLI: errand-driver(5). */
#ifndef AGENT_PROTOCOL_SETTINGS_H
#define AGENT_PROTOCOL_SETTINGS_H

#include "base/yaml.h"
#include "config/access.h"

enum protocol_kind {
	PROTOCOL_STREAM, /* messages go in, events come out, and neither side asks anything */
	PROTOCOL_ACP,
	PROTOCOL_CLAUDE, /* a stream with the control requests of Claude Code in it */
	PROTOCOL_CODEX,	 /* of `codex app-server` */
	PROTOCOL_COUNT
};

extern const char *const protocol_names[PROTOCOL_COUNT];

/* Whether it is JSON-RPC, where the protocol frames the prompt and ends the turn. */
bool protocol_is_rpc(enum protocol_kind kind);

/* A zeroed one is that of a driver with none of these keys. */
struct protocol_settings {
	enum protocol_kind kind;
	const char *modes[ACCESS_COUNT]; /* the session's mode at each level, or NULL */

	/* The levels at which errand grants the permissions that the level includes. */
	bool approves[ACCESS_COUNT];

	const struct yaml *modes_node, *approve_node;
};

/* Reads the member `protocol`, `modes` or `approve`. The settings point into `node`. */
int protocol_settings_read(struct protocol_settings *settings, const struct yaml *node);

/* Once all the members are read: checks them against each other, and adds the defaults. */
int protocol_settings_finish(struct protocol_settings *settings);

/* Reads the member `ask`, which has those three keys for a job that has --ask. */
int protocol_settings_read_ask(struct protocol_settings *settings, const struct yaml *node);

#endif
