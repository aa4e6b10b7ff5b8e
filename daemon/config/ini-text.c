// SPDX-License-Identifier: MIT
/*
 * Distributions build inih with 200-byte lines, and it takes an indented key for more of the last
 * value, knows neither quotes nor '#' after a value, and reports no line numbers or empty sections.
 * So it is fed only the head of each line, "[heading]" or "key =", and values are read here.
 */
#include "daemon/config/ini-text.h"

#include <ctype.h>
#include <errno.h>
#include <ini.h>
#include <string.h>

#include "common/cleanup.h"

#define LONGEST_HEADING 49 /* inih silently cuts longer ones */
#define LONGEST_KEY 100
#define COMMENT_MARKS ";#"
#define NUMBER_CHARACTERS "0123456789+-.eE \t,;[]()"

struct cursor {
	const char *at, *end;
	unsigned line;
};

struct parser {
	struct cursor cursor;
	unsigned entry_line;
	int err;
	bool in_heading; /* inih has just been given one */
	bool unanswered; /* inih has a line for which it has yet to call back */
	char line[INI_MAX_LINE_BYTES + 1];
	char value[INI_MAX_LINE_BYTES + 1], uncut[INI_MAX_LINE_BYTES + 1];
	char *rest; /* of @line, after its head */

	ini_entry_handler *handler;
	void *context;
	struct camring_error *error;
};

struct quotes {
	const char *open, *close;
};

static const struct quotes all_quotes[] = {
	{ "\"", "\"" }, { "'", "'" }, { "\u201c", "\u201d" }, { "\u2018", "\u2019" }
};

/* Text from a web page brings no-break and zero-width spaces; the last is also the BOM. */
static const char *const blanks[] = { " ", "\t", "\f", "\u00a0", "\u200b", "\ufeff" };

static size_t match(const char *text, const char *start)
{
	return strncmp(text, start, strlen(start)) == 0 ? strlen(start) : 0;
}

static size_t blank_length(const char *text)
{
	size_t length = 0;

	for (size_t i = 0; i < ARRAY_SIZE(blanks) && !length; i++)
		length = match(text, blanks[i]);
	return length;
}

static char *skip_blanks(char *text)
{
	for (size_t length; (length = blank_length(text));)
		text += length;
	return text;
}

static bool is_comment_or_end(const char *text)
{
	return !*text || strchr(COMMENT_MARKS, *text);
}

static void trim_end(char *text)
{
	char *end = text;

	while (*(text = skip_blanks(text)))
		end = ++text;
	*end = '\0';
}

/* Makes each run of blanks one space, and drops those at the ends. */
static void squeeze_blanks(char *text)
{
	char *to = text;

	for (char *from = skip_blanks(text); *from;) {
		char *word = skip_blanks(from);

		if (word > from && *word)
			*to++ = ' ';
		if (*word)
			*to++ = *word++;
		from = word;
	}
	*to = '\0';
}

/* Returns 1 with the next line in parser->line, 0 at the end, or -EINVAL. */
static int read_line(struct parser *parser)
{
	struct cursor *cursor = &parser->cursor;
	const char *start = cursor->at, *stop = start;

	if (start == cursor->end)
		return 0;
	while (stop < cursor->end && *stop != '\n' && *stop != '\r')
		stop++;
	cursor->line++;
	cursor->at = stop + (stop < cursor->end);
	if (cursor->at < cursor->end && *stop == '\r' && *cursor->at == '\n')
		cursor->at++;

	size_t length = (size_t)(stop - start);

	if (memchr(start, '\0', length))
		return error_set(parser->error, -EINVAL,
				 "this is UTF-16 or not text at all; save the file as UTF-8");
	if (length > INI_MAX_LINE_BYTES)
		return error_set(parser->error, -EINVAL, "a line takes at most %d bytes",
				 INI_MAX_LINE_BYTES);
	memcpy(parser->line, start, length);
	parser->line[length] = '\0';
	return 1;
}

/* Skips blank lines and comments. Returns as read_line(), with the line's first word in @text. */
static int read_content(struct parser *parser, char **text)
{
	int found;

	while ((found = read_line(parser)) > 0 &&
	       is_comment_or_end(*text = skip_blanks(parser->line)))
		;
	return found;
}

static int bracket_step(char letter)
{
	return (letter == '[' || letter == '(') - (letter == ']' || letter == ')');
}

static int open_brackets(const char *text)
{
	int depth = 0;

	for (; *text; text++)
		depth += bracket_step(*text);
	return depth;
}

/*
 * Where the comment starts, or the end. Its mark follows a blank. Inside brackets, a semicolon with
 * only numbers after it parts the rows of a matrix.
 */
static char *find_comment(char *text, int depth)
{
	const char *numbers_end = text;

	for (char *at = text;; at++) {
		char *word = skip_blanks(at);
		bool after_blank = word > at || at == text;

		at = word;
		if (!*at)
			return at;
		depth += bracket_step(*at);
		if (!after_blank || !is_comment_or_end(at))
			continue;
		if (numbers_end <= at)
			numbers_end = at + strspn(at, NUMBER_CHARACTERS);
		if (*at == '#' || depth <= 0 || !is_comment_or_end(numbers_end))
			return at;
	}
}

/* Takes the value if it is all in quotes. It may hold quotes, so there are no escapes. */
static int take_quoted(struct parser *parser, char *text, const struct quotes *quotes,
		       struct ini_entry *entry)
{
	char *inside = text + strlen(quotes->open), *close = strstr(inside, quotes->close);

	if (!close)
		return error_set(parser->error, -EINVAL,
				 "the quote that starts the value of %s is never closed",
				 entry->key);
	while (close && !is_comment_or_end(skip_blanks(close + strlen(quotes->close))))
		close = strstr(close + 1, quotes->close);
	if (close) {
		*close = '\0';
		entry->value = inside;
		entry->quoted = true;
	}
	return 0;
}

/* No key or heading looks like this. */
static bool looks_like_numbers(const char *text)
{
	text += strspn(text, "[( \t");
	return !*text || strchr("0123456789+-.,])", *text);
}

/* A pasted list may have a label before it: "np.array([", "data: [", "k:". */
static bool starts_list(const char *value)
{
	const char *bracket = strchr(value, '[');

	if (looks_like_numbers(value) || value[strlen(value) - 1] == ':')
		return true;
	return bracket && looks_like_numbers(bracket) && open_brackets(value) > 0;
}

/* Appends the following lines of numbers to parser->value. */
static int take_more_rows(struct parser *parser, const char *key)
{
	size_t length = strlen(parser->value);
	int depth = open_brackets(parser->value);
	struct cursor before = parser->cursor;
	char *row;

	for (; read_content(parser, &row) > 0 && looks_like_numbers(row); before = parser->cursor) {
		*find_comment(row, depth) = '\0';
		squeeze_blanks(row);
		row += match(row, "- "); /* an item of a YAML list */
		if (length + 1 + strlen(row) > INI_MAX_LINE_BYTES)
			return error_set(parser->error, -EINVAL,
					 "the value of %s is longer than %d bytes", key,
					 INI_MAX_LINE_BYTES);
		length += (size_t)sprintf(parser->value + length, "%s%s", length ? " " : "", row);
		depth += open_brackets(row);
	}
	parser->cursor = before;
	if (depth > 0)
		return error_set(parser->error, -EINVAL,
				 "a bracket in the value of %s is never closed; close it, or put "
				 "text in quotes",
				 key);
	return 0;
}

/* As in "#ff8000". */
static bool looks_like_color(const char *comment)
{
	size_t digits = strspn(comment + 1, "0123456789abcdefABCDEF");

	return (digits == 6 || digits == 8) && !isalnum((unsigned char)comment[1 + digits]);
}

/* In words for display, "Lot #A12" and "Station # 4" are as likely as a comment. */
static bool may_be_value(const char *key, const char *comment)
{
	if (*comment != '#')
		return false;

	bool apart = isblank((unsigned char)comment[1]);

	if (strcasecmp(key, "text") == 0)
		return !apart || isdigit((unsigned char)comment[1 + strspn(comment + 1, " \t")]);
	return isdigit((unsigned char)comment[1]) || looks_like_color(comment);
}

static int take_value(struct parser *parser, struct ini_entry *entry)
{
	char *text = skip_blanks(parser->rest);

	for (size_t i = 0; i < ARRAY_SIZE(all_quotes); i++) {
		int err = match(text, all_quotes[i].open)
				  ? take_quoted(parser, text, &all_quotes[i], entry)
				  : 0;

		if (err < 0 || entry->quoted)
			return err;
	}

	const char *comment = find_comment(text, 0);

	snprintf(parser->value, sizeof(parser->value), "%.*s", (int)(comment - text), text);
	trim_end(parser->value);
	entry->value = parser->value;
	if (may_be_value(entry->key, comment))
		entry->uncut = memcpy(parser->uncut, text, strlen(text) + 1);
	return starts_list(parser->value) ? take_more_rows(parser, entry->key) : 0;
}

static int feed_heading(struct parser *parser, char *text, char *head, size_t room)
{
	char *close = strchr(text, ']');

	if (!close || !is_comment_or_end(skip_blanks(close + 1)))
		return error_set(parser->error, -EINVAL,
				 "a heading stands alone on its line, between [ and ]");
	*close = '\0';
	squeeze_blanks(text + 1);
	if (strlen(text + 1) > LONGEST_HEADING)
		return error_set(parser->error, -EINVAL,
				 "a heading takes at most %d characters; shorten the name",
				 LONGEST_HEADING);
	snprintf(head, room, "%s]", text);
	parser->in_heading = true;
	return 0;
}

static int feed_key(struct parser *parser, char *text, char *head, size_t room)
{
	size_t length = strcspn(text, "=:");

	if (!text[length] || length == 0)
		return error_set(parser->error, -EINVAL,
				 "'%.60s' is not KEY = VALUE, a [heading] or a comment", text);
	text[length] = '\0';
	parser->rest = text + length + 1;
	squeeze_blanks(text);
	snprintf(head, room, "%.*s =", LONGEST_KEY, text);
	parser->unanswered = true;
	return 0;
}

static char *feed_inih(char *head, int room, void *context)
{
	struct parser *parser = context;
	char *text;

	if (parser->err < 0 || parser->unanswered)
		return NULL;
	if (parser->in_heading) {
		/* An empty key makes inih tell us of the section, even if that has no other. */
		snprintf(head, (size_t)room, "=");
		parser->unanswered = true;
		return head;
	}

	int found = read_content(parser, &text);

	parser->entry_line = parser->cursor.line;
	if (found > 0)
		parser->err = (*text == '[' ? feed_heading : feed_key)(parser, text, head, room);
	else
		parser->err = found;
	return found > 0 && parser->err == 0 ? head : NULL;
}

static int hear_inih(void *context, const char *heading, const char *key,
		     [[maybe_unused]] const char *value)
{
	struct parser *parser = context;
	struct ini_entry entry = { .line = parser->entry_line, .key = key };

	parser->unanswered = false;
	if (CAMRING_TAKE(parser->in_heading, false))
		entry.heading = heading;
	else
		parser->err = take_value(parser, &entry);
	if (parser->err == 0)
		parser->err = parser->handler(parser->context, &entry, parser->error);
	return parser->err == 0;
}

int ini_text_parse(const char *text, size_t size, ini_entry_handler *handler, void *context,
		   unsigned *line, struct camring_error *error)
{
	CAMRING_AUTO_FREE struct parser *parser = calloc(1, sizeof(*parser));

	*line = 0;
	if (!parser)
		return error_set(error, -ENOMEM, "out of memory");
	parser->cursor = (struct cursor){ text, text + size };
	parser->handler = handler;
	parser->context = context;
	parser->error = error;

	int refused = ini_parse_stream(feed_inih, parser, hear_inih, parser);

	*line = parser->entry_line;
	if (refused && parser->err == 0)
		return error_set(error, -EINVAL,
				 "this line is not KEY = VALUE, a [heading] or a comment");
	return parser->err;
}
