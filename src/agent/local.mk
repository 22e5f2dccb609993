liberrand_a_SOURCES += \
	src/agent/cli/agent_cli.c src/agent/cli/agent_cli.h \
	src/agent/cli/claude.c \
	src/agent/cli/codex.c \
	src/agent/cli/gemini.c \
	src/agent/cli/omp.c \
	src/agent/cli/opencode.c \
	src/agent/cli/pi.c \
	src/agent/definition/claude_files.c src/agent/definition/claude_files.h \
	src/agent/definition/codex_file.c src/agent/definition/codex_file.h \
	src/agent/definition/definition.c src/agent/definition/definition.h \
	src/agent/definition/definitions.c \
	src/agent/definition/frontmatter.c src/agent/definition/frontmatter.h \
	src/agent/definition/grant.c src/agent/definition/grant.h \
	src/agent/definition/keys.c src/agent/definition/keys.h \
	src/agent/definition/tool_names.c src/agent/definition/tool_names.h \
	src/agent/definition/toolset.c src/agent/definition/toolset.h \
	src/agent/driver/command.c \
	src/agent/driver/diagnosis.c src/agent/driver/diagnosis.h \
	src/agent/driver/driver.c src/agent/driver/driver.h \
	src/agent/driver/engine.h \
	src/agent/driver/events.c src/agent/driver/events.h \
	src/agent/driver/meter.c src/agent/driver/meter.h \
	src/agent/driver/path.c src/agent/driver/path.h \
	src/agent/driver/release.c src/agent/driver/release.h \
	src/agent/driver/request.c src/agent/driver/request.h \
	src/agent/driver/reset_time.c src/agent/driver/reset_time.h \
	src/agent/driver/rule.c src/agent/driver/rule.h \
	src/agent/driver/stream.c src/agent/driver/stream.h \
	src/agent/driver/template.c src/agent/driver/template.h \
	src/agent/driver/verbs.c src/agent/driver/verbs.h \
	src/agent/driver/verbs_errors.c \
	src/agent/driver/verbs_tools.c \
	src/agent/driver/verbs_usage.c \
	src/agent/driver/withheld.c src/agent/driver/withheld.h \
	src/agent/protocol/acp.c \
	src/agent/protocol/acp_calls.c src/agent/protocol/acp_calls.h \
	src/agent/protocol/claude.c \
	src/agent/protocol/codex.c \
	src/agent/protocol/form.c src/agent/protocol/form.h \
	src/agent/protocol/inquiry.c src/agent/protocol/inquiry.h \
	src/agent/protocol/protocol.c src/agent/protocol/protocol.h \
	src/agent/protocol/rpc.c src/agent/protocol/rpc.h \
	src/agent/protocol/settings.c src/agent/protocol/settings.h \
	src/agent/protocol/type.h \
	src/agent/schema/answer.c src/agent/schema/answer.h \
	src/agent/schema/arrays.c \
	src/agent/schema/checker.h \
	src/agent/schema/compile.c src/agent/schema/compile.h \
	src/agent/schema/constraint.c src/agent/schema/constraint.h \
	src/agent/schema/decimal.c src/agent/schema/decimal.h \
	src/agent/schema/keywords.c src/agent/schema/keywords.h \
	src/agent/schema/objects.c \
	src/agent/schema/pattern.c src/agent/schema/pattern.h \
	src/agent/schema/provider.c src/agent/schema/provider.h \
	src/agent/schema/references.c src/agent/schema/references.h \
	src/agent/schema/schema.c src/agent/schema/schema.h

drivers = \
	$(srcdir)/src/agent/cli/claude.yaml \
	$(srcdir)/src/agent/cli/codex.yaml \
	$(srcdir)/src/agent/cli/copilot.yaml \
	$(srcdir)/src/agent/cli/gemini.yaml \
	$(srcdir)/src/agent/cli/kilo.yaml \
	$(srcdir)/src/agent/cli/omp.yaml \
	$(srcdir)/src/agent/cli/opencode.yaml \
	$(srcdir)/src/agent/cli/pi.yaml \
	$(srcdir)/src/agent/cli/qwen.yaml \
	$(srcdir)/src/agent/cli/guard.ts \
	$(srcdir)/src/agent/cli/omp.ts \
	$(srcdir)/src/agent/cli/opencode.ts \
	$(srcdir)/src/agent/cli/opencode-acp.ts \
	$(srcdir)/src/agent/cli/pi.ts \
	$(srcdir)/src/agent/protocol/acp.yaml \
	$(srcdir)/src/agent/protocol/codex-app-server.yaml \
	$(srcdir)/src/agent/protocol/notes.yaml

nodist_liberrand_a_SOURCES += src/agent/driver_sources.c
CLEANFILES += src/agent/driver_sources.c
EXTRA_DIST += $(drivers) src/agent/cli/embed

src/agent/driver_sources.c: $(srcdir)/src/agent/cli/embed $(drivers)
	$(AM_V_GEN)$(MKDIR_P) src/agent && \
		$(SHELL) $(srcdir)/src/agent/cli/embed $(drivers) >$@.new && mv $@.new $@
