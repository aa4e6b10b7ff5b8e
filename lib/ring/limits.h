/* SPDX-License-Identifier: MIT */
/* What the configuration, the writer and the reader agree on, beside camring.h's limits. */
#pragma once

#define RING_DEFAULT_HISTORY 4
#define RING_MAX_HISTORY 256
#define RING_DEFAULT_READERS 32 /* with the default number of holds */
#define RING_MAX_SLOTS 4096

#define RING_SERVICE_DIRECTORY "/run/camring"

/* Why a frame never reached the ring. */
enum ring_drop {
	RING_DROP_DRIVER,  /* it never delivered the frame */
	RING_DROP_DAMAGED, /* short, flagged as bad, or undecodable */
	RING_DROP_DAEMON,  /* it was late, or the conversion failed */
	RING_DROP_CAUSES,
};

/* Completes "a stream's name is ...". */
#define RING_NAME_RULE \
	"1 to 63 bytes, with no '/' or control character, and no '.' or '-' at the start"

bool ring_name_is_valid(const char *name);
