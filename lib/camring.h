/* SPDX-License-Identifier: MIT */
/*
 * Reads a camring stream without a copy (pkg-config camring).
 *
 * Functions that can fail return 0 or a negative errno, write their outputs only on success, and
 * leave an explanation for camring_last_error(). A handle belongs to one thread at a time, except
 * that any thread may make the calls on a held frame at any time. A forked child opens its own.
 */
#ifndef CAMRING_H
#define CAMRING_H

#include <stddef.h>

#include "camring-format.h"

#ifdef __cplusplus
extern "C" {
#endif

#define CAMRING_MAX_NAME 63	/* bytes in a stream's name */
#define CAMRING_MAX_READERS 256 /* of one stream */
#define CAMRING_MAX_HOLDS 32	/* of one reader */
#define CAMRING_DEFAULT_HOLDS 2
#define CAMRING_MAX_SET 16 /* streams paired by time */

struct camring;

enum camring_mode {
	CAMRING_LATEST, /* the newest frame that this reader has not had */
	CAMRING_EVERY,	/* each frame in turn, as far back as the stream's history goes */
};

/* Zero means the default in every field. */
struct camring_options {
	uint32_t mode;	      /* enum camring_mode */
	uint32_t holds;	      /* frames that may be held at once */
	int32_t wait_ms;      /* for a stream that is not there yet; -1 waits for good */
	uint32_t cuda_device; /* the ordinal that camring_frame_cuda() uses for host memory */
	uint32_t reserved[12];
};

enum camring_state {
	CAMRING_DISCONNECTED, /* no daemon serves the stream; the handle keeps trying */
	CAMRING_OFFLINE,      /* the camera is unplugged, not open yet, or without a signal */
	CAMRING_STALLED,      /* the camera is there, but has stopped sending frames */
	CAMRING_STREAMING,
};

/* For camring_frame.missed, after the daemon restarted or the stream changed. */
#define CAMRING_MISSED_UNKNOWN (-1)

/* In camring_frame.flags: capture_ns comes from the driver. Otherwise it is an estimate. */
#define CAMRING_FRAME_TIME_TRUSTED 1u
/* The camera was offline or stalled since this reader's last frame, a loss that no count shows. */
#define CAMRING_FRAME_AFTER_OUTAGE 2u

/* The library owns these, and may add fields at the end. */
struct camring_frame {
	const void *data; /* read-only and page-aligned; NULL in a stream with memory = gpu */
	size_t size;	  /* in bytes; it varies in a compressed stream */
	uint32_t width;
	uint32_t height;
	uint32_t stride; /* of the first plane, in bytes */
	uint32_t flags;
	struct camring_picture picture; /* the format, planes and colours */

	uint64_t sequence; /* counts published frames; it starts again where missed is unknown */
	int64_t missed;	   /* published since this reader's last frame, and not given to it */
	uint64_t unpaired; /* those of the missed that camring_acquire_set() found no partner for */
	uint64_t dropped;  /* lost by the driver or the daemon since this reader's last frame */

	/* On CLOCK_MONOTONIC, and in this order. */
	int64_t capture_ns;
	int64_t dequeue_ns;
	int64_t publish_ns;

	int64_t driver_stamp_ns; /* as the driver gave them */
	uint64_t driver_sequence;
	double fps; /* the rate that the camera granted, or 0 if it has none */

	struct camring_geometry geometry; /* its lens is the stream's own calibration */
};

enum camring_cuda_path {
	CAMRING_CUDA_MAPPED,   /* the ring's host memory, with no copy */
	CAMRING_CUDA_UPLOADED, /* one copy, since CUDA would not take read-only memory */
	CAMRING_CUDA_RESIDENT, /* the ring's device memory, with no copy */
};

struct camring_cuda {
	const void *data; /* a device pointer in the primary context; never write through it */
	int32_t device;	  /* its ordinal */
	uint32_t path;	  /* enum camring_cuda_path */
};

/*
 * Attaches to a stream, whose frames are then offered from this moment on. @name is looked up in
 * $CAMRING_DIR, else in $XDG_RUNTIME_DIR/camring and /run/camring; with a '/' it is the path of
 * the stream's socket. @options may be NULL. The caller ends with camring_close().
 *
 * -ENOENT: no daemon serves that name. -EACCES: the stream's group or mode keeps the caller out.
 * -ENOSPC: the stream has no room for this reader. -EINVAL, -ENAMETOOLONG: a bad name or option.
 * -ETIMEDOUT: the daemon does not answer. -EPROTO: it speaks another version. -EINTR: a signal
 * handler ran.
 */
CAMRING_API int camring_open(const char *name, const struct camring_options *options,
			     struct camring **ring);

/* Releases the frames that are still held. Accepts NULL. */
CAMRING_API void camring_close(struct camring *ring);

/*
 * Takes the next frame, waiting up to @timeout_ms (-1: for good), through restarts of the daemon
 * and changes of the stream. The frame and its pixels last, unchanged, until camring_release().
 *
 * -ETIMEDOUT: no frame came, also with a time-out of 0. -EINTR: a signal handler ran.
 * -ENOBUFS: all holds are in use. -EACCES, -ENOSPC, -EPROTO: as for camring_open(), when the
 * stream has refused to take this reader back for a second. The handle outlives every error.
 */
CAMRING_API int camring_acquire(struct camring *ring, int timeout_ms,
				const struct camring_frame **frame);

/* Accepts a NULL @frame. Not for a CUDA callback, since it may call CUDA. */
CAMRING_API void camring_release(struct camring *ring, const struct camring_frame *frame);

/*
 * Makes a held frame readable by the caller's kernels, at once and until the frame's release. The
 * first call loads the CUDA driver. -ENODEV: there is no driver or no such GPU. -ENOMEM, -EIO: a
 * CUDA call failed. -EINVAL: the frame is not held.
 */
CAMRING_API int camring_frame_cuda(struct camring *ring, const struct camring_frame *frame,
				   struct camring_cuda *cuda);

/* Copies a held frame's frame->size bytes to the host, wherever it is. Errors as above. */
CAMRING_API int camring_frame_copy(struct camring *ring, const struct camring_frame *frame,
				   void *buffer);

/*
 * Releases the frame once the work now queued on @stream (a cudaStream_t or CUstream) is done, and
 * does not wait for that. If camring_acquire() needs the hold sooner it waits, whatever its
 * time-out. Errors as above; the frame is then still held.
 */
CAMRING_API int camring_release_after(struct camring *ring, const struct camring_frame *frame,
				      void *stream);

/*
 * Maps @count points, as x, y pairs, from the stream's pixels to the sensor's, undoing crops,
 * sizes, turns and warps. Whole numbers are pixel centres. @mapped may be @points. It reads only
 * frame->geometry, so a copy of the struct serves after the release.
 */
CAMRING_API void camring_map_to_sensor(const struct camring_frame *frame, const float *points,
				       size_t count, float *mapped);

/*
 * Takes one frame from each of @count different handles, all captured within @tolerance_ns, and
 * passes over frames that have no partners. The caller releases each. On an error, which is one
 * of camring_acquire()'s or -EINVAL, it holds none of them.
 */
CAMRING_API int camring_acquire_set(struct camring *const *rings, size_t count,
				    int64_t tolerance_ns, int timeout_ms,
				    const struct camring_frame **frames);

/*
 * A descriptor for poll() or epoll, the same for the handle's whole life; never read or close it.
 * When it is readable, call camring_acquire() with a time-out of 0. That gives -ETIMEDOUT if the
 * news was a change of state, or a step in reconnecting.
 */
CAMRING_API int camring_fd(struct camring *ring);

/* Never waits. */
CAMRING_API enum camring_state camring_state(struct camring *ring);

/* Why this thread's last failed call failed, with the remedy. It lasts until the next failure. */
CAMRING_API const char *camring_last_error(void);

/* Static strings such as "rgb8" and "streaming", or NULL for a number that names nothing. */
CAMRING_API const char *camring_format_name(uint32_t format);
CAMRING_API const char *camring_state_name(enum camring_state state);

/* The enum camring_format of a plain name or a V4L2 fourcc, or 0. */
CAMRING_API uint32_t camring_format_from_name(const char *name);

#ifdef __cplusplus
}
#endif

#endif
