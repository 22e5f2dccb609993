/* The client's bytes, cut into lines. */
#ifndef PARENT_MCP_LINEREADER_H
#define PARENT_MCP_LINEREADER_H

#include "parent/mcp/message.h"

/* A zeroed reader is ready for use. */
struct linereader {
	struct jsonrpc_reader lines;
	bool ended;
};

/* Reads once. Call it only after linereader_next() has returned false. */
int linereader_read(struct linereader *reader, int fd);

/* Parses the next line, if it is all there. The last line needs no newline. */
bool linereader_next(struct linereader *reader, struct message_line *parsed);
void linereader_free(struct linereader *reader);

#endif
