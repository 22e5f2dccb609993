check_PROGRAMS += tests/bin/unit
tests_bin_unit_SOURCES = tests/unit/check.c tests/unit/check.h
tests_bin_unit_SOURCES += tests/unit/text.c
tests_bin_unit_SOURCES += tests/unit/sample.h tests/unit/view_json.c
tests_bin_unit_SOURCES += tests/unit/view_markdown.c tests/unit/view_plain.c
tests_bin_unit_SOURCES += tests/unit/view_transcript.c
