/* SPDX-License-Identifier: MIT */
/* Privacy masks: parts of the input that turn black before anything else reads it. */
#pragma once

#include "engine.h"

/* -EINVAL: one reaches past the frame, which may then not be the frame that it was meant for. */
int masks_check(const struct input_settings *input, struct camring_error *error);

/* For a stream that would pass a camera's MJPEG bytes on. -EINVAL if there is a mask. */
int masks_check_compressed(const struct input_settings *input, struct camring_error *error);

/* What turns black: the masks, grown outwards over shared chroma, Bayer tiles and packed groups. */
struct masks masks_extents(const struct input_settings *input);

/* In place, in host memory. @input is one that input_describe() accepts. */
void masks_blank(const struct input_settings *input, const struct camring_image *image);

/*
 * A caller's frame may be read-only, on the GPU, or not yet written. So a pipeline whose input has
 * not been blanked for it works on a copy, which a masker makes.
 */
struct masker;

/* Gives NULL if there is nothing to do. -ENOMEM, -EIO. */
int masker_new(struct camring_engine *engine, const struct input_settings *input,
	       struct masker **masker, struct camring_error *error);
void masker_free(struct masker *masker);

/* Either may be NULL. */
bool maskers_agree(const struct masker *one, const struct masker *other);

/* Points @image at the masked copy. NULL leaves it alone. -EIO. */
int masker_apply(struct masker *masker, const struct camring_image **image,
		 struct camring_error *error);
