/* SPDX-License-Identifier: MIT */
/* Turns frames into the bytes of a Y4M or raw file. */
#pragma once

#include "camring.h"
#include "common/cleanup.h"
#include "errors.h"
#include "tools/spool.h"

struct packer;

/* For frames with the picture and rate of @first. */
int packer_new(const struct camring_frame *first, bool raw, struct packer **packer,
	       struct camring_error *error);
void packer_free(struct packer *packer);

/* -ESTALE: the picture has changed. -EBADMSG: damaged MJPEG. -EPIPE: @spool has failed. */
int packer_write(struct packer *packer, const struct camring_frame *frame, struct spool *spool,
		 struct camring_error *error);
