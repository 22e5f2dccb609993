liberrand_a_SOURCES += \
	src/parent/hook/hook.c src/parent/hook/hook.h \
	src/parent/hook/plugin.c src/parent/hook/plugin.h \
	src/parent/hook/reply.c src/parent/hook/reply.h \
	src/parent/hook/waker.c src/parent/hook/waker.h \
	src/parent/mcp/bounds.c src/parent/mcp/bounds.h \
	src/parent/mcp/client.c src/parent/mcp/client.h \
	src/parent/mcp/invocation.c src/parent/mcp/invocation.h \
	src/parent/mcp/linereader.c src/parent/mcp/linereader.h \
	src/parent/mcp/message.c src/parent/mcp/message.h \
	src/parent/mcp/method.c src/parent/mcp/method.h \
	src/parent/mcp/page.c src/parent/mcp/page.h \
	src/parent/mcp/server.c src/parent/mcp/server.h \
	src/parent/mcp/task.c src/parent/mcp/task.h \
	src/parent/mcp/tool.c src/parent/mcp/tool.h \
	src/parent/mcp/tools_agents.c \
	src/parent/mcp/tools_answer.c \
	src/parent/mcp/tools_logs.c \
	src/parent/mcp/tools_query.c \
	src/parent/mcp/tools_retry.c \
	src/parent/mcp/tools_start.c \
	src/parent/mcp/tools_stop.c \
	src/parent/mcp/tools_work.c \
	src/parent/presence.c src/parent/presence.h \
	src/parent/setup/hookconfig.c src/parent/setup/hookconfig.h \
	src/parent/setup/jsonedit.c src/parent/setup/jsonedit.h \
	src/parent/setup/plugin_file.c src/parent/setup/plugin_file.h \
	src/parent/setup/registration.c src/parent/setup/registration.h \
	src/parent/setup/userfile.c src/parent/setup/userfile.h \
	src/parent/watch/activity.c src/parent/watch/activity.h \
	src/parent/watch/foreground.c src/parent/watch/foreground.h \
	src/parent/watch/guard.c src/parent/watch/guard.h \
	src/parent/watch/passthrough.c src/parent/watch/passthrough.h \
	src/parent/watch/supervisor.c src/parent/watch/supervisor.h

# The first is shared by the others.
plugins = \
	$(srcdir)/src/parent/plugins/conversation.ts \
	$(srcdir)/src/parent/plugins/omp.ts \
	$(srcdir)/src/parent/plugins/opencode.ts \
	$(srcdir)/src/parent/plugins/pi.ts

nodist_liberrand_a_SOURCES += src/parent/plugin_sources.c
CLEANFILES += src/parent/plugin_sources.c
EXTRA_DIST += $(plugins) src/parent/plugins/embed

src/parent/plugin_sources.c: $(srcdir)/src/parent/plugins/embed $(plugins)
	$(AM_V_GEN)$(MKDIR_P) src/parent && \
		$(SHELL) $(srcdir)/src/parent/plugins/embed $(plugins) >$@.new && mv $@.new $@
