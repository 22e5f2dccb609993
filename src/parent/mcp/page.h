/* The part of a long text that fits in a tool's answer, chosen by the call's `offset` argument. */
#ifndef PARENT_MCP_PAGE_H
#define PARENT_MCP_PAGE_H

#include "parent/mcp/invocation.h"

/* Which part is shown if the call gives no offset. */
enum page_default {
	PAGE_START,
	PAGE_END
};

/* It keeps only about an answer's worth of the text, however much is added. */
struct page {
	struct buffer text;
	int64_t start; /* of `text` within the whole */
	int64_t size;  /* of the whole so far */
	size_t limit;
	bool keep_end;
};

int page_open(struct page *page, const struct invocation *invocation, enum page_default part);
void page_add(struct page *page, const char *bytes, size_t length);

/* Adds to the answer a code block, and how to read the rest. Adds nothing for an empty text. */
int page_show(const struct page *page, struct invocation *invocation, const char *language);
void page_free(struct page *page);

#endif
