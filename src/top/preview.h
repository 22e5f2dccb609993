/* The end of what a job has to show, as the rows of a screen. It consumes nothing. */
#ifndef TOP_PREVIEW_H
#define TOP_PREVIEW_H

#include "base/text.h"
#include "job/job.h"
#include "spool/spool.h"
#include "top/diff_page.h"
#include "view/style.h"

enum page {
	PAGE_OUTPUT, /* of its last attempt: a transcript, else stdout, else stderr */
	PAGE_STDERR,
	PAGE_RECORD,

	/* Each of these has a key of its own; Tab goes through the pages above. */
	PAGE_DIFF,
	PAGE_QUESTION,
	PAGE_COUNT
};

extern const char *const page_names[PAGE_COUNT];

/* Zeroed, it is empty. */
struct preview {
	struct list rows;
	struct short_text source; /* names what the rows were made from */
	struct diff_page diff;
};

/* Costs little if nothing has changed. */
void preview_take(struct preview *preview, const struct spool *spool, const struct job *job,
		  enum page page, const struct style *style);
void preview_free(struct preview *preview);

#endif
