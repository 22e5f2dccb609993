#include "ops/request.h"

#include <string.h>

#include "base/error.h"

static int add_items(struct list *list, enum run_store store, const char *text)
{
	if (store == STORE_LIST)
		list_add(list, text);
	else
		list_split(list, text, ",");
	return list->count ? 0 : error_set("it is empty; give a value, or leave it out");
}

int request_set(struct request *request, enum run_option_id id, const char *text)
{
	const struct run_option *option = &run_options[id];
	void *member = (char *)request + option->offset;
	int status = 0;

	request->given[id] = true;
	switch (option->store) {
	case STORE_SWITCH:
		*(bool *)member = true;
		break;
	case STORE_TEXT:
		*(const char **)member = text;
		break;
	case STORE_NUMBER:
		return flag_parse(&option->flag, text, member);
	case STORE_LIST:
	case STORE_COMMA_LIST:
		status = add_items(&request->lists[id], option->store, text);
		*(struct list_view *)member = list_view(&request->lists[id]);
		break;
	case STORE_ACCESS:
		return access_parse(text, member);
	case STORE_STALL:
		return settings_parse_stall(text, member);
	case STORE_SCHEMA:
		schema_free(request->schema);
		request->schema = schema_parse(text, strlen(text));
		return request->schema ? 0 : -1;
	}
	return status;
}

void request_free(struct request *request)
{
	for (size_t i = 0; i < RUN_OPTION_COUNT; i++)
		list_free(&request->lists[i]);
	schema_free(request->schema);
}

bool request_wants_worktree(const struct request *request)
{
	return request->worktree || request->base || request->dirty ||
	       (request->setup && *request->setup);
}
