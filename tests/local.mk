check_PROGRAMS += tests/bin/unit
tests_bin_unit_SOURCES = tests/unit/check.c tests/unit/check.h
tests_bin_unit_SOURCES += tests/unit/text.c
