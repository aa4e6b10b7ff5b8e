/* SPDX-License-Identifier: MIT */
/* From UTF-8 to a drawing's marks. */
#pragma once

#include "draw/drawing.h"

struct typesetter;

void typesetter_free(struct typesetter *typesetter);

/* The size of the text's box. It caches the glyphs, and fails as camring_drawing_text() does. */
int text_measure(struct camring_drawing *drawing, const char *text,
		 const struct camring_text_style *style, struct size *size,
		 struct camring_error *error);
