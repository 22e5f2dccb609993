/* The client's bytes, cut into lines. */
#ifndef MCP_INTAKE_H
#define MCP_INTAKE_H

#include "mcp/message.h"

/* Zeroed at first. */
struct intake {
	struct buffer bytes;
	size_t start, searched; /* where the next line begins, and how far it has no newline */
	bool skipping;		/* the rest of a line that was refused as too long */
	bool ended;
};

/* Reads once. Call it only after intake_next() has returned false. */
int intake_read(struct intake *intake, int fd);

/* Parses the next line, if it is all there. The last needs no newline. */
bool intake_next(struct intake *intake, struct parcel *parcel);
void intake_free(struct intake *intake);

#endif
