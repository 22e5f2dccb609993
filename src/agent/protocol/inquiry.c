#include "agent/protocol/inquiry.h"

#include <stdlib.h>

enum {
	OPTION_LIMIT = 100
};

void inquiry_free(struct inquiry *inquiry)
{
	free(inquiry->text);
	free(inquiry->tool);
	json_object_put(inquiry->input);
	list_free(&inquiry->paths);
	list_free(&inquiry->options);
	free(inquiry->key);
	json_object_put(inquiry->request);
	json_object_put(inquiry->answers);
	free(inquiry);
}

void inquiry_add_options(struct inquiry *inquiry, json_object *array, const char *key)
{
	for (size_t i = 0; i < json_length(array) && inquiry->options.count < OPTION_LIMIT; i++) {
		json_object *option = json_object_array_get_idx(array, i);

		if (json_object_is_type(option, json_type_string))
			list_add(&inquiry->options, json_object_get_string(option));
		else if (json_get_text(option, key))
			list_add(&inquiry->options, json_get_text(option, key));
	}
}

void inquiry_describe_refusal(const struct inquiry *inquiry, const char *why, struct buffer *out)
{
	if (inquiry->tool)
		buffer_printf(out, "Your call to %.100s was refused: %s\n", inquiry->tool, why);
	else
		buffer_printf(out, "Your question was not answered: %s\n", why);
}
