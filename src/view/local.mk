liberrand_a_SOURCES += \
	src/view/event_line.c src/view/event_line.h \
	src/view/facts.c src/view/facts.h \
	src/view/json.c src/view/json.h \
	src/view/markdown.c src/view/markdown.h \
	src/view/markdown_history.c \
	src/view/markdown_jobs.c src/view/markdown_jobs.h \
	src/view/markdown_notice.c src/view/markdown_notice.h \
	src/view/markdown_question.c src/view/markdown_question.h \
	src/view/markdown_text.c src/view/markdown_text.h \
	src/view/phrase.c src/view/phrase.h \
	src/view/phrase_remarks.c \
	src/view/plain.c src/view/plain.h \
	src/view/question.c src/view/question.h \
	src/view/record.c src/view/record.h \
	src/view/room.c src/view/room.h \
	src/view/style.c src/view/style.h \
	src/view/table.c src/view/table.h \
	src/view/table_abridge.c src/view/table_abridge.h \
	src/view/table_jobs.c src/view/table_jobs.h \
	src/view/table_totals.c src/view/table_totals.h \
	src/view/transcript.c src/view/transcript.h \
	src/view/width.c src/view/width.h
