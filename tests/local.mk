check_PROGRAMS += tests/bin/unit
tests_bin_unit_SOURCES = tests/unit/check.c tests/unit/check.h
tests_bin_unit_SOURCES += tests/unit/scratch.c tests/unit/scratch.h
tests_bin_unit_SOURCES += tests/unit/definition.c tests/unit/schema.c tests/unit/toml.c
tests_bin_unit_SOURCES += tests/unit/settings.c tests/unit/units.c
EXTRA_DIST += tests/inputs
tests_bin_unit_SOURCES += tests/unit/job.c tests/unit/text.c
tests_bin_unit_SOURCES += tests/unit/record.c tests/unit/endings.c
tests_bin_unit_SOURCES += tests/unit/pool.c tests/unit/resources.c tests/unit/throttle.c
tests_bin_unit_SOURCES += tests/unit/sample.h tests/unit/view_json.c
tests_bin_unit_SOURCES += tests/unit/view_markdown.c tests/unit/view_plain.c
tests_bin_unit_SOURCES += tests/unit/view_plain_titles.c tests/unit/view_transcript.c
tests_bin_unit_SOURCES += tests/unit/driver.c tests/unit/stream.c tests/unit/json_filter.c
tests_bin_unit_SOURCES += tests/unit/mcp.c tests/unit/parent.c tests/unit/slurm.c
EXTRA_DIST += tests/agents/recordings tests/agents/with-agent-env
EXTRA_DIST += tests/agents/install-agents tests/agents/mock_model.py

EXTRA_DIST += $(filter-out %/bin %/unit %/local.mk,$(wildcard $(srcdir)/tests/*))

dist-hook:
	find $(distdir) -name __pycache__ -prune -exec rm -r {} +

tests_dir = $(abs_srcdir)/tests
run_tests = env BUILD_DIR='$(abs_builddir)' '$(tests_dir)/run'
agents_dir = $${XDG_CACHE_HOME:-$$HOME/.cache}/errand/agents

check-local: errand$(EXEEXT) $(check_PROGRAMS) $(check_DATA)
	$(AM_V_at)$(run_tests) tests/bin/unit '$(tests_dir)'/*.bats

.PHONY: check-agents check-slurm check-upgrade

# The released program, replaced by this one; needs the repository's history.
check-upgrade: errand$(EXEEXT) $(check_PROGRAMS) $(check_DATA)
	$(AM_V_at)BUILD_DIR='$(abs_builddir)' '$(tests_dir)/upgrade/run'

# The real CLIs, against a mock model. Installing them needs npm and the network.
# OMP=1 adds omp, which is 1.3 GB.
agent_clis = claude codex opencode gemini pi qwen copilot kilo mcp-sdk $(if $(OMP),omp)
agent_tests = $(filter-out $(if $(OMP),,%/omp.bats),$(wildcard $(tests_dir)/agents/*.bats))
check-agents: errand$(EXEEXT)
	'$(tests_dir)/agents/install-agents' "$(agents_dir)" $(agent_clis)
	$(AM_V_at)AGENT_PATH="$(agents_dir)/bin:$$PATH" $(run_tests) \
		--within '$(tests_dir)/agents/with-agent-env' $(agent_tests)

# A throwaway cluster, and one real CLI; needs root, npm and the network.
check-slurm: errand$(EXEEXT)
	'$(tests_dir)/agents/install-agents' "$(agents_dir)" claude
	$(AM_V_at)AGENT_PATH="$(agents_dir)/bin:$$PATH" $(run_tests) \
		--within '$(tests_dir)/slurm/with-slurm' '$(tests_dir)'/slurm/*.bats

# The installed program runs a job with no help from the source or build tree.
installcheck-local:
	scratch=$$(mktemp -d) && cd "$$scratch" && trap 'rm -rf "$$scratch"' EXIT && \
		errand() { env -i PATH="$$PATH" HOME="$$scratch" ERRAND_OWNER= \
			'$(DESTDIR)$(bindir)/errand' "$$@"; } && \
		answer=$$(errand run -w -- echo hello) && errand shutdown && test "$$answer" = hello

# The released program, built as this one is. It needs the repository's history, and without that
# the benchmarks and the chaos run go on, and leave out what they would have done with it.
tests/bin/release/errand: tests/build-release
	-$(AM_V_GEN)'$(tests_dir)/build-release' $(@D)/source CC='$(CC)' CFLAGS='$(CFLAGS)' && \
		cp $(@D)/source/errand $@
	$(AM_V_at)rm -rf $(@D)/source

# Ratios to other job queues and to the released program, in one run. It takes about ten minutes,
# and wants an idle machine. PARTS names some of tests/benchmarks.
.PHONY: bench
bench: errand$(EXEEXT) tests/bin/release/errand
	$(AM_V_at)BUILD_DIR='$(abs_builddir)' '$(tests_dir)/bench' $(PARTS)

# Nothing can be preloaded into a static program, so faults go into the same objects linked anew.
check_PROGRAMS += tests/bin/shimmed/errand
tests_bin_shimmed_errand_SOURCES = $(errand_SOURCES)

# The sanitizers' runtime must not come into the jobs that inherit it, so it has flags of its own.
check_DATA = tests/bin/shim.so
CLEANFILES += tests/bin/shim.so
tests/bin/shim.so: tests/proof/shim.c
	$(AM_V_CCLD)$(MKDIR_P) $(@D) && \
		$(CC) $(DEFS) -D_GNU_SOURCE $(AM_CFLAGS) -O1 -g -fPIC -shared -o $@ $< -ldl

leak_guard = $(if $(findstring sanitize=address,$(CFLAGS)),tests/sanitizer/leaks.$(OBJEXT))
EXTRA_errand_SOURCES = tests/sanitizer/leaks.c
errand_LDADD += $(leak_guard)
tests_bin_shimmed_errand_LDADD = $(leak_guard) $(LDADD)

.PHONY: check-chaos
check-chaos: errand$(EXEEXT) tests/bin/shimmed/errand$(EXEEXT) $(check_DATA) tests/bin/release/errand
	env BUILD_DIR='$(abs_builddir)' python3 -B '$(tests_dir)/proof/steps.py'
	env BUILD_DIR='$(abs_builddir)' python3 -B '$(tests_dir)/proof/chaos.py' 2000

# Built apart, with clang. An object follows the ordinary one, whose headers make knows.
FUZZ_CC = clang
fuzz_flags = -O1 -g -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all
fuzz_compile = $(FUZZ_CC) $(DEFS) $(AM_CPPFLAGS) $(AM_CFLAGS) $(fuzz_flags)
fuzz_objects = $(addprefix tests/bin/fuzz/,$(liberrand_a_OBJECTS))
fuzz_targets = definition driver events mcp protocol record reset_time schema settings toml units
fuzz_programs = $(addprefix tests/bin/fuzz/,$(fuzz_targets))

$(fuzz_objects): tests/bin/fuzz/%.o: %.c %.o
	$(AM_V_CC)$(MKDIR_P) $(@D) && $(fuzz_compile) -c -o $@ $<

$(fuzz_programs): tests/bin/fuzz/%: tests/fuzz/%.c tests/fuzz/fuzz.c tests/fuzz/fuzz.h $(fuzz_objects)
	$(AM_V_CCLD)$(fuzz_compile) -o $@ $(filter-out %.h,$^) $(DEPS_LIBS)

clean-local:
	rm -rf tests/bin/fuzz tests/bin/release

.PHONY: check-fuzz
check-fuzz: $(fuzz_programs)
	$(AM_V_at)'$(tests_dir)/fuzz/run' $(fuzz_programs)
