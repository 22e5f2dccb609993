#include <stdarg.h>
#include <stdlib.h>

#include "agent/protocol/type.h"

enum {
	PERMISSION_LIMIT = 64
};

static void stream_send(struct protocol *protocol, const char *text, size_t length, bool first)
{
	driver_encode(protocol->setup.driver, text, length, first, protocol->setup.to_agent);
}

static void stream_receive(struct protocol *protocol, const char *bytes, size_t length)
{
	if (length)
		protocol_output(protocol, bytes, length);
}

static const struct protocol_type stream_protocol = {
	.size = sizeof(struct protocol),
	.send = stream_send,
	.receive = stream_receive,
};

struct protocol *protocol_new(const struct protocol_setup *setup)
{
	static const struct protocol_type *const types[PROTOCOL_COUNT] = {
		[PROTOCOL_STREAM] = &stream_protocol,
		[PROTOCOL_ACP] = &acp_protocol,
	};
	const struct protocol_type *type = types[driver_traits(setup->driver)->protocol.kind];
	struct protocol *protocol = xcalloc(1, type->size);

	protocol->type = type;
	protocol->setup = *setup;
	return protocol;
}

static void free_permission(struct permission *permission)
{
	free(permission->tool);
	free(permission->text);
	json_object_put(permission->input);
	list_free(&permission->paths);
	json_object_put(permission->request);
	free(permission);
}

static struct permission *take_permission(struct permission **link)
{
	struct permission *permission = *link;

	*link = permission->next;
	return permission;
}

static void drop_permissions(struct protocol *protocol)
{
	while (protocol->permissions)
		free_permission(take_permission(&protocol->permissions));
}

void protocol_free(struct protocol *protocol)
{
	if (!protocol)
		return;
	if (protocol->type->release)
		protocol->type->release(protocol);
	drop_permissions(protocol);
	free(protocol);
}

bool protocol_is_two_way(const struct protocol *protocol)
{
	return protocol->type->two_way;
}

void protocol_send(struct protocol *protocol, const char *text, size_t length, bool first)
{
	protocol->type->send(protocol, text, length, first);
}

void protocol_receive(struct protocol *protocol, const char *bytes, size_t length)
{
	protocol->type->receive(protocol, bytes, length);
}

void protocol_answer(struct protocol *protocol, const struct permission_answer *answer)
{
	struct permission *permission = take_permission(&protocol->permissions);

	protocol->type->answer(protocol, permission, answer);
	free_permission(permission);
}

bool protocol_cancel(struct protocol *protocol)
{
	bool asked =
		!protocol->finished && protocol->type->cancel && protocol->type->cancel(protocol);

	drop_permissions(protocol);
	return asked;
}

char *protocol_explain(const struct protocol *protocol)
{
	return !protocol->finished && protocol->type->explain ? protocol->type->explain(protocol)
							      : NULL;
}

bool protocol_output(struct protocol *protocol, const char *bytes, size_t length)
{
	return protocol->setup.on_output(protocol->setup.context, bytes, length);
}

json_object *protocol_new_note(const char *kind)
{
	json_object *note = json_new_object();

	json_set_text(note, "errand", kind);
	return note;
}

void protocol_note(struct protocol *protocol, json_object *note)
{
	struct buffer line = { 0 };

	json_print_line(&line, note);
	protocol_output(protocol, line.data, line.length);
	buffer_free(&line);
}

void protocol_end(struct protocol *protocol, json_object *note)
{
	protocol->finished = true;
	protocol->announced_tools = 0;
	drop_permissions(protocol);
	protocol_note(protocol, note);
}

void protocol_fail(struct protocol *protocol, const char *fault, const char *format, ...)
{
	json_object *note = protocol_new_note("end");
	struct buffer text = { 0 };
	va_list arguments;

	buffer_printf(&text, "%s ", driver_traits(protocol->setup.driver)->name);
	va_start(arguments, format);
	buffer_vprintf(&text, format, arguments);
	va_end(arguments);
	json_set_text(json_set(note, "error", json_new_object()), "message", text.data);
	json_set_text(note, "fault", fault);
	protocol_end(protocol, note);
	buffer_free(&text);
}

struct permission *protocol_add_permission(struct protocol *protocol, json_object *request)
{
	struct permission **link = &protocol->permissions;
	size_t count = 0;

	for (; *link; link = &(*link)->next)
		count++;
	if (count == PERMISSION_LIMIT) {
		protocol_fail(protocol, "other", "asked for more than %d permissions at once",
			      PERMISSION_LIMIT);
		return NULL;
	}
	*link = xcalloc(1, sizeof(**link));
	(*link)->request = json_object_get(request);
	return *link;
}
