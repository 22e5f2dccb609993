#include "base/shellword.h"

#include <stdbool.h>
#include <string.h>

size_t shellword_span(const char *text)
{
	return strcspn(text, " \t\n\"#$&'()*;<>?[\\]`{|}~!");
}

void shellword_add(struct buffer *out, const char *text)
{
	bool quoted = !*text || text[shellword_span(text)];

	buffer_add(out, "'", quoted);
	for (; *text; text++)
		buffer_add(out, *text == '\'' ? "'\\''" : text, *text == '\'' ? 4 : 1);
	buffer_add(out, "'", quoted);
}
