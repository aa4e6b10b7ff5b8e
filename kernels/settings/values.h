/* SPDX-License-Identifier: MIT */
/* Parsers for the kinds of value that settings share. Numbers are decimal in every locale. */
#pragma once

#include "common/geometry.h"
#include "settings/setting.h"

struct size {
	uint32_t width, height;
};

#define MAX_NUMBERS 16

struct numbers {
	uint32_t count; /* 0 until set */
	double at[MAX_NUMBERS];
};

/* Entry @index of a list that may be unset, or hold one number for all. */
static inline double number_or(const struct numbers *numbers, unsigned index, double unset)
{
	return numbers->count ? numbers->at[MIN(index, numbers->count - 1)] : unset;
}

/*
 * Reads finite numbers set apart by commas, semicolons or spaces, with any brackets, as people
 * type them and as NumPy and YAML print them.
 */
bool numbers_read(const char *text, struct numbers *numbers);

#define LIST_OF(count) (1u << (count))

/* @counts has bit N set if a list of N is fine. Each number lies between .min and .max. */
bool parse_list(const struct setting *setting, const char *text, uint32_t counts,
		struct numbers *field);

/* For .parse, with the type of the field. */
bool parse_choice(const struct setting *setting, const char *text, void *field); /* an enum */
bool parse_bool(const struct setting *setting, const char *text, void *field);	 /* bool */
bool parse_count(const struct setting *setting, const char *text, void *field);	 /* uint32_t */
bool parse_real(const struct setting *setting, const char *text, void *field);	 /* double */
bool parse_size(const struct setting *setting, const char *text, void *field);	 /* struct size */
bool parse_text(const struct setting *setting, const char *text, void *field);	 /* char[.max] */
/* X,Y,WxH or X,Y,W,H, with X and Y from .min. */
bool parse_rectangle(const struct setting *setting, const char *text, void *field);
