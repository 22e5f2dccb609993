liberrand_a_SOURCES += \
	src/caller/agent_process.c src/caller/agent_process.h \
	src/caller/ancestry.c src/caller/ancestry.h \
	src/caller/caller.c src/caller/caller.h \
	src/caller/scope.c src/caller/scope.h
