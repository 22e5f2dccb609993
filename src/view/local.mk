liberrand_a_SOURCES += \
	src/view/json.h \
	src/view/markdown.h \
	src/view/plain.h \
	src/view/style.h \
	src/view/table.h \
	src/view/transcript.h
