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

# Loading shared libraries is much of what a short command costs. The C library stays shared. An
# archive is tried whole, since any one member may be unfit for a position-independent program.
AS_IF([test "$enable_static_libs" != no], [
	shared_libs=`$PKG_CONFIG --static --libs "$modules"`
	saved_libs=$LIBS
	DEPS_LIBS=
	for flag in $shared_libs; do
		AS_CASE([$flag], [-lc|-ldl|-lm|-lpthread|-lrt], [], [-l*], [
			archive=lib${flag@%:@-l}.a
			AC_MSG_CHECKING([for $archive])
			LIBS="-Wl,--whole-archive -l:$archive -Wl,--no-whole-archive $shared_libs"
			AC_LINK_IFELSE([AC_LANG_PROGRAM()],
				[AC_MSG_RESULT([yes]); flag=-l:$archive], [AC_MSG_RESULT([no])])
		])
		DEPS_LIBS="$DEPS_LIBS $flag"
	done
	LIBS=$saved_libs
])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
