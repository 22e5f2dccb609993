AM_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir)/src $(DEPS_CFLAGS)
AM_CFLAGS = -std=c11 -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla
ARFLAGS = cr
LDADD = liberrand.a $(DEPS_LIBS)

bin_PROGRAMS = errand
errand_SOURCES = src/main.c

noinst_LIBRARIES = liberrand.a
liberrand_a_SOURCES =
nodist_liberrand_a_SOURCES =
check_PROGRAMS =
dist_man_MANS =
EXTRA_DIST =
CLEANFILES =

include src/base/local.mk
include src/job/local.mk
include src/spool/local.mk
include src/agent/local.mk
include src/view/local.mk
include src/keeper/local.mk
include src/runner/local.mk
include src/ops/local.mk
include src/cmd/local.mk
include man/local.mk
include tests/local.mk
