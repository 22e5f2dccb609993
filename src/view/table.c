#include "view/table.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/memory.h"
#include "base/text.h"
#include "view/table_abridge.h"
#include "view/width.h"

enum {
	GAP = 2,
	NOTE_INDENT = 4,
	NARROWEST = 10, /* an elastic column is never cut to less than this */
	READABLE = 20,	/* a folding column is never cut to less than this */
	AMPLE = 64	/* a spare column goes if an elastic one would be cut to less than this */
};

struct cell {
	size_t offset, length; /* within the table's text */
	size_t width;
	enum colour colour;
};

struct note {
	size_t row;
	struct cell cell;
};

struct table {
	const struct column *columns;
	size_t column_count;
	bool has_title;
	size_t *widths; /* 0 for a column that is left out */
	size_t folded;	/* the column whose cells go under their rows; 0 for none */

	struct buffer text;
	struct cell *cells; /* the headings are the first row */
	size_t cell_count;
	struct note *notes;
	size_t note_count;
};

static struct cell store(struct table *table, enum colour colour, const char *text)
{
	struct cell cell = { .offset = table->text.length, .colour = colour };
	size_t ascii = 0;

	if (!text)
		return cell;

	/* Most cells are printable ASCII throughout, which needs no cleaning and no measuring. */
	while (text[ascii] >= ' ' && text[ascii] <= '~')
		ascii++;
	buffer_add(&table->text, text, ascii);
	text_add_clean(&table->text, text + ascii, strlen(text + ascii), false);
	cell.length = table->text.length - cell.offset;
	cell.width = ascii +
		     width_of(buffer_text(&table->text) + cell.offset + ascii, cell.length - ascii);
	return cell;
}

struct table *table_new(const struct column *columns, size_t count)
{
	struct table *table = xcalloc(1, sizeof(*table));

	table->columns = columns;
	table->column_count = count;
	table->widths = xcalloc(count, sizeof(*table->widths));
	for (size_t i = 0; i < count; i++) {
		table_add(table, COLOUR_BOLD, columns[i].heading);
		table->has_title = table->has_title || columns[i].title;
	}
	return table;
}

void table_add(struct table *table, enum colour colour, const char *text)
{
	*APPEND(table->cells, table->cell_count) = store(table, colour, text);
}

void table_move(struct table *table, enum colour colour, struct buffer *cell)
{
	table_add(table, colour, cell->data);
	buffer_truncate(cell, 0);
}

void table_note(struct table *table, enum colour colour, const char *text)
{
	*APPEND(table->notes, table->note_count) = (struct note){
		.row = (table->cell_count - 1) / table->column_count,
		.cell = store(table, colour, text),
	};
}

static void measure(struct table *table)
{
	size_t count = table->column_count;

	for (size_t column = 0; column < count; column++) {
		size_t width = 0, heading = table->cells[column].width;

		for (size_t i = count + column; i < table->cell_count; i += count)
			if (table->cells[i].width > width)
				width = table->cells[i].width;
		if (width > 0 || !table->columns[column].optional)
			table->widths[column] = width > heading ? width : heading;
	}
}

/* The width of a column if no elastic one is wider than `cap`. Beside a title they get half. */
static size_t capped_width(const struct table *table, size_t column, size_t cap)
{
	if (table->has_title && !table->columns[column].title)
		cap = cap / 2 > NARROWEST ? cap / 2 : NARROWEST;
	return table->columns[column].elastic && table->widths[column] > cap
		       ? cap
		       : table->widths[column];
}

/* The width of a row if no elastic column were wider than `cap`. */
static size_t row_width(const struct table *table, size_t cap)
{
	size_t total = 0;

	for (size_t i = 0; i < table->column_count; i++) {
		size_t width = capped_width(table, i, cap);

		if (width > 0)
			total += width + (total ? GAP : 0);
	}
	return total;
}

/* Folds the column unless the row fits with that column whole, or at least readable. */
static void fold_if_cramped(struct table *table, size_t column, size_t columns)
{
	size_t wanted = MAX(MIN(table->widths[column], READABLE), NARROWEST);

	if (row_width(table, table->has_title ? 2 * wanted : wanted) > columns) {
		table->widths[column] = 0;
		table->folded = column;
	}
}

/*
 * A minor column stays if the row fits when elastic columns are cut to this width. Beside a title
 * it needs more, since one readable title says more than two stubs.
 */
static size_t least_cap(const struct table *table, size_t column)
{
	return table->has_title && table->columns[column].elastic ? 2 * NARROWEST : NARROWEST;
}

/*
 * Drops spare columns, folds, drops minor columns, and then cuts the widest elastic ones. Columns
 * are dropped from the right. If the table is still too wide, its lines wrap.
 */
static void fit(struct table *table, size_t columns)
{
	size_t cap = 2 * columns;

	for (size_t i = table->column_count; i-- > 0;)
		if (table->columns[i].spare && row_width(table, AMPLE) > columns)
			table->widths[i] = 0;
	for (size_t i = table->column_count; i-- > 0;)
		if (table->columns[i].folding)
			fold_if_cramped(table, i, columns);
	for (size_t i = table->column_count; i-- > 0;)
		if (table->columns[i].minor && row_width(table, least_cap(table, i)) > columns)
			table->widths[i] = 0;
	while (cap > NARROWEST && row_width(table, cap) > columns)
		cap--;
	for (size_t i = 0; i < table->column_count; i++)
		table->widths[i] = capped_width(table, i, cap);
}

static void abridge_column(struct table *table, size_t column)
{
	size_t stride = table->column_count, rows = table->cell_count / stride - 1;
	struct cell *cells = &table->cells[stride + column];
	struct abridged *titles = xcalloc(rows, sizeof(*titles));
	struct buffer title = { 0 };

	/* The titles point into a copy, since storing a cell can move the table's text. */
	char *text = xstrdup(buffer_text(&table->text));

	for (size_t row = 0; row < rows; row++)
		titles[row] = (struct abridged){ .text = text + cells[row * stride].offset,
						 .length = cells[row * stride].length };
	abridge_titles(titles, rows, table->widths[column]);
	for (size_t row = 0; row < rows; row++) {
		struct cell *cell = &cells[row * stride];

		if (cell->width <= table->widths[column])
			continue;
		buffer_truncate(&title, 0);
		abridge_add(&title, &titles[row]);
		*cell = store(table, cell->colour, title.data);
	}
	buffer_free(&title);
	free(titles);
	free(text);
}

/* Appends the cell, cut to `room` columns. Returns the width appended. */
static size_t add_cell(const struct table *table, struct buffer *out, const struct style *style,
		       const struct cell *cell, size_t room)
{
	const char *text = buffer_text(&table->text) + cell->offset;
	struct buffer cut = { 0 };

	if (cell->width <= room) {
		style_add(out, style, cell->colour, text, cell->length);
		return cell->width;
	}

	size_t width = width_add(&cut, text, cell->length, room);

	style_add(out, style, cell->colour, cut.data, cut.length);
	buffer_free(&cut);
	return width;
}

static void add_blanks(struct buffer *out, size_t count)
{
	memset(buffer_reserve(out, count), ' ', count);
	buffer_truncate(out, out->length + count);
}

static void add_row(const struct table *table, struct buffer *out, const struct style *style,
		    const struct cell *cells)
{
	size_t reached = 0, start = 0;

	for (size_t i = 0; i < table->column_count; i++) {
		size_t room = table->widths[i], at = start;

		if (room == 0)
			continue;
		start += room + GAP;
		if (cells[i].length == 0)
			continue;
		if (table->columns[i].right && cells[i].width < room)
			at += room - cells[i].width;
		add_blanks(out, at - reached);
		reached = at + add_cell(table, out, style, &cells[i], room);
	}
	buffer_add_char(out, '\n');
}

static void add_note(const struct table *table, struct buffer *out, const struct style *style,
		     const struct cell *cell)
{
	add_blanks(out, NOTE_INDENT);
	add_cell(table, out, style, cell,
		 style->columns > NOTE_INDENT ? (size_t)style->columns - NOTE_INDENT : SIZE_MAX);
	buffer_add_char(out, '\n');
}

/* A dim cell that repeats the one above gets no line, or a long queue would take two a job. */
static bool deserves_line(const struct table *table, const struct cell *cell)
{
	const struct cell *above = cell - table->column_count;
	const char *text = buffer_text(&table->text);

	return cell->length > 0 &&
	       (cell->colour != COLOUR_DIM || cell->length != above->length ||
		memcmp(text + cell->offset, text + above->offset, cell->length) != 0);
}

static void add_rows(const struct table *table, struct buffer *out, const struct style *style)
{
	size_t note = 0;

	for (size_t row = 0; row * table->column_count < table->cell_count; row++) {
		const struct cell *cells = &table->cells[row * table->column_count];

		add_row(table, out, style, cells);
		if (table->folded && row > 0 && deserves_line(table, &cells[table->folded]))
			add_note(table, out, style, &cells[table->folded]);
		for (; note < table->note_count && table->notes[note].row == row; note++)
			add_note(table, out, style, &table->notes[note].cell);
	}
}

void table_finish(struct table *table, struct buffer *out, const struct style *style)
{
	if (table->cell_count > table->column_count) {
		while (table->cell_count % table->column_count)
			table_add(table, COLOUR_NONE, NULL);
		measure(table);
		if (style->columns > 0)
			fit(table, (size_t)style->columns);
		for (size_t i = 0; i < table->column_count && style->columns > 0; i++)
			if (table->has_title && table->columns[i].elastic && table->widths[i])
				abridge_column(table, i);
		add_rows(table, out, style);
	}
	buffer_free(&table->text);
	free(table->cells);
	free(table->notes);
	free(table->widths);
	free(table);
}
