AM_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir)/src $(DEPS_CFLAGS)
AM_CFLAGS = -std=c11 -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla
ARFLAGS = cr
LDADD = liberrand.a $(DEPS_LIBS)

bin_PROGRAMS = errand
errand_SOURCES = src/main.c
errand_LDFLAGS = $(PROGRAM_LDFLAGS)
errand_LDADD = liberrand.a $(PROGRAM_LIBS)

noinst_LIBRARIES = liberrand.a
liberrand_a_SOURCES =
nodist_liberrand_a_SOURCES =
check_PROGRAMS =
dist_man_MANS =
EXTRA_DIST = src/README bootstrap .clang-format .clang-tidy
CLEANFILES =

include src/base/local.mk
include src/os/local.mk
include src/config/local.mk
include src/job/local.mk
include src/git/local.mk
include src/spool/local.mk
include src/agent/local.mk
include src/view/local.mk
include src/keeper/local.mk
include src/runner/local.mk
include src/caller/local.mk
include src/ops/local.mk
include src/delivery/local.mk
include src/parent/local.mk
include src/top/local.mk
include src/cli/local.mk
include src/cmd/local.mk
include completions/local.mk
include man/local.mk
include tests/local.mk

# Each C file is a target of its own, so that `make -j lint` spreads clang-tidy over the cores.
c_files = $(filter-out $(addprefix %/,$(nodist_liberrand_a_SOURCES)), \
	$(wildcard $(addprefix $(srcdir)/,src/*.[ch] src/*/*.[ch] src/*/*/*.[ch] tests/*/*.[ch])))
tidy_targets = $(patsubst $(srcdir)/%,tidy/%,$(filter %.c,$(c_files)))

.PHONY: lint lint-format lint-man lint-python lint-shell lint-tidy lint-typescript
lint: lint-format lint-man lint-python lint-shell lint-tidy lint-typescript

lint-format:
	$(AM_V_at)clang-format --dry-run --Werror $(c_files)

lint-man:
	$(AM_V_at)mandoc -T lint -W warning $(srcdir)/man/*.[1-8]

lint-python:
	$(AM_V_at)mypy --strict --cache-dir=/dev/null $(srcdir)/tests/*/*.py

lint-shell:
	$(AM_V_at)cd $(srcdir) && { \
		grep -rIlsE '^(#!.*[/ ](ba)?sh$$|# shellcheck shell=)' \
			bootstrap .ci completions src tests; \
		find tests -name '*.bats' -o -name '*.bash'; \
	} | sort -u | xargs shellcheck

# The checker, the linter and each CLI's types come from npm.
lint-typescript:
	$(AM_V_at)'$(tests_dir)/typescript/check' "$${XDG_CACHE_HOME:-$$HOME/.cache}/errand/typescript"

lint-tidy: $(tidy_targets)

tidy/%.c: $(srcdir)/%.c
	$(AM_V_at)clang-tidy --quiet $< -- $(DEFS) $(AM_CPPFLAGS) $(AM_CFLAGS) \
		-fno-caret-diagnostics
