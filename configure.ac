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

PKG_CHECK_MODULES([DEPS], [libbsd inih yaml-0.1 json-c >= 0.15 libpcre2-8 >= 10.33])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
