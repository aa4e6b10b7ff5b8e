/* SPDX-License-Identifier: MIT */
/* Pipelines on the GPU: members of struct backend. */
#pragma once

#include "backend.h"

int cuda_prepare(struct camring_pipeline *pipeline, struct camring_error *error);
void cuda_discard(struct camring_pipeline *pipeline);
int cuda_run(struct camring_engine *engine, const struct camring_image *input,
	     const struct camring_job *jobs, size_t count, struct camring_error *error);
int cuda_fetch_rows(struct camring_pipeline *pipeline, bool fresh, struct survey_rows *rows,
		    struct camring_error *error);
bool cuda_uploads(const struct camring_pipeline *pipeline);
