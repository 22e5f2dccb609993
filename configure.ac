AC_PREREQ([2.69])
AC_INIT([errand], [0.1.0])
AC_CONFIG_SRCDIR([src/main.c])
AC_CONFIG_AUX_DIR([build-aux])
AM_INIT_AUTOMAKE([foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
AM_PROG_AR
AC_PROG_RANLIB
AC_SYS_LARGEFILE

modules='libbsd inih yaml-0.1 json-c >= 0.15 libpcre2-8 >= 10.33 ncursesw'
PKG_CHECK_MODULES([DEPS], [$modules])

AC_ARG_ENABLE([static-libs],
	[AS_HELP_STRING([--disable-static-libs],
		[link with shared libraries even where archives exist])])

# Loading shared libraries, the C library among them, is a third of what a short command costs.
# The probe needs each archive and its own code to be position-independent. It is run, since with a
# sanitizer it may link and then fail.
PROGRAM_LIBS=$DEPS_LIBS
AS_IF([test "$enable_static_libs" != no], [
	AC_MSG_CHECKING([whether errand can be linked statically])
	saved_libs=$LIBS
	static_libs=`$PKG_CONFIG --static --libs "$modules"`
	LIBS="$static_libs $LIBS"
	saved_ldflags=$LDFLAGS
	LDFLAGS="$LDFLAGS -static-pie"
	AC_RUN_IFELSE([AC_LANG_PROGRAM([[
		typedef int function(const char *);
		function strtonum, ini_parse, yaml_parser_parse, json_tokener_new, pcre2_match_8, initscr;
		volatile int never;
	]], [[
		return never && strtonum("") + ini_parse("") + yaml_parser_parse("") +
			json_tokener_new("") + pcre2_match_8("") + initscr("");
	]])], [static=yes PROGRAM_LDFLAGS=-static-pie PROGRAM_LIBS=$static_libs],
		[static=no], [static=no])
	AC_MSG_RESULT([$static])
	LIBS=$saved_libs
	LDFLAGS=$saved_ldflags
])
AC_SUBST([PROGRAM_LDFLAGS])
AC_SUBST([PROGRAM_LIBS])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
