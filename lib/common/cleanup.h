/* SPDX-License-Identifier: MIT */
/* Scope-bound ownership, so that early returns leak nothing. */
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* Lets CAMRING_AUTO(type) free a struct type with type_free(), which must accept NULL. */
#define CAMRING_DEFINE_AUTO(type)                               \
	static inline void type##_cleanup(struct type **object) \
	{                                                       \
		type##_free(*object);                           \
	}

#define CAMRING_AUTO(type) __attribute__((cleanup(type##_cleanup))) struct type
#define CAMRING_AUTO_FREE __attribute__((cleanup(memory_cleanup)))
#define CAMRING_AUTO_CLOSE __attribute__((cleanup(descriptor_cleanup)))
#define CAMRING_AUTO_FCLOSE __attribute__((cleanup(file_cleanup)))

/* Hand the resource on, and leave nothing behind for the cleanup. */
#define CAMRING_TAKE(variable, empty)                 \
	({                                            \
		typeof(variable) taken_ = (variable); \
		(variable) = (empty);                 \
		taken_;                               \
	})
#define CAMRING_MOVE(pointer) CAMRING_TAKE(pointer, NULL)
#define CAMRING_MOVE_FD(fd) CAMRING_TAKE(fd, -1)

static inline void memory_cleanup(void *pointer)
{
	free(*(void **)pointer);
}

/* Leaves -1, so that a second call cannot close whatever has taken the number. */
static inline void descriptor_cleanup(int *fd)
{
	if (*fd >= 0)
		close(*fd);
	*fd = -1;
}

static inline void file_cleanup(FILE **file)
{
	if (*file)
		fclose(*file);
}
