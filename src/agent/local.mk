liberrand_a_SOURCES += \
	src/agent/answer.c src/agent/answer.h \
	src/agent/command.c \
	src/agent/constraint.c src/agent/constraint.h \
	src/agent/definition.c src/agent/definition.h \
	src/agent/definitions.c \
	src/agent/diagnosis.c src/agent/diagnosis.h \
	src/agent/driver.c src/agent/driver.h \
	src/agent/engine.h \
	src/agent/events.c src/agent/events.h \
	src/agent/exact.c src/agent/exact.h \
	src/agent/frontmatter.c src/agent/frontmatter.h \
	src/agent/keywords.c src/agent/keywords.h \
	src/agent/meter.c src/agent/meter.h \
	src/agent/outline.c src/agent/outline.h \
	src/agent/path.c src/agent/path.h \
	src/agent/pattern.c src/agent/pattern.h \
	src/agent/rule.c src/agent/rule.h \
	src/agent/schema.c src/agent/schema.h \
	src/agent/sieve.c src/agent/sieve.h \
	src/agent/stream.c src/agent/stream.h \
	src/agent/template.c src/agent/template.h \
	src/agent/toolset.c src/agent/toolset.h

drivers = \
	$(srcdir)/src/agent/drivers/claude.yaml \
	$(srcdir)/src/agent/drivers/codex.yaml \
	$(srcdir)/src/agent/drivers/gemini.yaml \
	$(srcdir)/src/agent/drivers/omp.yaml \
	$(srcdir)/src/agent/drivers/opencode.yaml \
	$(srcdir)/src/agent/drivers/pi.yaml

nodist_liberrand_a_SOURCES += src/agent/driver_sources.c
CLEANFILES += src/agent/driver_sources.c
EXTRA_DIST += $(drivers) src/agent/drivers/embed

src/agent/driver_sources.c: $(srcdir)/src/agent/drivers/embed $(drivers)
	$(AM_V_GEN)$(MKDIR_P) src/agent && \
		$(SHELL) $(srcdir)/src/agent/drivers/embed $(drivers) >$@.new && mv $@.new $@
