liberrand_a_SOURCES += \
	src/mcp/bounds.c src/mcp/bounds.h \
	src/mcp/client.c src/mcp/client.h \
	src/mcp/invocation.c src/mcp/invocation.h \
	src/mcp/linereader.c src/mcp/linereader.h \
	src/mcp/message.c src/mcp/message.h \
	src/mcp/method.c src/mcp/method.h \
	src/mcp/server.c src/mcp/server.h \
	src/mcp/task.c src/mcp/task.h \
	src/mcp/tool.c src/mcp/tool.h \
	src/mcp/tools_query.c \
	src/mcp/tools_start.c \
	src/mcp/tools_stop.c
